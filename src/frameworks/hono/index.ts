import { byDependency, type Framework } from '../../project/framework.ts';
import { nodeServer } from '../node/dev-server.ts';

export const hono: Framework = {
  name: 'hono',
  title: 'Hono',
  versions: '>=4 <6',
  target: 'backend',
  detect: byDependency('hono'),
  dev: nodeServer,
  routes: () => import('./routes.ts'),
  limits: ['The probe needs Node: under Bun, Deno and Wrangler only the log is read.'],
};
