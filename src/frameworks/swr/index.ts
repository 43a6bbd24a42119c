import type { Framework } from '../../project/framework.ts';

/** Only its state in a page is known: see `page/`. */
export const swr: Framework = { name: 'swr' };
