import { existsSync, readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { AnyMap, type SectionedSourceMapInput, type TraceMap } from '@jridgewell/trace-mapping';
import { BoundedMap } from '../../../../core/bounded-map.ts';
import { isLibrary, pathIn } from '../../../../errors/source-maps/source-paths.ts';
import { isMinified, planOf, type Planned } from '../../../../errors/tracing/plan.ts';
import type { Compiled, Original } from '../../../../errors/tracing/positions.ts';
import { loadedCopyOf } from '../../../../project/abilities/probe.ts';

/** Of `Debugger.scriptParsed`. */
export interface Parsed {
  url: string;
  hash: string;
  startLine: number;
  startColumn: number;
  isModule?: boolean;
  sourceMapURL?: string;
  hasSourceURL?: boolean;
}

interface Sectioned {
  sources?: string[];
  sections?: { map: Sectioned }[];
}

/** A bundler's output, and what tools keep in a folder such as `.next` or `.nuxt`. */
const GENERATED = /(?:^|[\\/])\.[a-z][\w-]*[\\/]/;
const NO_MAP = { version: 3, sources: [], names: [], mappings: '' };

const plans = new BoundedMap<string, Planned[]>(1500);

/** React makes a script for each frame of another stack, under `about:` or `rsc:`. */
export function mayBeOwn({ url }: Parsed): boolean {
  const isOurs = path.dirname(pathIn(url)) === __dirname;
  return (
    (/^(?:file|webpack-internal):/.test(url) || path.isAbsolute(url)) &&
    !isLibrary(url.replace(process.cwd(), '')) &&
    !isOurs
  );
}

function originalOf(source: string, content?: string | null): Original | undefined {
  const name = pathIn(source);
  if (isLibrary(name.replace(process.cwd(), ''))) return undefined;
  // In a monorepo, a bundler's names start at the top.
  const folders = ['.', '..', '../..'].map((up) => path.resolve(up));
  const location = folders.map((folder) => path.resolve(folder, name)).find((file) => existsSync(file));
  const isOwn = location && /\.\w+$/.test(location) && !GENERATED.test(path.relative('.', location));
  return isOwn ? { location, content: content ?? undefined } : undefined;
}

function mapOf({ url, sourceMapURL }: Parsed, folder: string): TraceMap | undefined {
  if (!sourceMapURL) return undefined;
  const base = path.isAbsolute(url) ? pathToFileURL(url).href : url;
  const file = sourceMapURL.startsWith('data:') ? undefined : new URL(sourceMapURL, base);
  if (file && file.protocol !== 'file:') return undefined;
  const kept = file && [loadedCopyOf(folder, fileURLToPath(file)), file].find((one) => existsSync(one));
  if (file && !kept) return undefined;
  const json = kept
    ? readFileSync(kept, 'utf8')
    : Buffer.from(sourceMapURL.replace(/^[^,]*,/, ''), 'base64').toString();
  const map = JSON.parse(json) as Sectioned;
  // Most of a chunk may be libraries, whose mappings are dear to decode.
  for (const section of map.sections ?? []) if (section.map.sources?.every(isLibrary)) section.map = NO_MAP;
  return new AnyMap(map as SectionedSourceMapInput, file?.href ?? (base.startsWith('file:') ? base : undefined));
}

/** `folder` is the probe's, which has a bundle's map as it was loaded. */
export function sourcesOf(script: Parsed, folder: string): Pick<Compiled, 'map' | 'originals'> {
  const { url } = script;
  const map = mapOf(script, folder);
  const originals = map
    ? map.resolvedSources.map((source, index) => originalOf(source, map.sourcesContent?.[index]))
    : [url.startsWith('webpack') ? undefined : originalOf(url)];
  return { map, originals };
}

/** Where a script does not hold a file's text, only the file's time tells that its lines may have moved. */
export function withoutEdited(
  { map, originals }: Pick<Compiled, 'map' | 'originals'>,
  loadedAt: number,
  now: number,
): Pick<Compiled, 'map' | 'originals'> {
  const isEdited = ({ location, content }: Original): boolean => {
    const time = content === undefined ? (statSync(location, { throwIfNoEntry: false })?.mtimeMs ?? 0) : 0;
    return time > loadedAt + 1 && time <= now + 1;
  };
  return { map, originals: originals.map((original) => (original && isEdited(original) ? undefined : original)) };
}

function make(script: Parsed, folder: string, textOf: () => string): Planned[] {
  const { isModule, startLine: lineNumber, startColumn: columnNumber } = script;
  const { map, originals } = sourcesOf(script, folder);
  if (!originals.some(Boolean)) return [];
  const [text, [plain]] = [textOf(), originals];
  if (!map && isMinified(text)) return [];
  if (!map && plain && /\.[cm]?js$/.test(plain.location)) plain.content = text;
  return planOf({ text, isModule, start: { lineNumber, columnNumber }, map, originals });
}

/** The user's functions in one of the server's scripts. Throws if it cannot be read. */
export function planFor(script: Parsed, folder: string, textOf: () => string): Planned[] {
  const key = `${script.hash} ${script.url}`;
  const plan = plans.get(key) ?? make(script, folder, textOf);
  plans.set(key, plan);
  return plan;
}
