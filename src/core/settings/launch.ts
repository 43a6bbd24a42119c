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

const MEANT_FOR_US = /^web[_-]?dev[_-]?mcp[_-]/i;
/** What we set for our own children, and what Kubernetes sets for a service of our name. */
const NO_SETTING = /^WEB_DEV_MCP_(?:REPORT|EXEC|PROBE|(?:\w+_)?SERVICE_(?:HOST|PORT\w*)|(?:\w+_)?PORT_\d+_\w+)$/;

/** A misspelt variable may be a limit that the operator believes to hold. */
function assertKnownVariables(env: NodeJS.ProcessEnv): void {
  const known = SETTING_NAMES.map(variableOf);
  const isKnown = (name: string): boolean => known.includes(process.platform === 'win32' ? name.toUpperCase() : name);
  const unknown = Object.keys(env).find(
    (name) => env[name] && MEANT_FOR_US.test(name) && !isKnown(name) && !NO_SETTING.test(name),
  );
  if (unknown) throw new ToolError(`Unknown variable ${unknown}.${didYouMean(unknown, known)} See --help.`);
}

function fromVariables(env: NodeJS.ProcessEnv): Given {
  assertKnownVariables(env);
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
      const unfilled = `${origin} is the literal text ${value}, which the client did not fill in`;
      if (name === 'config') throw new ToolError(`${unfilled}. Give the file's path: its limits would not hold.`);
      warnings.push(`${unfilled}; it counts as unset.`);
    } else {
      settings[name] = settingValue(name, value, origin, cwd);
    }
  }
  return { settings, warnings };
}
