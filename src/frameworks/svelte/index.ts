import { byDependency, type Framework } from '../../project/framework.ts';

export const svelte: Framework = {
  name: 'svelte',
  versions: '>=4 <6',
  target: 'frontend',
  fileKinds: { component: ['.svelte'] },
  programs: ['svelte-check'],
  detect(pkg) {
    const detection = byDependency('svelte')(pkg);
    const kit = pkg.npmDependency('@sveltejs/kit');
    return kit ? { ...detection, details: { kit } } : detection;
  },
  supersedes: ['vite'],
  limits: ['`svelte-check` runs in place of `tsc`, so the files of a second tsconfig are named as not type-checked.'],
  checkers: () => import('./checkers.ts'),
  generators: { component: () => import('./component.ts') },
  messages: {
    // The chain of components.
    advice: [/(?:\n\s*in [\w<>.+[\]-]+)+\s*$/],
    graveWarning: /^\[svelte\] hydration_/,
  },
  renderCalls: /^(?:_mount|update_effect|mount_component)$/,
  inPage: { moduleEndings: ['.svelte'], scoping: [/:where\(\.(?:svelte|s)-[\w-]+\)|\.svelte-\w+/g] },
};
