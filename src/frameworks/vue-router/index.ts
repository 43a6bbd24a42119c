import { byDependency, type Framework } from '../../project/framework.ts';

export const vueRouter: Framework = {
  name: 'vue-router',
  versions: '>=4 <6',
  // Nuxt makes the router itself, from its pages.
  detect: (pkg, found) => (found.includes('nuxt') ? undefined : byDependency('vue-router')(pkg)),
  unlisted: true,
  routes: () => import('./routes.ts'),
};
