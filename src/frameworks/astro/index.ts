import type { Framework } from '../../project/framework.ts';

/** Only its files and its marks in a page are known. */
export const astro: Framework = {
  name: 'astro',
  fileKinds: { component: ['.astro'] },
  inPage: { overlays: ['astro-dev-toolbar'], scoping: [/\[data-astro-cid-\w+\]/g] },
};
