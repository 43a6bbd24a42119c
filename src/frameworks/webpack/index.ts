import { isBundledModule } from '../../core/bundlers.ts';
import type { DevServerFacts } from '../../project/abilities/dev-server.ts';
import type { Framework } from '../../project/framework.ts';
import { RoundsBuildCheck } from '../../servers/build-rounds.ts';
import { webpackLogFormats, webpackBuildError } from './log.ts';

/** What holds for Rspack's dev server too. */
export const webpackServer: DevServerFacts = {
  portArgs: (port) => ['--port', String(port)],
  announcement: /(?:Loopback|Local): +(https?:\/\/[^\s,]+)/,
  buildCheck(server, app) {
    const rounds = import('./socket.ts').then(({ socketRounds }) => socketRounds(server));
    return new RoundsBuildCheck(server, app, async () => (await rounds)());
  },
};

export const webpack: Framework = {
  name: 'webpack',
  versions: '>=5 <6',
  target: 'frontend',
  detect: (pkg) =>
    pkg.npmDependency('webpack-dev-server')
      ? { version: pkg.npmDependency('webpack') ?? pkg.installedVersion('webpack') }
      : undefined,
  dev: {
    ...webpackServer,
    startedBy: /(?<![\w/.:-])webpack(?:-dev-server\b|(?:-cli)? +(?:\S+ +)*?(?:serve|server|s)(?![\w./-]))/,
  },
  errors: {
    logFormats: webpackLogFormats,
    moduleAt: async (frame, search) =>
      isBundledModule(frame.location) ? (await import('./eval-modules.ts')).evalModuleAt(frame, search) : undefined,
  },
  limits: ['Its build is asked through its socket at `/ws`. With another path, only the log is read.'],
  messages: { hotUpdate: /^\[HMR\] App is up to date/, buildError: webpackBuildError },
  inPage: {
    overlays: ['#webpack-dev-server-client-overlay'],
    devGlobals: [/^webpackHotUpdate/],
    devClients: [/\/webpack-dev-server/],
    toolingRequests: [/\.hot-update\.json(?:\?|$)/, /\/__webpack_hmr\b/],
    toolingSockets: [/^.*\n.*webpack-dev-server/, /^.*\/ws\n.*\bWebSocketClient\b.*\n.*\b(?:initSocket|socket)\b/],
    moduleClasses: [/\.[a-z\d-]+_([\w-]+)__[\w-]{5}(?![\w-])/gi],
  },
};
