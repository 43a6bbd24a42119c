import { byDependency, type Framework } from '../../project/framework.ts';

/** React Router as a library. */
export const reactRouter: Framework = {
  name: 'react-router',
  versions: '>=5 <9',
  detect: byDependency('react-router', 'react-router-dom'),
  unlisted: true,
  routes: () => import('./routes.ts'),
  generators: { page: () => import('./page.ts') },
  messages: {
    graveWarning: /^No routes matched location/,
    caught: /^(?:React Router|<Await>) caught the following error during render (.+)/s,
  },
};
