import type { Framework } from '../../project/framework.ts';

export const tanStackQuery: Framework = {
  name: 'tanstack-query',
  inPage: { debugBars: ['.tsqd-parent-container'] },
};
