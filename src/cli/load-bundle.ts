import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { Script } from 'node:vm';
import { distFile } from '../core/dist.ts';
import type * as Main from './main.ts';

/** By then a client has shaken hands and listed the tools, so the cache holds the functions that this takes. */
const WARM_MS = 2000;

function cacheIn(file: string): Buffer | undefined {
  try {
    return readFileSync(file);
  } catch {
    return undefined;
  }
}

function save(script: Script, file: string): void {
  const draft = `${file}.${process.pid}`;
  try {
    writeFileSync(draft, script.createCachedData());
    renameSync(draft, file);
  } catch {
    // An installation that we cannot write to only starts more slowly.
  }
}

/**
 * Runs dist/main.js with V8's compiled code from an earlier start, which halves the time to the first answer. Node's own
 * compile cache needs Node 22, and leaves out every function that is compiled on first use.
 */
export function loadBundle(purpose: string): typeof Main {
  const filename = distFile('main.js');
  const source = readFileSync(filename, 'latin1');
  // V8 checks its own version but only the length of the source, so the build's hash, its last word, is in the name.
  const build = source.slice(source.lastIndexOf(' ') + 1).trim();
  const cacheFile = distFile(`${purpose}-${build}-${process.version}.cache`);
  const cachedData = cacheIn(cacheFile);
  const script = new Script(source, { filename, cachedData });
  if (!cachedData || script.cachedDataRejected) {
    const saveOnce = (): void => {
      process.off('exit', saveOnce);
      save(script, cacheFile);
    };
    process.on('exit', saveOnce);
    setTimeout(saveOnce, WARM_MS).unref();
  }
  const run = script.runInThisContext() as (require: NodeJS.Require, module: object, url: string) => typeof Main;
  return run(createRequire(filename), {}, import.meta.url);
}
