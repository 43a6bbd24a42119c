import { byDependency, type Framework } from '../../project/framework.ts';
import { nodeServer } from '../node/dev-server.ts';

export const express: Framework = {
  name: 'express',
  versions: '>=4 <6',
  target: 'backend',
  detect: byDependency('express'),
  dev: nodeServer,
  routes: () => import('./routes.ts'),
  generators: { apiRoute: () => import('./api-route.ts') },
  templates: { 'express-api': async () => (await import('./template.ts')).expressApi },
};
