import { byDependency, type Framework } from '../../project/framework.ts';

/** Its server is Vite's, and its routes are TanStack Router's. */
export const tanStackStart: Framework = {
  name: 'tanstack-start',
  title: 'TanStack Start',
  versions: '>=1.132 <2',
  target: 'frontend',
  detect: byDependency('@tanstack/react-start', '@tanstack/solid-start'),
  buildFolders: ['.tanstack'],
  serverOnly: /\.server\./,
  // A route that does not parse is the build's to tell. The server's loader blames its importer, and the generator nobody.
  messages: { echo: /^Error \[SyntaxError\]: .* \(\d+:\d+\)$|^Error: Error transforming route file .*SyntaxError/m },
  routes: () => import('../tanstack-router/routes.ts'),
  limits: ['Only the probe sees the line at which a loader or a server function throws on the server.'],
};
