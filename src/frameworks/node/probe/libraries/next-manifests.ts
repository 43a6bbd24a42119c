// Next reads its manifests at every request, in two ways that are dear only under a debugger.
import vm from 'node:vm';
import { BoundedMap } from '../../../../core/bounded-map.ts';
import { unfollowed } from '../caught/follow.ts';
import { isObject, wrap, type Fields, type Method } from '../patch.ts';

const CLIENT_MANIFEST = /^globalThis\.__RSC_MANIFEST ?=/;
const MANIFESTS_KEPT = 20;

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
function passManifestReads(module: Fields): void {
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

/**
 * A page's client manifest is a script that only assigns data, and Next runs it in a new context each time. A debugger
 * keeps those contexts for longer, and the engine then walks their list whenever a promise resolves to another. As a
 * function, the script gives the same new data with no context.
 */
function spareContexts(): void {
  const compiled = new BoundedMap<string, Method>(MANIFESTS_KEPT);
  wrap(vm, 'runInNewContext', (original) => (...args) => {
    const [code, globals] = args;
    if (typeof code !== 'string' || !CLIENT_MANIFEST.test(code) || !isObject(globals)) return original(...args);
    const assign = compiled.get(code) ?? (vm.compileFunction(code, ['globalThis', 'process']) as Method);
    compiled.set(code, assign);
    return assign(globals, globals.process);
  });
}

/** `module` is Next's loader of manifests. */
export function easeManifests(module: Fields): void {
  passManifestReads(module);
  spareContexts();
}
