import { byDependency, type Framework } from '../../project/framework.ts';
import { CraBuildCheck } from './build-check.ts';

export const cra: Framework = {
  name: 'cra',
  versions: '>=5 <6',
  target: 'frontend',
  detect: byDependency('react-scripts'),
  dev: {
    startedBy: /\b(?:react-scripts|craco|react-app-rewired) start\b/,
    buildCheck: (server, app) => new CraBuildCheck(server, app),
  },
  limits: ['Its build is read from its output, so not from a server that you started without `exec`.'],
  routes: () => import('../vite/routes.ts'),
  checkers: () => import('./checkers.ts'),
  image: () => import('./image.ts'),
};
