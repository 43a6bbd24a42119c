import { byDependency, type Framework } from '../../project/framework.ts';

export const react: Framework = {
  name: 'react',
  versions: '>=16.8 <20',
  target: 'frontend',
  detect: (pkg) => byDependency('react')(pkg) ?? (pkg.npmDependency('next') ? {} : undefined),
  generators: { component: () => import('./component.ts'), page: () => import('./no-router.ts') },
};
