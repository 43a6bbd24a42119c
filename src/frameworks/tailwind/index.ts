import type { Framework } from '../../project/framework.ts';

export const tailwind: Framework = {
  name: 'tailwind',
  inPage: { styleGenerators: [{ name: 'tailwindcss', mark: /@tailwind|["']tailwindcss/ }] },
};
