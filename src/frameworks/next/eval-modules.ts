import { readFileSync } from 'node:fs';
import path from 'node:path';
import { BoundedMap } from '../../core/bounded-map.ts';
import { entriesOf, statOf } from '../../core/files.ts';
import { decodeDataUrl } from '../../errors/source-maps/scripts.ts';
import { decoded } from '../../errors/source-maps/source-paths.ts';
import type { ModuleSearch, ErrorFacts, Script } from '../../project/abilities/errors.ts';

interface Bundle {
  file: string;
  changedAt: number;
  size: number;
}

type Side = ModuleSearch['side'];

const OUTPUT_FOLDERS: Record<Side, string[]> = {
  browser: ['.next/dev/static/chunks', '.next/static/chunks'],
  server: ['.next/dev/server', '.next/server'],
};
const MAX_BUNDLES = 2000;
const MAX_BYTES_SEARCHED = 300 * 1024 * 1024;
const MODULES_KEPT = 100;
/** The frames of one reply share one look at the disk. */
const FRESH_MS = 300;

function bundlesIn(folder: string, found: Bundle[]): Bundle[] {
  for (const entry of found.length < MAX_BUNDLES ? entriesOf(folder) : []) {
    const file = path.join(folder, entry.name);
    const stats = entry.isFile() && entry.name.endsWith('.js') ? statOf(file) : undefined;
    if (stats) found.push({ file, changedAt: stats.mtimeMs, size: stats.size });
    else if (entry.isDirectory() && entry.name !== 'vendor-chunks') bundlesIn(file, found);
  }
  return found;
}

function newestFirst(packages: string[], side: Side): Bundle[] {
  const folders = packages.flatMap((dir) => OUTPUT_FOLDERS[side].map((output) => path.join(dir, output)));
  return folders.flatMap((folder) => bundlesIn(folder, [])).sort((a, b) => b.changedAt - a.changedAt);
}

function inlineMapOf(name: string, bundle: string): string | undefined {
  const bytes = readFileSync(bundle);
  const end = Math.max(...[name, encodeURI(name)].map((url) => bytes.indexOf(`\\n//# sourceURL=${url}\\n`)));
  const start = end < 0 ? -1 : bytes.lastIndexOf('sourceMappingURL=data:', end);
  const url = start < 0 ? '' : bytes.toString('latin1', start, end);
  // A quote between the two means that the map is an earlier module's.
  return url && !url.includes('"') ? decodeDataUrl(url) : undefined;
}

/** Under webpack, Next wraps each module in an `eval` with its own map. Only the bundles on disk hold those. */
class EvalModules {
  private readonly cache = new BoundedMap<string, { script: Promise<Script | undefined>; at: number }>(MODULES_KEPT);

  /**
   * `packages` are the absolute folders that may have built it. `side` is searched first, since Next 14 gives a page's
   * two builds the same name.
   */
  find(name: string, packages: string[], side: Side): Promise<Script | undefined> {
    const key = `${side} ${name}`;
    const cached = this.cache.get(key);
    if (cached && Date.now() - cached.at < FRESH_MS) return cached.script;
    const script = this.search(name, packages, side).catch(() => undefined);
    this.cache.set(key, { script, at: Date.now() });
    return script;
  }

  private async search(name: string, packages: string[], side: Side): Promise<Script | undefined> {
    const bundles = [
      ...newestFirst(packages, side),
      ...newestFirst(packages, side === 'server' ? 'browser' : 'server'),
    ];
    let searched = 0;
    for (const { file, size } of bundles) {
      if ((searched += size) > MAX_BYTES_SEARCHED) break;
      const json = inlineMapOf(name, file);
      if (!json) continue;
      const { AnyMap } = await import('@jridgewell/trace-mapping');
      return { text: '', map: new AnyMap(json) };
    }
    return undefined;
  }
}

/** For a frame such as `webpack-internal:///(rsc)/./app/page.tsx`. */
export const evalModuleAt: Required<ErrorFacts>['moduleAt'] = async ({ location, line }, search) => {
  const printed = /webpack-internal:\/\/\/.*/s.exec(location)?.[0];
  if (!printed) return undefined;
  const name = location.startsWith('about:') ? decoded(printed.replace(/\?\d+$/, '')) : printed;
  const script = await search.app.use(EvalModules).find(name, search.packages(), search.side);
  return script && { script, line };
};
