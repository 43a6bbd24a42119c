import path from 'node:path';
import { textOf } from '../core/files.ts';
import { isObject, tryParseJson, type JsonObject } from '../core/json.ts';
import type { Package } from '../project/package.ts';

/** A dev server's lock file, if it names a process. It may be half written or left over, so nothing here throws. */
export function readLock(pkg: Package, name: string): (JsonObject & { pid: number }) | undefined {
  const lock = tryParseJson(textOf(path.join(pkg.dir.absolute, name)) ?? '');
  return isObject(lock) && typeof lock.pid === 'number' ? { ...lock, pid: lock.pid } : undefined;
}
