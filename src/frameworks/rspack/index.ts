import { byDependency, type Framework } from '../../project/framework.ts';
import { webpack, webpackServer } from '../webpack/index.ts';

/** It reports and serves as webpack does. */
export const rspack: Framework = {
  name: 'rspack',
  title: 'Rspack',
  versions: '>=1 <3',
  target: 'frontend',
  detect: byDependency('@rspack/cli'),
  dev: { ...webpackServer, startedBy: /(?<![\w/.:-])rspack +(?:\S+ +)*?(?:dev|serve|server|s)(?![\w./-])/ },
  limits: webpack.limits,
};
