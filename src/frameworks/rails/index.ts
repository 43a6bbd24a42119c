import { listenersOfTree } from '../../core/runner/sockets.ts';
import { gemVersion, rubyCommand } from '../../project/ecosystems/bundler.ts';
import type { Framework } from '../../project/framework.ts';
import { railsException } from './log.ts';

const USUAL_PORT = 3000;

export const rails: Framework = {
  name: 'rails',
  versions: '>=6.1 <9',
  target: 'backend',
  dataFolders: { beside: 'config/application.rb', paths: ['log', 'storage', 'public/assets', 'app/assets/builds'] },
  programs: ['rails'],
  detect(pkg) {
    const version = pkg.has('config/application.rb')
      ? (gemVersion(pkg, 'railties') ?? gemVersion(pkg, 'rails'))
      : undefined;
    return version === undefined ? undefined : { version };
  },
  dev: {
    startedBy: /\brails +s(?:erver)?\b/,
    portArgs: (port) => ['--port', String(port)],
    announcement: /Listening on (https?:\/\/\S+)/,
    plan: (pkg) => ({
      name: 'rails',
      usualPort: USUAL_PORT,
      // The log is followed in its file, as that of a server which the user runs is.
      command: (port = USUAL_PORT) =>
        rubyCommand(pkg, ['bin/rails', 'server', '--binding=127.0.0.1', `--port=${port}`, '--no-log-to-stdout']),
    }),
    // Rails refuses to start beside the process that this file names.
    running(pkg) {
      const pid = Number(pkg.text('tmp/pids/server.pid'));
      const port = pid > 1 ? listenersOfTree(pid)?.[0]?.port : undefined;
      return port ? { pid, url: `http://localhost:${port}` } : undefined;
    },
    servesPages: (pkg) => !/^\s*config\.api_only *= *true/m.test(pkg.text('config/application.rb') ?? ''),
    logFiles: (pkg) => [pkg.workspace.find('log/development.log', pkg.dir) ?? []].flat(),
  },
  errors: { logFormats: [railsException], entryPoints: /(?:^|\/)config\/environment\.rb$/ },
  messages: { unprepared: /Migrations are pending|Could not find table '|NoDatabaseError/ },
  commands: {
    launchers: ['spring'],
    relayed: ['rails'],
    erasing: [
      /\b(?:rails|rake)\b.* db:(?:drop|reset|purge|rollback|truncate_all|setup|schema:load|seed:replant|migrate:(?:reset|redo|down))\b/,
    ],
    testSetting: /\bRAILS_ENV=test\b/,
  },
  probe: () => import('./probe.ts'),
  routes: () => import('./routes.ts'),
  checkers: () => import('./tests.ts'),
  setup: () => import('./setup.ts'),
  databases: () => import('./databases.ts'),
  testDatabases: () => import('./test-databases.ts'),
  image: () => import('./image.ts'),
};
