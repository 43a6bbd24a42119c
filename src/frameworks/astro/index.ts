import { byDependency, type Framework } from '../../project/framework.ts';
import { readLock } from '../../servers/lock-file.ts';
import { ViteBuildCheck } from '../vite/build-check.ts';
import { astroError } from './log.ts';

export const astro: Framework = {
  name: 'astro',
  title: 'Astro',
  versions: '>=5 <8',
  target: 'frontend',
  detect: byDependency('astro'),
  fileKinds: { component: ['.astro'] },
  buildFolders: ['.astro'],
  programs: ['astro'],
  supersedes: ['vite'],
  readsTsconfigPaths: true,
  serverOnly: /^src\/(?:pages\/|actions\/|middleware|content\.config)/,
  dev: {
    startedBy: /(?<![\w/.:-])astro +dev\b/,
    portArgs: (port) => ['--port', String(port)],
    // Under a coding agent it would detach itself, and its log with it. With any value it stays; `1` marks the detached copy.
    env: { ASTRO_DEV_BACKGROUND: '0' },
    running(pkg) {
      const lock = readLock(pkg, '.astro/dev.json');
      return typeof lock?.url === 'string' ? { pid: lock.pid, url: lock.url } : undefined;
    },
    announcement: /Local +(https?:\/\/\S+)/,
    buildCheck: (server, app) =>
      new ViteBuildCheck(server, app, {
        ending: '.astro',
        errorsIn: async (files) => (await import('./compile.ts')).compileErrors(app, server.pkg, files),
      }),
  },
  errors: { logFormats: [astroError] },
  limits: ['Routes that integrations add are not listed.'],
  routes: () => import('./routes.ts'),
  checkers: () => import('./checkers.ts'),
  inPage: { overlays: ['astro-dev-toolbar'], scoping: [/\[data-astro-cid-\w+\]/g] },
};
