import { byDependency, type Stack } from './stack.ts';

export const nuxt: Stack = {
  name: 'nuxt',
  target: 'frontend',
  detect: byDependency('nuxt'),
  dev: {
    startedBy: /\bnux[ti] +dev\b/,
    portArgs: (port) => ['--port', String(port)],
    announcement: /Local: +(https?:\/\/\S+)/,
  },
};
