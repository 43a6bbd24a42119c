import path from 'node:path';
import { statOf } from '../../core/files.ts';
import type { Package } from '../../project/package.ts';

const BUILD_FOLDERS = ['dist', 'build', 'out', '.output/public'];

/** The folder of a front end's built pages. Of several, the one written last: another is left from an earlier set-up. */
export function builtSite(pkg: Package): string | undefined {
  const builtAt = (folder: string): number => statOf(path.join(pkg.dir.absolute, folder, 'index.html'))?.mtimeMs ?? 0;
  return pkg.serves('backend')
    ? undefined
    : BUILD_FOLDERS.filter(builtAt).toSorted((a, b) => builtAt(b) - builtAt(a))[0];
}
