import { byDependency, type Framework } from '../../project/framework.ts';
import { readLock } from '../../servers/lock-file.ts';
import { NuxtBuildCheck } from './build-check.ts';
import { nuxtLogFormats } from './log.ts';

export const nuxt: Framework = {
  name: 'nuxt',
  versions: '>=3 <5',
  target: 'frontend',
  buildFolders: ['.nuxt', '.output'],
  programs: ['nuxt'],
  autoImported: ['.vue'],
  detect: byDependency('nuxt'),
  aliases: { '~~/*': ['*'] },
  supersedes: ['vite', 'express', 'fastify'],
  sourceFolder: (pkg) => pkg.first('app', 'src') ?? '.',
  dev: {
    startedBy: /\bnux[ti] +dev\b/,
    portArgs: (port) => ['--port', String(port)],
    announcement: /Local: +(https?:\/\/\S+)/,
    running(pkg) {
      const lock = readLock(pkg, '.nuxt/nuxt.lock');
      return lock?.command === 'dev' && typeof lock.url === 'string' ? { pid: lock.pid, url: lock.url } : undefined;
    },
    isStarting: ({ status, headers }) => status === 503 && headers['cache-control'] === 'no-store',
    buildCheck: (server, app) => new NuxtBuildCheck(server, app),
  },
  errors: {
    logFormats: nuxtLogFormats,
    logTags: ['nitro'],
    compiledUrls: /^[^?]*\/_nuxt\//,
    plainLocation: (location) => location.replace(/^(https?:\/\/[^/]*)\/_nuxt\//, '$1/'),
  },
  limits: ['`nuxt typecheck` is run only as a script of yours.'],
  routes: () => import('./routes.ts'),
  checkers: () => import('./checkers.ts'),
  generators: { apiRoute: () => import('./api-route.ts') },
  templates: { nuxt: async () => (await import('./template.ts')).nuxtTemplate },
  image: () => import('./image.ts'),
  messages: {
    advice: [/\n\s*╰▶ see[^]*/],
    isBrokenModule: ({ status, url }) => status === 404 && url.includes('/_nuxt/'),
  },
  inPage: {
    overlays: ['nuxt-error-overlay', '#nuxt-devtools-container', 'nuxt-devtools-inspect-panel'],
    overlayScripts: [/@nuxt\/devtools/],
    toolingRequests: [/\/__nuxt_dev(?:tools)?__\//],
    modulePaths: [/\/_nuxt\b/],
  },
};
