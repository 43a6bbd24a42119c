import { readLock } from '../../servers/lock-file.ts';
import { NuxtBuildCheck } from './build-check.ts';
import { byDependency, type Stack } from '../../project/framework.ts';

export const nuxt: Stack = {
  name: 'nuxt',
  target: 'frontend',
  buildFolders: ['.nuxt', '.output'],
  detect: byDependency('nuxt'),
  aliases: { '~~/*': ['*'] },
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
};
