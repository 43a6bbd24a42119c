import { CLI } from '../../test/support/client.ts';
import { PHONE, type Contender } from './contender.ts';
import { startSession, type Session } from './session.ts';

export function startOurs(root: string, flags: string[] = [], env?: Record<string, string>): Promise<Session> {
  return startSession({ args: [CLI, '--call-budget-ms', '600000', ...flags], cwd: root, env });
}

export function ours(browser: string): Contender {
  return {
    name: 'web-dev-mcp',
    launch: (root) => ({ args: [CLI, '--browser-path', browser, '--call-budget-ms', '600000'], cwd: root }),
    moves: ({ call }) => ({
      navigate: (url) => call('browser_navigate', { url }),
      load: (url) => call('browser_navigate', { url }),
      snapshot: () => call('browser_snapshot'),
      locate: async (role, name) => `${role} "${name}"`,
      click: (selector) => call('browser_click', { selector }),
      fill: (selector, value) => call('browser_fill', { selector, value }),
      async *investigate() {
        yield call('get_errors');
      },
      async *investigateBuild() {
        yield call('get_errors');
      },
      async *investigateOverflow() {
        yield call('browser_audit', { kinds: ['layout'], widths: [PHONE.width] });
      },
    }),
  };
}
