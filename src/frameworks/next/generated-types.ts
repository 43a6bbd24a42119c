import type { Framework } from '../../project/framework.ts';

const ROUTE_TYPES = ['.next/types/routes.d.ts', '.next/dev/types/routes.d.ts'];

/** `PageProps` and its like are global types that a fresh clone lacks. The command came with them, in 15.5. */
export const missingNextTypes: Framework['missingTypes'] = (pkg) => {
  const [major = 0, minor = 0] = pkg.installedVersion('next')?.split('.').map(Number) ?? [];
  const isWanted = (major > 15 || (major === 15 && minor >= 5)) && pkg.text('tsconfig.json')?.includes('.next/types');
  return isWanted && !ROUTE_TYPES.some((file) => pkg.text(file)) ? { program: 'next', usual: ['typegen'] } : undefined;
};
