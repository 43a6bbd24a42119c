import path from 'node:path';
import { visit } from 'jsonc-parser';
import { ToolError } from '../errors.ts';
import { textOf, linkStatOf } from '../files.ts';
import { parseJsonFile, strings } from '../json.ts';
import { didYouMean } from '../text.ts';
import { CONFIG_FILE, DEFINITIONS, SETTING_NAMES, type Settings } from './definitions.ts';
import type { Definition } from './kinds.ts';
import { settingValue } from './values.ts';

const CONFIG_VERSION = 1;
const REMARK = /^(?:\$schema|\$comment|\/\/.*)$/;

export function withDefaults(given: Partial<Settings>): Settings {
  const defaults = Object.fromEntries(SETTING_NAMES.map((name) => [name, DEFINITIONS[name].fallback]));
  return { ...defaults, ...given } as Settings;
}

function repositoryMaySet({ repository, fallback }: Definition, value: unknown): boolean {
  return repository === 'lower' ? Number(value) <= Number(fallback) : repository !== undefined;
}

/** JSON keeps the last of two equal keys, which would silently drop a limit. */
function assertNoRepeatedKey(text: string, shown: string): void {
  const seen = new Set<string>();
  visit(text, {
    onObjectProperty(key, _offset, _length, line, _column, parents) {
      const place = JSON.stringify([...parents(), key]);
      if (seen.has(place)) throw new ToolError(`${shown}:${line + 1} sets "${key}" a second time. Keep one.`);
      if (!REMARK.test(key)) seen.add(place);
    },
  });
}

/**
 * Adds the config file to what flags and variables set; those win.
 * A file that the operator did not name came with the repository, so it cannot raise its own rights.
 * What cannot be understood is an error: it may be a limit that its author believes to hold.
 */
export function applyConfig(
  given: Partial<Settings>,
  root: string | undefined,
): { settings: Settings; warnings: string[] } {
  const file = given.config ?? (root && path.join(root, CONFIG_FILE));
  const text = file ? textOf(file) : undefined;
  if (file && text === undefined && (given.config || linkStatOf(file))) {
    throw new ToolError(`The config file ${file} cannot be read.`);
  }
  if (!file || text === undefined) return { settings: withDefaults(given), warnings: [] };

  const shown = given.config ?? CONFIG_FILE;
  const { version = CONFIG_VERSION, ...entries } = parseJsonFile(text, shown);
  if (version !== CONFIG_VERSION) {
    throw new ToolError(`${shown} has "version": ${JSON.stringify(version)}; this release reads ${CONFIG_VERSION}.`);
  }
  assertNoRepeatedKey(text, shown);
  const fromFile: Record<string, unknown> = {};
  const warnings: string[] = [];
  for (const [key, raw] of Object.entries(entries)) {
    if (REMARK.test(key)) continue;
    const name = SETTING_NAMES.find((known) => known === key);
    if (!name) throw new ToolError(`${shown}: "${key}" is not a setting.${didYouMean(key, SETTING_NAMES)}`);
    const origin = `"${name}" in ${shown}`;
    if (DEFINITIONS[name].kind === 'switch' && typeof raw !== 'boolean' && raw !== 'true' && raw !== 'false') {
      throw new ToolError(`${origin} is not valid: ${JSON.stringify(raw)} is neither true nor false.`);
    }
    const value = settingValue(name, raw, origin, path.dirname(file));
    if (name === 'root' || name === 'config') {
      warnings.push(`${shown}: "${key}" ignored. Only a flag or a variable sets it.`);
    } else if (given.config || repositoryMaySet(DEFINITIONS[name], value)) {
      fromFile[name] = value;
    } else {
      warnings.push(`${shown}: "${key}" ignored. It takes effect only if the server is started with --config.`);
    }
  }
  // Denials add up: a flag that removes one tool must not bring back another.
  const deny = [...strings(fromFile.deny), ...(given.deny ?? [])];
  return { settings: withDefaults({ ...fromFile, ...given, deny }), warnings };
}
