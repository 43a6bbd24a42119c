import type { Package } from '../project/package.ts';
import { readLock } from './lock-file.ts';
import type { Stack } from './stack.ts';

function routersOf(pkg: Package): string[] {
  return ['app', 'pages'].filter((router) => pkg.first(router, `src/${router}`));
}

export const next: Stack = {
  name: 'next',
  target: 'frontend',
  detect(pkg) {
    const version = pkg.npmDependency('next');
    if (version === undefined) return undefined;
    const routers = routersOf(pkg);
    return { version, details: { router: routers.join('+') || 'none', rsc: routers.includes('app') } };
  },
  dev: {
    startedBy: /(?<![\w/.:-])next(?: +dev\b| +-| *$| *["'&])/m,
    portArgs: (port) => ['--port', String(port)],
    announcement: /- Local: +(https?:\/\/\S+)/,
    running(pkg) {
      const lock = readLock(pkg, '.next/dev/lock');
      return typeof lock?.appUrl === 'string' ? { pid: lock.pid, url: lock.appUrl } : undefined;
    },
  },
};
