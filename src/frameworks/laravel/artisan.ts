import type { App } from '../../core/app.ts';
import type { Call } from '../../core/call.ts';
import { tryParseJson, isObject, stringEntries, strings } from '../../core/json.ts';
import { commandText, type Command } from '../../core/runner/command.ts';
import type { Job } from '../../core/runner/job.ts';
import { within } from '../../core/waiting.ts';
import type { ConsoleCall, ListedCommand, AppConsole } from '../../project/abilities/commands.ts';
import type { Package } from '../../project/package.ts';
import { phpCommand } from '../../project/php/php.ts';
import { listCommands } from '../php/command-list.ts';
import { checkedInvocation, commonConsequence, forcedConsequence, type Policy } from '../php/command-policy.ts';
import { consoleResult, runConsole, type ConsoleResult } from '../php/console-run.ts';

// The queue commands are named as well as covered by their group, so that their abbreviations are understood.
const ALLOWED = `make:* migrate migrate:status migrate:rollback db:seed db:show db:table model:show about route:list
  config:clear cache:clear route:clear view:clear reverb:start queue:* queue:work queue:listen queue:failed
  queue:retry queue:restart queue:table queue:failed-table`;

const DESTRUCTIVE = {
  'migrate:fresh': 'drops every table and its data',
  'migrate:reset': 'rolls back every migration, deleting all data',
  'migrate:refresh': 'rolls back and repeats every migration, deleting all data',
  'db:wipe': 'drops every table and its data',
  'queue:clear': 'deletes all waiting jobs',
  'queue:flush': 'deletes all failed jobs',
  'queue:forget': 'deletes a failed job',
  'queue:prune-failed': 'deletes the older failed jobs',
  'queue:prune-batches': 'deletes the records of older job batches',
};

const LONG_RUNNING = /^(?:queue:work|queue:listen|reverb:start|schedule:work|horizon|pail)$/;
const ENDS_BY_ITSELF = ['--once', '--stop-when-empty', '--help', '-h'];
const FAILURE = /^(?:ERROR |WARN +Command cancelled)|already exists!$/m;
/** A worker that cannot reach its queue ends within this time, and is then reported as failed. */
const EARLY_EXIT_MS = 1500;

export function artisanPolicy(app: App): Policy {
  return {
    console: 'artisan',
    allowed: [...ALLOWED.split(/\s+/), ...app.settings.allowArtisan],
    destructive: DESTRUCTIVE,
  };
}

export function artisanInvocation(app: App, pkg: Package, command: string, args: string[] = []): ConsoleCall {
  return checkedInvocation(artisanPolicy(app), pkg, command, args);
}

/** What would happen, if an option needs `confirm`. */
export function artisanConsequence(invocation: ConsoleCall): string | undefined {
  const { command, args } = invocation;
  // -f is --factory for make:model, and --force for the other generators.
  const isForced = /^make:(?!model$)/.test(command) && args.some((arg) => /^-[a-z]*f/i.test(arg));
  return commonConsequence(invocation) ?? (isForced ? forcedConsequence(command) : undefined);
}

export function artisanCommand(pkg: Package, { command, args }: ConsoleCall, env?: Command['env']): Command {
  // `test` hands its options on to PHPUnit, which does not know this one.
  const quiet = command === 'test' ? [] : ['--no-interaction'];
  // Wide, because artisan cuts its tables to the terminal.
  return phpCommand(pkg, ['artisan', command, ...quiet, '--no-ansi', ...args], { COLUMNS: '200', ...env });
}

/** The queue workers that this server started for the app and that still run. */
export function workersOf(app: App, pkg: Package): Job[] {
  const isWorker = ({ status, cwd, label }: Job): boolean =>
    status === 'running' && cwd === pkg.dir.relative && /\bartisan queue:(?:work|listen)\b/.test(label);
  return app.runner.jobs().filter(isWorker);
}

async function startInBackground(app: App, pkg: Package, invocation: ConsoleCall): Promise<ConsoleResult> {
  const command = artisanCommand(pkg, invocation);
  const twin = app.runner
    .jobs()
    .find(
      ({ status, cwd, label }) => status === 'running' && cwd === pkg.dir.relative && label === commandText(command),
    );
  if (twin) return { ...consoleResult(pkg, invocation.command, twin), output: '', hint: 'It was running already.' };
  const job = await app.runner.start(command);
  await within(EARLY_EXIT_MS, job.ended);
  const keepsOldCode = job.status === 'running' && invocation.command === 'queue:work';
  const hint = keepsOldCode ? 'It keeps the code it has loaded: restart it after an edit.' : undefined;
  return { ...consoleResult(pkg, invocation.command, job), hint };
}

export async function runArtisan(app: App, pkg: Package, invocation: ConsoleCall, call: Call): Promise<ConsoleResult> {
  const { command: name, args } = invocation;
  if (LONG_RUNNING.test(name) && !args.some((arg) => ENDS_BY_ITSELF.includes(arg))) {
    return startInBackground(app, pkg, invocation);
  }
  const result = await runConsole(app, pkg, { name, command: artisanCommand(pkg, invocation), failure: FAILURE }, call);
  if (name === 'route:list' && result.exitCode === 0) {
    // When nothing matches it prints an ERROR sentence, even where JSON was asked for.
    const isEmptyJson = args.includes('--json') && result.output.startsWith('ERROR');
    return { ...result, ok: true, output: isEmptyJson ? '[]' : result.output };
  }
  if (!/APPLICATION IN PRODUCTION/i.test(result.output)) return result;
  return { ...result, hint: 'The app is in production. If that is meant, add --force and confirm: true.' };
}

function commandsIn(output: string): ListedCommand[] {
  // PHP prints its notices before the JSON.
  const list = tryParseJson(output.slice(output.indexOf('{"'), output.lastIndexOf('}') + 1));
  const commands = isObject(list) && Array.isArray(list.commands) ? list.commands.filter(isObject) : [];
  return commands
    .filter(({ hidden }) => !hidden)
    .flatMap((command) => {
      const { name, description = '' } = stringEntries(command);
      // Its usage is the synopsis, then any examples and aliases.
      const aliases = strings(command.usage).filter((usage) => !usage.includes(' ') && usage !== name);
      return name ? [{ name, description, aliases }] : [];
    });
}

export const listArtisan: AppConsole['list'] = (app, pkg, call) =>
  listCommands(app, pkg, ['artisan', 'list', '--format=json'], commandsIn, call);
