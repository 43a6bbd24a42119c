import path from 'node:path';
import { ToolError } from '../errors.ts';
import { textOf } from '../files.ts';
import { parseJsonFile, strings } from '../json.ts';
import { didYouMean } from '../text.ts';
import { CONFIG_FILE, DEFINITIONS, SETTING_NAMES, type Settings } from './definitions.ts';
import type { Definition } from './kinds.ts';
import { settingValue } from './values.ts';

const CONFIG_VERSION = 1;
const FILE_SETTINGS = SETTING_NAMES.filter((name) => name !== 'root' && name !== 'config');

export function withDefaults(given: Partial<Settings>): Settings {
  const defaults = Object.fromEntries(SETTING_NAMES.map((name) => [name, DEFINITIONS[name].fallback]));
  return { ...defaults, ...given } as Settings;
}

function repositoryMaySet({ repository, fallback }: Definition, value: unknown): boolean {
  return repository === 'lower' ? Number(value) <= Number(fallback) : repository !== undefined;
}

/**
 * Adds the config file to what flags and variables set; those win.
 * A file that the operator did not name came with the repository, so it cannot raise its own rights.
 */
export function applyConfig(
  given: Partial<Settings>,
  root: string | undefined,
): { settings: Settings; warnings: string[] } {
  const file = given.config ?? (root && path.join(root, CONFIG_FILE));
  const text = file ? textOf(file) : undefined;
  if (given.config && text === undefined) throw new ToolError(`The config file ${given.config} cannot be read.`);
  if (!file || text === undefined) return { settings: withDefaults(given), warnings: [] };

  const shown = given.config ?? CONFIG_FILE;
  const { version = CONFIG_VERSION, $schema: _, ...entries } = parseJsonFile(text, shown);
  if (version !== CONFIG_VERSION) {
    throw new ToolError(`${shown} has "version": ${JSON.stringify(version)}; this release reads ${CONFIG_VERSION}.`);
  }
  const fromFile: Record<string, unknown> = {};
  const warnings: string[] = [];
  for (const [key, raw] of Object.entries(entries)) {
    const name = FILE_SETTINGS.find((known) => known === key);
    if (!name) {
      warnings.push(`${shown}: unknown setting "${key}" ignored.${didYouMean(key, FILE_SETTINGS)}`);
    } else if (given.config || repositoryMaySet(DEFINITIONS[name], raw)) {
      fromFile[name] = settingValue(name, raw, `"${name}" in ${shown}`, path.dirname(file));
    } else {
      warnings.push(`${shown}: "${key}" ignored. It takes effect only if the server is started with --config.`);
    }
  }
  // Denials add up: a flag that removes one tool must not bring back another.
  const deny = [...strings(fromFile.deny), ...(given.deny ?? [])];
  return { settings: withDefaults({ ...fromFile, ...given, deny }), warnings };
}
