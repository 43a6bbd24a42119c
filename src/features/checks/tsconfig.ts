import path from 'node:path';
import { statOf, textOf } from '../../core/files.ts';
import { parseJsonFile, stringEntries, strings, type JsonObject } from '../../core/json.ts';
import type { Workspace } from '../../core/workspace.ts';

/** What a tsconfig takes in, as absolute paths and globs. */
export interface Tsconfig {
  files: string[];
  include: string[];
  exclude: string[];
  references: string[];
}

const MAX_EXTENDS = 10;

/** The config that a `-p` argument or a reference means: a file, or a folder's tsconfig.json. */
export function tsconfigAt(folder: string, given: string): string {
  const file = path.resolve(folder, given);
  return statOf(file)?.isDirectory() ? path.join(file, 'tsconfig.json') : file;
}

function parse(workspace: Workspace, file: string): JsonObject | undefined {
  const text = workspace.find(file) && textOf(file);
  try {
    return text === undefined ? undefined : parseJsonFile(text, file);
  } catch {
    // The compiler will say what is wrong with it.
    return undefined;
  }
}

/** A config and those it extends by a path, nearest first. Shared presets from packages name no files. */
function chainOf(workspace: Workspace, file: string, depth = 0): [string, JsonObject | undefined][] {
  const config = depth < MAX_EXTENDS ? parse(workspace, file) : undefined;
  const folder = path.dirname(file);
  const parents = strings([config?.extends].flat()).filter((parent) => parent.startsWith('.'));
  const inherited = parents
    .slice(-3)
    .toReversed()
    .flatMap((parent) => chainOf(workspace, path.resolve(folder, parent.replace(/(?:\.json)?$/, '.json')), depth + 1));
  return [[folder, config], ...inherited];
}

/** Undefined if it, or one that it extends, cannot be read. */
export function readTsconfig(workspace: Workspace, file: string): Tsconfig | undefined {
  const chain = chainOf(workspace, file);
  if (chain.some(([, config]) => !config)) return undefined;
  const folder = path.dirname(file);
  const paths = (key: string): string[] | undefined => {
    const [base, config] = chain.find(([, one]) => one?.[key]) ?? [];
    if (!base) return undefined;
    return strings(config?.[key]).map((pattern) => path.resolve(base, pattern.replace('${configDir}', folder)));
  };
  const references = [chain[0]?.[1]?.references].flat().flatMap((reference) => stringEntries(reference).path ?? []);
  return {
    files: paths('files') ?? [],
    include: paths('include') ?? (paths('files') ? [] : [folder]),
    exclude: paths('exclude') ?? [],
    references: references.map((reference) => tsconfigAt(folder, reference)),
  };
}
