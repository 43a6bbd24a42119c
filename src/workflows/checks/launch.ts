import { resolveCommand } from 'package-manager-detector/commands';
import { ToolError } from '../../core/errors.ts';
import { commandText, type Command } from '../../core/runner/command.ts';
import { clip } from '../../core/text.ts';
import type { CheckContext, Plan } from '../../project/abilities/checker.ts';
import type { Script } from '../../project/package.ts';
import { scriptCommand } from '../../servers/scripts.ts';
import { worktreesIn } from '../../source/worktrees.ts';

/** How to call a tool so that it gives a machine-readable report, whatever flags the project's script has. */
export interface Launch {
  /** The name of an npm package's program, or a function that makes the command from the arguments. */
  program: string | ((args: string[]) => Command);
  /** The arguments when no script calls it. */
  usual?: string[];
  /** Ours, which go before the script's. */
  before?: string[];
  /** Ours, which go after the script's. */
  after?: string[];
  /** The argument that keeps it out of a folder: another branch's worktree. */
  leaveOut?: (folder: string) => string | undefined;
  /** The script's flags and subcommands that must go: those that watch, write, or choose a format. */
  drop?: RegExp;
  /** Flags that take the next word as their value, and so tell it from a path. */
  valued?: RegExp;
  /** Words that are no paths: `run`. */
  subcommands?: RegExp;
  /** Replace the script's paths. Default: the caller's `files`. */
  paths?: string[];
  env?: Command['env'];
}

/** A script's command, through the guards, and with the package manager that the caller asked for. */
export function runScript({ pkg, packageManager }: CheckContext, script: Script, args: string[] = []): Command {
  const command = scriptCommand(pkg, script, args);
  const chosen =
    packageManager && script.ecosystem === 'npm' && resolveCommand(packageManager, 'run', [script.name, ...args]);
  return chosen ? { ...command, program: chosen.command, args: chosen.args } : command;
}

function installed({ app, pkg }: CheckContext, program: string, args: string[]): Command {
  const file = program === 'node' ? program : app.runner.which(program, pkg.dir);
  if (file) return { program: file, args, cwd: pkg.dir };
  const isPlugAndPlay = pkg.lineageInMonorepo().some((folder) => folder.has('.pnp.cjs'));
  if (isPlugAndPlay) return { program: 'yarn', args: ['run', program, ...args], cwd: pkg.dir };
  throw new ToolError(`${program} is not installed in ${pkg.name}. Call run_install.`);
}

/** The script's arguments without the dropped flags, and without its paths if others replace them. */
function keptArguments(own: string[], { drop, valued, subcommands }: Launch, dropsPaths: boolean): string[] {
  const kept: string[] = [];
  for (let index = 0; index < own.length; index++) {
    const word = own[index] ?? '';
    const isFlag = word.startsWith('-');
    const group = isFlag && valued?.test(word) && !word.includes('=') ? own.slice(index, ++index + 1) : [word];
    const isPath = !isFlag && !(index === 0 && subcommands?.test(word));
    if (isPath ? !dropsPaths : !drop?.test(word.replace(/=.*/s, ''))) kept.push(...group);
  }
  return kept;
}

async function expandGlobs({ pkg, invocation }: CheckContext, args: string[]): Promise<string[]> {
  if (!invocation?.globs.length) return args;
  const { glob } = await import('tinyglobby');
  const expand = async (arg: string): Promise<string[]> => {
    const options = {
      cwd: pkg.dir.absolute,
      ignore: ['**/node_modules/**'],
      onlyFiles: false,
      expandDirectories: false,
    };
    const matches = invocation.globs.includes(arg) ? await glob(arg, options) : [];
    return matches.length > 0 ? matches.toSorted() : [arg];
  };
  return (await Promise.all(args.map(expand))).flat();
}

/**
 * The project's script with our arguments added, where that is enough. Otherwise the tool itself, with the script's
 * flags, variables and `pre` hook.
 */
export async function launch(context: CheckContext, spec: Launch): Promise<Pick<Plan, 'label' | 'commands'>> {
  const { pkg, invocation } = context;
  const { program, before = [], after = [], paths = context.files } = spec;
  const own = invocation?.args ?? spec.usual ?? [];
  const kept = keptArguments(own, spec, paths.length > 0 && invocation?.position !== 'last');
  const leftOut = spec.leaveOut ? worktreesIn(pkg.dir.absolute).flatMap((folder) => spec.leaveOut?.(folder) ?? []) : [];
  // Before our other flags, which end an option that takes a list.
  const added = [...leftOut, ...after, ...paths];
  const withEnv = (command: Command, env?: Command['env']): Command => ({
    ...command,
    env: { ...command.env, ...env, ...spec.env },
  });
  const named = (name: string): string =>
    clip(commandText({ program: name, args: [...before.filter(isWord), ...kept] }), 60);

  const isAppendable = invocation?.script.ecosystem === 'npm' && invocation.position !== 'part';
  const isPlain = added.every((arg) => !/[;|&`<>\n\r$]/.test(arg));
  if (isAppendable && isPlain && before.length === 0 && kept.length === own.length) {
    if (typeof program === 'string' && !context.app.runner.which(invocation.program))
      installed(context, invocation.program, []);
    return { label: named(invocation.program), commands: [withEnv(runScript(context, invocation.script, added))] };
  }
  // The guards judge the script even though only a part of it runs.
  if (invocation) scriptCommand(pkg, invocation.script);
  const args = [...before, ...(await expandGlobs(context, kept)), ...added];
  const command = typeof program === 'string' ? installed(context, program, args) : program(args);
  const hook = isAppendable ? pkg.script(`pre${invocation.script.name}`) : undefined;
  return {
    label: named(typeof program === 'string' ? program : (invocation?.program ?? command.program)),
    commands: [...(hook ? [runScript(context, hook)] : []), withEnv(command, invocation?.env)],
  };
}

function isWord(arg: string): boolean {
  return /^(?:\w+|-b|--test)$/.test(arg);
}
