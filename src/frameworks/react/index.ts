import { byDependency, type Stack } from '../../project/framework.ts';

// Front-end stacks that need little more than to be recognised.

export const react: Stack = {
  name: 'react',
  target: 'frontend',
  detect: (pkg, found) => byDependency('react')(pkg, found) ?? (pkg.npmDependency('next') ? {} : undefined),
};

export const vue: Stack = {
  name: 'vue',
  target: 'frontend',
  fileKinds: { component: ['.vue'] },
  detect: (pkg, found) =>
    byDependency('vue')(pkg, found) ??
    (pkg.npmDependency('nuxt') ? { version: pkg.installedVersion('vue') } : undefined),
};

export const svelte: Stack = {
  name: 'svelte',
  target: 'frontend',
  fileKinds: { component: ['.svelte'] },
  buildFolders: ['.svelte-kit'],
  aliases: { $lib: ['src/lib'], '$lib/*': ['src/lib/*'] },
  detect: (pkg, found) => {
    const detection = byDependency('svelte')(pkg, found);
    const kit = pkg.npmDependency('@sveltejs/kit');
    return kit ? { ...detection, details: { kit } } : detection;
  },
};

/** Only its files are known. */
export const astro: Stack = { name: 'astro', fileKinds: { component: ['.astro'] }, detect: () => undefined };

export const inertia: Stack = {
  name: 'inertia',
  target: 'frontend',
  detect: byDependency('@inertiajs/react', '@inertiajs/vue3', '@inertiajs/svelte', '@inertiajs/inertia'),
};
