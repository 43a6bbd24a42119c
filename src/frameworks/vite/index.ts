import path from 'node:path';
import { entriesOf } from '../../core/files.ts';
import { isObject, strings } from '../../core/json.ts';
import { isInside } from '../../core/workspace.ts';
import type { Framework } from '../../project/framework.ts';
import type { Package } from '../../project/package.ts';
import { readLock } from '../../servers/lock-file.ts';
import { ViteBuildCheck } from './build-check.ts';
import { viteLogFormats } from './log.ts';
import { OWN_MODULES, withoutFilePrefix } from './urls.ts';

const LOCKS = 'node_modules/.vite/lock';

function running(pkg: Package): { pid: number; url: string } | undefined {
  const locks = entriesOf(path.join(pkg.dir.absolute, LOCKS)).flatMap(
    ({ name }) => readLock(pkg, `${LOCKS}/${name}`) ?? [],
  );
  const lock = locks.find(({ command, root }) => command === 'dev' && isInside(pkg.dir.absolute, String(root)));
  const [url] = isObject(lock?.urls) ? strings(lock.urls.local) : [];
  return lock && url ? { pid: lock.pid, url } : undefined;
}

export const vite: Framework = {
  name: 'vite',
  versions: '>=5 <9',
  target: 'frontend',
  programs: ['vite'],
  detect(pkg) {
    const declared = pkg.npmDependency('vite');
    const hasConfig = pkg.matching(/^vite\.config\./) !== undefined;
    return declared || hasConfig ? { version: declared ?? pkg.installedVersion('vite') } : undefined;
  },
  dev: {
    startedBy: /(?<![\w/.:-])(?:vite(?![\w.:-])(?! +(?:build|preview|optimize))|react-router dev|remix vite:dev)/,
    portArgs: (port) => ['--port', String(port)],
    // A host of its own, such as shop.localhost, is printed as the network's.
    announcement: /(?:Local:|Network:(?= +\S+\.localhost:)) +(https?:\/\/\S+)/,
    running,
    buildCheck: (server, app) => new ViteBuildCheck(server, app),
  },
  errors: {
    logFormats: viteLogFormats,
    logTags: ['postcss'],
    compiledUrls: /^[^?]*\/@(?:fs|id|vite)\/|[?&]html-proxy\b/,
    libraryUrls: OWN_MODULES,
    plainLocation: withoutFilePrefix,
  },
  limits: [
    'Where the pages are rendered on a server, a file is checked once it is edited or loaded, and an edited script only for its syntax.',
    'As a middleware of your own server, its build is known only from the log. Without the probe, an error that does not pass `ssrFixStacktrace` has the line of the compiled module.',
  ],
  routes: () => import('./routes.ts'),
  checkers: () => import('./checkers.ts'),
  templates: {
    'vite-react': async () => (await import('./template.ts')).viteTemplate('react-ts'),
    'vite-vue': async () => (await import('./template.ts')).viteTemplate('vue-ts'),
  },
  image: () => import('./image.ts'),
  messages: {
    advice: [/\s*\(The stacktrace appears to be already rewritten[^)]*\)/],
    echo: /^\[(?:vite|hmr)\] (?:Internal Server Error|Failed to reload)/i,
    // Once its server has stopped, the client knocks every second from a worker that it makes of a blob.
    toolingError: /^WebSocket connection to 'wss?:[^']*\/' failed.*\n *at (?:\w+ \()?blob:/,
    hotUpdate: /^\[vite\] (?:css )?hot updated/,
  },
  inPage: {
    overlays: ['vite-error-overlay', 'vite-plugin-checker-error-overlay'],
    devMarks: ['script[src*="/@vite/client"]', 'style[data-vite-dev-id]'],
    devClients: [/\/@vite\/client/],
    toolingSockets: [/^.*\n.*\/@vite\/client/, /^.*\/\n.*blob:/],
    modulePaths: [/\/@\w+/],
    runtimePaths: [/\/@/],
    styleFileAttributes: ['data-vite-dev-id'],
    moduleClasses: [/\._([\w-]+)_[a-z\d]{5}_\d+/g],
  },
  compiledPlace: () => import('./compiled-place.ts'),
};
