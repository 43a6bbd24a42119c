import { parseArgs, type ParseArgsConfig } from 'node:util';
import { ToolError } from '../errors.ts';
import { didYouMean } from '../text.ts';
import { DEFINITIONS, flagOf, SETTING_NAMES, variableOf, type SettingName, type Settings } from './definitions.ts';
import { settingValue } from './values.ts';

/** What the operator set when starting the server. */
export interface Launch {
  settings: Partial<Settings>;
  warnings: string[];
}

type Given = Map<SettingName, { value: unknown; origin: string }>;

const FLAGS = new Map<string, SettingName>([
  ...SETTING_NAMES.map((name) => [flagOf(name), name] as const),
  ['project', 'root'],
]);

function fromVariables(env: NodeJS.ProcessEnv): Given {
  const variables = [['WORKSPACE_ROOT', 'root'] as const, ...SETTING_NAMES.map((n) => [variableOf(n), n] as const)];
  return new Map(variables.flatMap(([origin, name]) => (env[origin] ? [[name, { value: env[origin], origin }]] : [])));
}

function fromFlags(args: string[]): Given {
  const options: ParseArgsConfig['options'] = Object.fromEntries(
    [...FLAGS].map(([flag, name]) => [flag, { type: DEFINITIONS[name].kind === 'switch' ? 'boolean' : 'string' }]),
  );
  const given: Given = new Map();
  for (const token of parseArgs({ args, options, strict: false, tokens: true }).tokens) {
    if (token.kind === 'positional') throw new ToolError(`Unexpected argument "${token.value}". See --help.`);
    if (token.kind !== 'option') continue;
    const name = FLAGS.get(token.name);
    if (!name) {
      const known = [...FLAGS.keys()].map((flag) => `--${flag}`);
      throw new ToolError(`Unknown flag ${token.rawName}.${didYouMean(token.rawName, known)} See --help.`);
    }
    const { kind } = DEFINITIONS[name];
    if (kind !== 'switch' && (token.value === undefined || (!token.inlineValue && token.value.startsWith('--')))) {
      throw new ToolError(`${token.rawName} needs a value.`);
    }
    const earlier = kind === 'list' ? given.get(name)?.value : undefined;
    const value = typeof earlier === 'string' ? `${earlier},${token.value}` : (token.value ?? true);
    given.set(name, { value, origin: token.rawName });
  }
  return given;
}

/** Flags win over variables. */
export function readLaunch(args: string[], env: NodeJS.ProcessEnv, cwd: string): Launch {
  const settings: Record<string, unknown> = {};
  const warnings: string[] = [];
  for (const [name, { value, origin }] of [...fromVariables(env), ...fromFlags(args)]) {
    if (DEFINITIONS[name].kind === 'path' && typeof value === 'string' && /\$\{[^}]*\}/.test(value)) {
      warnings.push(`${origin} is the literal text ${value}, which the client did not fill in; it counts as unset.`);
    } else {
      settings[name] = settingValue(name, value, origin, cwd);
    }
  }
  return { settings, warnings };
}
