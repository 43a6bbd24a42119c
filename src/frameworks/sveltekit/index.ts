import { byDependency, type Framework } from '../../project/framework.ts';

/** Its server is Vite's, and its components and their checker are Svelte's. */
export const svelteKit: Framework = {
  name: 'sveltekit',
  title: 'SvelteKit',
  versions: '>=2 <4',
  target: 'frontend',
  detect: byDependency('@sveltejs/kit'),
  buildFolders: ['.svelte-kit'],
  aliases: { $lib: ['src/lib'], '$lib/*': ['src/lib/*'] },
  programs: ['svelte-kit'],
  supersedes: ['vite'],
  serverOnly: /(?:^|[/.+])server[/.]/,
  // The types of its routes go stale with each new route, so they are written every time.
  missingTypes: (pkg) =>
    pkg.installedVersion('@sveltejs/kit') ? { program: 'svelte-kit', usual: ['sync'] } : undefined,
  routes: () => import('./routes.ts'),
  image: () => import('./image.ts'),
};
