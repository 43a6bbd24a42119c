import type { FileKind } from '../../../../core/file-kinds.ts';
import type { Package } from '../../../../project/package.ts';

export const SCRIPT_FILES: FileKind[] = ['script', 'component'];

/** Whether the package depends on the tool, or has a config file for it. */
export function isSetUp(pkg: Package, dependency: string, config: RegExp): boolean {
  return pkg.npmDependency(dependency) !== undefined || pkg.matching(config) !== undefined;
}

/** Runners take their paths as regular expressions, and `app/[id]` is a path. */
export function asPattern(file: string): string {
  return file.replace(/[$()*+?[\]^{|}]/g, '.');
}

/** Folders count as tests: only a source file needs the runner to look for the tests that import it. */
export function hasSourceFile({ workspace }: Package, files: string[]): boolean {
  return files.some(
    (file) => workspace.kinds.is(file, ...SCRIPT_FILES) && !/[._-](?:test|spec)\.|(?:^|\/)__tests__\//.test(file),
  );
}
