import { byDependency, type Framework } from '../../project/framework.ts';

/** React Router's framework mode, whose version 2 was called Remix. */
export const reactRouterFramework: Framework = {
  name: 'react-router-framework',
  title: 'React Router, framework mode',
  versions: '>=2 <9',
  detect: byDependency('@react-router/dev', '@remix-run/dev'),
  unlisted: true,
  buildFolders: ['.react-router'],
  programs: ['react-router'],
  serverOnly: /\.server[/.]/,
  sourceFolder: (pkg) => (pkg.npmDependency('@react-router/dev') ? pkg.first('app') : undefined),
  routes: () => import('./routes.ts'),
  generators: { page: () => import('./page.ts') },
  image: () => import('./image.ts'),
};
