import { unfollowed } from '../caught/follow.ts';
import { isObject, type Fields, type Method } from '../patch.ts';

/** Those that were there at their last read. To switch pauses off and on costs more than such a read does. */
const present = new Set<unknown>();

function read(load: Method, args: unknown[]): unknown {
  const [wanted] = args;
  const name = isObject(wanted) ? wanted.manifest : wanted;
  const manifest = present.delete(name) ? load(...args) : unfollowed(() => load(...args));
  if (manifest !== undefined) present.add(name);
  return manifest;
}

/**
 * Next tries to read several manifests that are not there, at every request. The engine would stop at each of those
 * errors for some milliseconds: the code that Node starts with cannot be marked as a library's.
 */
export function passManifestReads(module: Fields): void {
  const loaders = module.exports as Fields;
  // Its exports are getters that cannot be replaced.
  const copy = Object.getOwnPropertyDescriptors(loaders) as PropertyDescriptorMap;
  for (const [name, load] of Object.entries(loaders)) {
    if (typeof load !== 'function' || !/^(?:try)?load/i.test(name)) continue;
    const value: Method = (...args) => read(load as Method, args);
    copy[name] = { value, enumerable: true };
  }
  module.exports = Object.defineProperties({}, copy);
}
