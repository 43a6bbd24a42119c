import path from 'node:path';
import { positionAt } from '../../core/text.ts';
import type { Package } from '../../project/package.ts';
import { classFile } from '../../project/php/composer-packages.ts';

export interface HandlerPlace {
  /** Relative to the workspace. */
  file: string;
  line?: number;
  /** The names of the method's parameters. */
  parameters: string[];
}

/** Where a controller's method is declared, if the controller is the project's own. */
export function handlerPlace(pkg: Package, className: string, method: string): HandlerPlace | undefined {
  const file = classFile(pkg, className);
  if (!file) return undefined;
  const text = pkg.text(file) ?? '';
  const declared = [...text.matchAll(/\bfunction\s+(\w+)\s*\(([^)]*)/g)].find(([, name]) => name === method);
  return {
    file: path.posix.join(pkg.dir.relative, file),
    line: declared && positionAt(text, declared.index).line,
    parameters: declared?.[2]?.match(/(?<=\$)\w+/g) ?? [],
  };
}
