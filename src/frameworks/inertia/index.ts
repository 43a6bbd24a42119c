import { byDependency, type Framework } from '../../project/framework.ts';

export const inertia: Framework = {
  name: 'inertia',
  versions: '>=1 <4',
  target: 'frontend',
  viewCalls: /inertia/,
  viewFiles: (name, kinds) =>
    ['.tsx', '.jsx', ...kinds.endings('component')].flatMap((end) =>
      ['Pages', 'pages'].map((folder) => `${folder}/${name.replaceAll('.', '/')}${end}`),
    ),
  detect: byDependency('@inertiajs/react', '@inertiajs/vue3', '@inertiajs/svelte', '@inertiajs/inertia'),
  servedByBackend: true,
  generators: { page: () => import('./page.ts') },
  inPage: { urlHeaders: ['x-inertia-location'] },
};
