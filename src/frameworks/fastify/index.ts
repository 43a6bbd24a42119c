import { byDependency, type Framework } from '../../project/framework.ts';
import { nodeServer } from '../node/dev-server.ts';

export const fastify: Framework = {
  name: 'fastify',
  versions: '>=4 <6',
  target: 'backend',
  detect: byDependency('fastify'),
  dev: nodeServer,
  routes: () => import('./routes.ts'),
  generators: { apiRoute: () => import('./api-route.ts') },
  image: () => import('./image.ts'),
};
