import type { Framework } from '../../project/framework.ts';

export const htmx: Framework = {
  name: 'htmx',
  inPage: { urlHeaders: ['hx-redirect'] },
};
