import type { Framework } from '../../project/framework.ts';
import type { Package } from '../../project/package.ts';
import { readLock } from '../../servers/lock-file.ts';
import { nextBasePath } from './base-path.ts';
import { NextBuildCheck } from './build-check.ts';
import { evalModuleAt } from './eval-modules.ts';
import { missingNextTypes } from './generated-types.ts';
import { nextBuildError, nextLogFormats } from './log.ts';
import { isTurbopackChunk, hotModuleAt, withoutRelay } from './turbopack.ts';

const OWN_LOG = '.next/dev/logs/next-development.log';

function routersOf(pkg: Package): string[] {
  return ['app', 'pages'].filter((router) => pkg.first(router, `src/${router}`));
}

export const next: Framework = {
  name: 'next',
  title: 'Next',
  versions: '>=14 <17',
  target: 'frontend',
  buildFolders: ['.next'],
  programs: ['next'],
  detect(pkg) {
    const version = pkg.npmDependency('next');
    if (version === undefined) return undefined;
    const routers = routersOf(pkg);
    return { version, details: { router: routers.join('+') || 'none', rsc: routers.includes('app') } };
  },
  supersedes: ['vite', 'express', 'fastify', 'react-router', 'tanstack-router'],
  sourceFolder: (pkg) => (pkg.first('app', 'pages') ? '.' : (pkg.first('src') ?? '.')),
  readsTsconfigPaths: true,
  dev: {
    sharesCompileErrors: true,
    startedBy: /(?<![\w/.:-])next(?: +dev\b| +-| *$| *["'&])/m,
    portArgs: (port) => ['--port', String(port)],
    announcement: /- Local: +(https?:\/\/\S+)/,
    basePath: nextBasePath,
    running(pkg) {
      const lock = readLock(pkg, '.next/dev/lock');
      return typeof lock?.appUrl === 'string' ? { pid: lock.pid, url: lock.appUrl } : undefined;
    },
    // It holds less than the server's own output, so it is of use only when that cannot be seen.
    logFiles: (pkg, attached) => (attached ? [pkg.workspace.find(OWN_LOG, pkg.dir) ?? []].flat() : []),
    compilesOnRequest: true,
    buildCheck: (server, app) => new NextBuildCheck(server, app),
  },
  errors: {
    logFormats: nextLogFormats,
    logTags: ['browser'],
    generatedNames: /__TURBOPACK__|^module evaluation$/,
    compiledUrls: /^[^?]*\/_next\/static\//,
    plainLocation: withoutRelay,
    changesInPlace: isTurbopackChunk,
    moduleAt: async (frame, search) => (await hotModuleAt(frame, search)) ?? evalModuleAt(frame, search),
  },
  routes: () => import('./routes.ts'),
  checkers: () => import('./checkers.ts'),
  missingTypes: missingNextTypes,
  docs: {
    package: 'next',
    // Each router is documented in a folder of its own.
    lesserFiles: (pkg) => (routersOf(pkg).join() === 'pages' ? /\/docs\/\d+-app\// : /\/docs\/\d+-pages\//),
  },
  generators: { apiRoute: () => import('./api-route.ts'), page: () => import('./page.ts') },
  templates: { next: async () => (await import('./template.ts')).nextTemplate },
  image: () => import('./image.ts'),
  messages: {
    advice: [/\n\s*Ways to fix this[^]*/],
    echo: /^Failed to fetch RSC payload for \S+ Falling back to browser navigation|Could not validate `instant` because an error prevented/,
    advisory: /^Error: Route "/,
    hotUpdate: /^\[Fast Refresh\] done/,
    buildError: nextBuildError,
    placeByRequest: async (...args) => (await import('./likely-place.ts')).withLikelyPlace(...args),
  },
  inPage: {
    overlays: ['nextjs-portal', 'next-route-announcer'],
    devMarks: ['nextjs-portal', '[data-nextjs-dev-overlay]'],
    devClients: [/\/_next\/static\/(?:development\/|chunks\/.*(?:hmr|devtools))/],
    overlayScripts: [/next-devtools/],
    // The first byte of a Server Action's id tells which arguments it uses.
    actionHeaders: [{ name: 'next-action', id: /([\da-f]{8})$/ }],
    toolingRequests: [/\/__nextjs_/],
    toolingSockets: [/^.*\/_next\/(?:webpack-)?hmr\b/],
    modulePaths: [/\/(?:_next\/(?:static|webpack)|__next)\b/],
    runtimePaths: [/\/_next\//],
    frameworkScripts: [/_next_dist_/, /\/_next\/static\/chunks\/(?:webpack|main|polyfills|react-refresh)/],
    controlFlow: [/^(?:NEXT_|BAILOUT_TO|DYNAMIC_SERVER_USAGE|HANGING_PROMISE)/],
    // By styled-jsx, and by Turbopack.
    scoping: [/\.jsx-\w+/g],
    moduleClasses: [/\.[\w-]+?-module__[\w-]{6}__([\w-]+)/g],
    databases: [/^__next/],
  },
};
