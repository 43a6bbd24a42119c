import { stripVTControlCharacters } from 'node:util';
import type { App } from '../../core/app.ts';
import type { Call } from '../../core/call.ts';
import { ToolError } from '../../core/errors.ts';
import type { ConsoleCall, ListedCommand, AppConsole } from '../../project/abilities/commands.ts';
import type { Package } from '../../project/package.ts';
import { phpCommand } from '../../project/php/php.ts';
import { listCommands } from '../php/command-list.ts';
import {
  checkedInvocation,
  commonConsequence,
  erasingConsequence,
  forcedConsequence,
  isAllowed,
  optionValues,
  type Policy,
} from '../php/command-policy.ts';
import { runConsole, type ConsoleResult } from '../php/console-run.ts';
import { envValue } from '../php/framework-app.ts';

export interface SparkCommand {
  name: string;
  description: string;
  allowed: boolean;
  needsConfirm: boolean;
}

const ALLOWED = [
  'make:*',
  'migrate',
  'migrate:status',
  'migrate:rollback',
  'db:seed',
  'db:table',
  'routes',
  'cache:clear',
];
const DESTRUCTIVE = { 'migrate:refresh': 'rolls back and repeats every migration, deleting all data' };
const ASKS_IN_PRODUCTION = ['migrate:rollback', 'migrate:refresh'];
const FAILURE =
  /^(?:\[[\w\\]*(?:Exception|Error)\]$|File exists: |Error while creating|Command ".*" not found|Migration failed|Invalid batch)/m;

export function sparkPolicy(app: App): Policy {
  return { console: 'spark', allowed: [...ALLOWED, ...app.settings.allowSpark], destructive: DESTRUCTIVE };
}

/** Production is also what CodeIgniter assumes when nothing is set. */
function isInProduction(pkg: Package): boolean {
  return (envValue(pkg, 'CI_ENVIRONMENT') ?? 'production') === 'production';
}

/** Spark would ask for what is missing, and nobody is there to answer. */
function assertComplete({ command, args }: ConsoleCall): void {
  const hasName = args[0] !== undefined && !args[0].startsWith('-');
  const has = (option: string): boolean => optionValues(args, option).length > 0;
  if (hasName || (command === 'make:migration' && has('session')) || (command === 'db:table' && has('show'))) return;
  if (command === 'db:table') throw new ToolError('db:table needs a table name as its first argument, or --show.');
  if (/^(?:make:|db:seed$)/.test(command)) throw new ToolError(`${command} needs a class name as its first argument.`);
}

export function sparkInvocation(app: App, pkg: Package, line: string, given: string[] = []): ConsoleCall {
  const { command, args } = checkedInvocation(sparkPolicy(app), pkg, line, given);
  // Spark silently ignores `--name=value`.
  return { command, args: args.flatMap((arg) => /^(-[\w-]+)=(.*)$/s.exec(arg)?.slice(1) ?? arg) };
}

/** What would happen, if an option or the environment needs `confirm`. */
export function sparkConsequence(pkg: Package, invocation: ConsoleCall): string | undefined {
  const { command, args } = invocation;
  if (ASKS_IN_PRODUCTION.includes(command) && isInProduction(pkg)) {
    return 'roll back migrations in production (CI_ENVIRONMENT is "production" or unset)';
  }
  return commonConsequence(invocation) ?? (optionValues(args, 'f').length > 0 ? forcedConsequence(command) : undefined);
}

export function runSpark(app: App, pkg: Package, invocation: ConsoleCall, call: Call): Promise<ConsoleResult> {
  assertComplete(invocation);
  const { command: name, args } = invocation;
  // `confirm` has answered the question that spark would ask.
  const answered = ASKS_IN_PRODUCTION.includes(name) && isInProduction(pkg) ? ['-f'] : [];
  const command = phpCommand(pkg, ['spark', name, ...args, ...answered]);
  return runConsole(app, pkg, { name, command, failure: FAILURE }, call);
}

function commandsIn(output: string): ListedCommand[] {
  const unwrapped = stripVTControlCharacters(output).replace(/\r?\n {5,}/g, ' ');
  const rows = [...unwrapped.matchAll(/^ {2}([a-z][\w:-]*)(?= |$)(.*)$/gim)];
  return rows.map(([, name = '', description = '']) => ({ name, description: description.trim() }));
}

export const listSpark: AppConsole['list'] = (app, pkg, call) =>
  listCommands(app, pkg, ['spark', 'list'], commandsIn, call);

export async function sparkCommands(app: App, pkg: Package, call: Call): Promise<SparkCommand[]> {
  const commands = await listSpark(app, pkg, call);
  const policy = sparkPolicy(app);
  return commands.map(({ name, description }) => ({
    name,
    description,
    allowed: isAllowed(policy, name),
    needsConfirm: erasingConsequence(policy, name) !== undefined,
  }));
}
