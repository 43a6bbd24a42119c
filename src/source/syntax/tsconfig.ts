import path from 'node:path';
import { createPathsMatcher, parseTsconfig, type TsConfigJsonResolved } from 'get-tsconfig';
import { parse, type ParseError } from 'jsonc-parser';
import { quietly } from '../../core/errors.ts';
import { statOf, textOf } from '../../core/files.ts';
import { isObject, stringEntries, strings } from '../../core/json.ts';
import { aliasesOf, type Alias } from './path-alias.ts';

/** A tsconfig or jsconfig with all that it inherits. Its paths and globs are absolute. */
export interface Tsconfig {
  files: string[];
  include: string[];
  exclude: string[];
  references: string[];
  /** Its `paths`, then its `baseUrl`. */
  aliases: Alias[];
  jsx?: unknown;
  /** What it extends, set if it cannot be trusted to be whole: it has a syntax error, or a parent is missing or circular. */
  unmerged?: string[];
}

const MAX_CONFIGS = 200;

/** The config that a `-p` argument or a reference means: a file, or a folder's tsconfig.json. */
export function tsconfigAt(folder: string, given: string): string {
  const file = path.resolve(folder, given);
  return statOf(file)?.isDirectory() ? path.join(file, 'tsconfig.json') : file;
}

function aliasesIn(file: string, { compilerOptions = {} }: TsConfigJsonResolved): Alias[] {
  const { paths, baseUrl } = compilerOptions;
  const hasBase = typeof baseUrl === 'string';
  // Only the matcher knows which config `paths` came from. It throws on patterns that bundlers take, so it gets ours.
  const probe = { ...compilerOptions, baseUrl: hasBase ? baseUrl : undefined, paths: { '*': ['./*'] } };
  const base = path.dirname(createPathsMatcher({ path: file, config: { compilerOptions: probe } })?.('*')[0] ?? file);
  return [...aliasesOf(paths, base), ...aliasesOf(hasBase && { '*': '*' }, base)];
}

export function readTsconfig(file: string): Tsconfig | undefined {
  const errors: ParseError[] = [];
  const own: unknown = parse(textOf(file) ?? '', errors, { allowTrailingComma: true });
  if (!isObject(own)) return undefined;
  // If it cannot be merged, the compiler will say why.
  const whole = quietly(() => parseTsconfig(file));
  const config = whole ?? { ...own, compilerOptions: isObject(own.compilerOptions) ? own.compilerOptions : {} };
  const folder = path.dirname(file);
  const absolute = (names: unknown): string[] => strings(names).map((name) => path.resolve(folder, name));
  const { files, include = files ? [] : ['.'], exclude, compilerOptions } = config as TsConfigJsonResolved;
  const references = [own.references].flat().flatMap((reference) => stringEntries(reference).path ?? []);
  return {
    files: absolute(files),
    include: absolute(include),
    exclude: absolute(exclude),
    references: references.map((reference) => tsconfigAt(folder, reference)),
    aliases: aliasesIn(file, config),
    jsx: compilerOptions?.jsx,
    unmerged:
      whole && errors.length === 0
        ? undefined
        : absolute([own.extends].flat()).map((parent) => parent.replace(/(?:\.json)?$/, '.json')),
  };
}

/** The configs of a folder, with those that they refer to, and those that could not be merged into them. */
export function tsconfigsIn(folder: string): Tsconfig[] {
  const files = new Set(['tsconfig.json', 'jsconfig.json'].map((name) => path.join(folder, name)));
  const configs: Tsconfig[] = [];
  for (const file of files) {
    const config = configs.length < MAX_CONFIGS && readTsconfig(file);
    if (!config) continue;
    configs.push(config);
    for (const other of [...(config.unmerged ?? []).toReversed(), ...config.references]) files.add(other);
  }
  return configs;
}
