import path from 'node:path';
import { FIND_OVERFLOW, firstGroup, PHONE, type Contender, type Moves } from './contender.ts';
import type { Session } from './session.ts';

const NO_CALLS_HOME = { CHROME_DEVTOOLS_MCP_NO_USAGE_STATISTICS: '1', CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS: '1' };

function moves(session: Session): Moves {
  const call = (name: string, args: object = {}): Promise<string> => session.call(name, { pageId: 1, ...args });
  const snapshot = (): Promise<string> => call('take_snapshot');
  async function load(url: string): Promise<string> {
    const text = await call('navigate_page', { url });
    if (text.startsWith('Unable to navigate')) throw new Error(text);
    return text;
  }
  async function* investigate(): AsyncGenerator<string> {
    yield call('list_console_messages', { types: ['error', 'warn'], includeStackTraces: true });
    // A framework's error page or overlay may name the line.
    yield snapshot();
    const requests = await call('list_network_requests', { resourceTypes: ['document', 'fetch', 'xhr'] });
    yield requests;
    for (const [, id] of requests.matchAll(/^reqid=(\d+) .*\[5\d\d\]/gm)) {
      yield call('get_network_request', { reqid: Number(id) });
    }
  }
  return {
    navigate: async (url) => `${await load(url)}\n${await snapshot()}`,
    load,
    snapshot,
    locate: async (role, name) => firstGroup(new RegExp(`uid=(\\S+) ${role} "${name} ?"`), await snapshot()),
    click: (uid) => call('click', { uid, includeSnapshot: true }),
    fill: (uid, value) => call('fill', { uid, value }),
    investigate,
    async *investigateBuild(url) {
      yield snapshot();
      yield load(url);
      yield* investigate();
    },
    async *investigateOverflow() {
      yield call('resize_page', PHONE);
      const culprits = await call('evaluate_script', { function: FIND_OVERFLOW });
      yield culprits;
      const outline = await snapshot();
      yield outline;
      const text = firstGroup(/\["([\w ]+)"/, culprits);
      yield call('get_css_styles', { uid: firstGroup(new RegExp(`uid=(\\S+) \\w+ "${text}"`), outline) });
    },
  };
}

export function devtools(modules: string, browser: string, rootFlags: string[]): Contender {
  const args = [
    path.join(modules, '.bin/chrome-devtools-mcp'),
    '--no-usage-statistics',
    '--no-performance-crux',
    '--headless',
    '--isolated',
    `--executablePath=${browser}`,
    ...rootFlags.map((flag) => `--chromeArg=${flag}`),
  ];
  return { name: 'DevTools MCP', launch: (cwd) => ({ args, cwd, env: NO_CALLS_HOME }), moves };
}
