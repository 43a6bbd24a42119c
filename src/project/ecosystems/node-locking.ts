import { isDeepStrictEqual } from 'node:util';
import { isObject, stringEntries, tryParseJson, type JsonObject } from '../../core/json.ts';
import { literalPattern, withoutBom } from '../../core/text.ts';
import type { Locking } from '../ecosystem.ts';
import { LOCKFILES, type NodePackageManager } from '../package-manager.ts';
import type { Package } from '../package.ts';

const KINDS = ['dependencies', 'devDependencies', 'optionalDependencies'];

function objectsIn(value: unknown): [string, JsonObject][] {
  return Object.entries(isObject(value) ? value : {}).filter((entry): entry is [string, JsonObject] =>
    isObject(entry[1]),
  );
}

function rangesOf(manifest: JsonObject | undefined): [name: string, range: string][] {
  return KINDS.flatMap((kind) => Object.entries(stringEntries(manifest?.[kind])));
}

/** Every version of the format but the first lists the packages by path; that one nests them. */
function npmTree(text: string): Map<string, JsonObject> {
  const nested = (owner: unknown, prefix: string): [string, JsonObject][] =>
    objectsIn(isObject(owner) && owner.dependencies).flatMap(([name, one]) => [
      [`${prefix}node_modules/${name}`, one],
      ...nested(one, `${prefix}node_modules/${name}/`),
    ]);
  const lock = tryParseJson(withoutBom(text));
  return new Map(isObject(lock) && lock.packages ? objectsIn(lock.packages) : nested(lock, ''));
}

/** npm has no frozen mode that spares node_modules, so the lockfile is compared with what npm made of it. */
function npmWasInStep(before: string, after: string): boolean {
  const [old, now] = [npmTree(before), npmTree(after)];
  const hasMoved = ([place, { version }]: [string, JsonObject]): boolean =>
    place.includes('node_modules/') &&
    /^\d/.test(String(version)) &&
    now.has(place) &&
    now.get(place)?.version !== version;
  if (old.size === 0 || [...old].some(hasMoved)) return false;
  if (!old.has('')) {
    const isDropped = ([place, { optional }]: [string, JsonObject]): boolean => !optional && !now.has(place);
    return rangesOf(now.get('')).every(([name]) => old.has(`node_modules/${name}`)) && ![...old].some(isDropped);
  }
  const manifests = (tree: typeof old): unknown =>
    new Map(
      [...tree]
        .filter(([place, { extraneous }]) => !place.includes('node_modules/') && !extraneous)
        .map(([place, one]) => [place, [...KINDS, 'peerDependencies'].map((kind) => one[kind] ?? {})]),
    );
  return isDeepStrictEqual(manifests(old), manifests(now));
}

/** For a lockfile in another format than the manager writes: whether it has each of the manifest's ranges. */
function recordsManifest(pkg: Package, lockfile: string): boolean {
  const recorded = ([name, range]: [string, string]): boolean =>
    new RegExp(
      `[\\s'"]${literalPattern(name)}['"]?(?:@(?:npm:)?|:\\s+(?:specifier: )?)['"]?${literalPattern(range)}(?![\\w.-])`,
    ).test(lockfile);
  return rangesOf(pkg.json('package.json')).every(recorded);
}

const formatOf = (lockfile: string): string | undefined =>
  /^(?:lockfileVersion:|__metadata:\s+version:) *['"]?(\d+)/m.exec(lockfile)?.[1];

/** The `name@range` that head its entries. */
function yarnRequests(lockfile: string): Set<string> {
  const heads = lockfile.match(/^[^\s#].*(?=:\r?$)/gm) ?? [];
  return new Set(heads.flatMap((head) => head.replaceAll('"', '').split(', ')));
}

export function nodeLocking(pkg: Package): Locking {
  const rules: Record<NodePackageManager, Omit<Locking, 'files'>> = {
    npm: { wasInStep: npmWasInStep },
    pnpm: {
      formatOf,
      frozen: {
        args: ['--frozen-lockfile'],
        refusal: /ERR_PNPM_(?!BROKEN)\w*LOCKFILE/,
        otherwise: ['--no-frozen-lockfile'],
      },
      wasInStep: (before, after) => formatOf(before) !== formatOf(after) && recordsManifest(pkg, before),
    },
    // Yarn 1's frozen mode overlooks workspace members and removals, and Berry's fails on an older format.
    yarn: {
      formatOf,
      wasInStep: (before, after) =>
        formatOf(before) === formatOf(after)
          ? isDeepStrictEqual(yarnRequests(before), yarnRequests(after))
          : recordsManifest(pkg, before),
    },
    bun: { frozen: { args: ['--frozen-lockfile'], refusal: /lockfile is frozen/ } },
  };
  const { name } = pkg.nodePackageManager;
  const named = (isOwn: boolean): string[] =>
    LOCKFILES.filter(([file, manager]) => (manager === name) === isOwn && file !== 'pnpm-workspace.yaml').map(
      ([file]) => file,
    );
  return { files: named(true), foreign: named(false), ...rules[name] };
}
