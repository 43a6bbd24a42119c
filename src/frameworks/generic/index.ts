import type { Framework } from '../../project/framework.ts';

/** No known framework, but npm scripts or a Makefile to run. */
export const generic: Framework = {
  name: 'generic',
  detect: (pkg, found) => (found.length === 0 && pkg.ecosystems.length > 0 ? {} : undefined),
};
