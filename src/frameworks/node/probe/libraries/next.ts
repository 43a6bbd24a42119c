import { unfollowed } from '../caught/follow.ts';
import type { Fields, Method } from '../patch.ts';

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
    const value: Method = (...args) => unfollowed(() => (load as Method)(...args));
    copy[name] = { value, enumerable: true };
  }
  module.exports = Object.defineProperties({}, copy);
}
