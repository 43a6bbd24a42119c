import path from 'node:path';
import { FIND_OVERFLOW, firstGroup, PHONE, type Contender, type Moves } from './contender.ts';
import type { Session } from './session.ts';

function moves({ call }: Session): Moves {
  const snapshot = (): Promise<string> => call('browser_snapshot');
  // Its navigate and click take a snapshot and write it to a file. Reading that file is not counted.
  const load = (url: string): Promise<string> => call('browser_navigate', { url });
  async function* investigate(): AsyncGenerator<string> {
    yield call('browser_console_messages', { level: 'error' });
    // A framework's error page or overlay may name the line.
    yield snapshot();
    const requests = await call('browser_network_requests', { static: false });
    yield requests;
    for (const [, index] of requests.matchAll(/^(\d+)\. .* => \[5\d\d\]/gm)) {
      yield call('browser_network_request', { index: Number(index), part: 'response-body' });
    }
  }
  return {
    navigate: load,
    load,
    snapshot,
    locate: async (role, name) => firstGroup(new RegExp(`${role} "${name}".*?\\[ref=(\\w+)`), await snapshot()),
    click: (target) => call('browser_click', { target }),
    fill: (target, text) => call('browser_type', { target, text }),
    investigate,
    async *investigateBuild(url) {
      yield snapshot();
      yield load(url);
      yield* investigate();
    },
    async *investigateOverflow() {
      yield call('browser_resize', PHONE);
      yield call('browser_evaluate', { function: FIND_OVERFLOW });
    },
  };
}

export function playwright(modules: string, browser: string, rootFlags: string[]): Contender {
  const cli = path.join(modules, '@playwright/mcp/cli.js');
  const args = [cli, '--headless', '--isolated', '--executable-path', browser, ...rootFlags];
  return { name: 'Playwright MCP', launch: (cwd) => ({ args, cwd }), moves };
}
