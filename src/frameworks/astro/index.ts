import type { Framework } from '../../project/framework.ts';

/** Only its files are known. */
export const astro: Framework = { name: 'astro', fileKinds: { component: ['.astro'] } };
