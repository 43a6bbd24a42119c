import { byDependency, type Framework } from '../../project/framework.ts';

export const tanStackRouter: Framework = {
  name: 'tanstack-router',
  versions: '>=1 <2',
  detect: byDependency('@tanstack/react-router', '@tanstack/solid-router', '@tanstack/vue-router'),
  unlisted: true,
  routes: () => import('./routes.ts'),
  generators: { page: () => import('./page.ts') },
  inPage: { debugBars: ['.TanStackRouterDevtools'] },
};
