import { ToolError } from '../../core/errors.ts';
import { assertInertArgs } from '../../core/runner/command.ts';
import { clip, didYouMean, fitsName } from '../../core/text.ts';
import type { ConsoleCall } from '../../project/abilities/commands.ts';
import type { Package } from '../../project/package.ts';

/** Which commands of a framework's console may run. */
export interface Policy {
  console: string;
  /** Names, and groups such as `make:*`. */
  allowed: string[];
  /** Commands that need `confirm`, each with what it would do. */
  destructive: Record<string, string>;
}

const HARMLESS_ENVIRONMENT = /^(?:local|dev|development|test|testing)$/;
const ERASING_WORD =
  /(?:^|[:_-])(?:fresh|refresh|reset|rollback|wipe|prune|purge|flush|clear|clean(?:up)?|forget|delete|destroy|drop|truncate|remove|erase)(?:$|[:_-])/i;
/** What these clear is made again on demand. */
const CLEARS_A_CACHE =
  /cache|^(?:config|route|view|event|optimize|icons|debugbar):clear$|clear-compiled|optimize-clear/;

export function isAllowed({ allowed, destructive }: Policy, command: string): boolean {
  return Object.hasOwn(destructive, command) || allowed.some((entry) => fitsName(entry, command));
}

/** As Symfony's console reads it: each part may be cut short, in any case. */
export function abbreviates(short: string, full: string): boolean {
  const [given, parts] = [short.toLowerCase().split(':'), full.split(':')];
  return given.length === parts.length && given.every((start, index) => parts[index]?.toLowerCase().startsWith(start));
}

/** An abbreviation is expanded here, so that the command that is judged is the command that runs. */
function fullName(policy: Policy, given: string): string {
  const known = [...policy.allowed.filter((name) => !name.endsWith('*')), ...Object.keys(policy.destructive)];
  const meant = known.includes(given) ? [given] : [...new Set(known.filter((name) => abbreviates(given, name)))];
  if (meant.length > 1) throw new ToolError(`"${given}" is ambiguous. Give the whole name: ${meant.join(', ')}.`);
  const command = meant[0] ?? given;
  if (/^[a-z][\w:.-]*$/i.test(command) && isAllowed(policy, command)) return command;
  const covered = (name: string): boolean =>
    policy.allowed.some((group) => group.endsWith('*') && name.startsWith(group.slice(0, -1)));
  const shown = policy.allowed.filter((name) => name.endsWith('*') || !covered(name));
  throw new ToolError(
    `${policy.console} ${clip(given, 80)} is not allowed.${didYouMean(given, known)} Allowed: ${shown.join(', ')}; ` +
      `with confirm: ${Object.keys(policy.destructive).join(', ')}. The operator can add it with --allow-${policy.console}.`,
  );
}

/** Generators write wherever their name or path points. */
function assertStaysInside(pkg: Package, args: string[]): void {
  for (const value of args.map((arg) => arg.replace(/^-[\w-]+=/, ''))) {
    if (value.split(/[\\/]/).includes('..') || (/^(?:\/|[a-z]:)/i.test(value) && !pkg.workspace.find(value))) {
      throw new ToolError(`${JSON.stringify(value)} is refused: it could lead outside the workspace.`);
    }
  }
}

/** Refuses what is not allowed. `line` may hold arguments too, as people type it: `make:model Post -m`. */
export function checkedInvocation(policy: Policy, pkg: Package, line: string, more: string[]): ConsoleCall {
  assertInertArgs([line, ...more]);
  const [given = '', ...inline] = line
    .replace(new RegExp(`^\\s*(?:php +)?${policy.console} +`), '')
    .trim()
    .split(/\s+/);
  const invocation = { command: fullName(policy, given), args: [...inline, ...more] };
  if (invocation.command.startsWith('make:')) assertStaysInside(pkg, invocation.args);
  return invocation;
}

/** Every value given to an option, as `--name=value` or `--name value`; empty text where it has none. */
export function optionValues(args: string[], name: string): string[] {
  return args.flatMap((arg, index) => {
    const [, option, value] = /^-+([\w-]+)(?:=(.*))?$/s.exec(arg) ?? [];
    const next = args[index + 1];
    return option === name ? [value ?? (next === undefined || next.startsWith('-') ? '' : next)] : [];
  });
}

/** What a command would delete, going by its name. That covers the commands of packages and of the app itself. */
export function erasingConsequence({ destructive }: Policy, command: string): string | undefined {
  if (Object.hasOwn(destructive, command)) return `run ${command}, which ${destructive[command]}`;
  const erases = ERASING_WORD.test(command) && !CLEARS_A_CACHE.test(command);
  return erases ? `run ${command}, which by its name deletes data` : undefined;
}

/** What would happen, if an option that both consoles share needs `confirm`. */
export function commonConsequence({ command, args }: ConsoleCall): string | undefined {
  const environment = optionValues(args, 'env').find((name) => !HARMLESS_ENVIRONMENT.test(name));
  if (environment !== undefined) return `run ${command} against the environment "${environment}"`;
  return optionValues(args, 'force').length > 0 ? forcedConsequence(command) : undefined;
}

export function forcedConsequence(command: string): string {
  return `force ${command}, ${command.startsWith('make:') ? 'overwriting existing files' : "past the framework's own safety check"}`;
}
