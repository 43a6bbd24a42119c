import { ToolError } from '../core/errors.ts';
import { assertInertArgs, type Command } from '../core/runner/command.ts';
import { clip, didYouMean, listed } from '../core/text.ts';
import type { Target } from '../project/framework.ts';
import type { Package, Script } from '../project/package.ts';
import { assertHarmless } from './destructive-scripts.ts';

/** Where package.json and composer.json both have the script, `target: backend` picks Composer's. */
export function findScript(pkg: Package, name: string, target?: Target): Script {
  const scripts = pkg.scripts();
  const named = scripts.filter((script) => script.name === name);
  const script = (target === 'backend' && named.find(({ ecosystem }) => ecosystem !== 'npm')) || named[0];
  if (script) return script;
  const names = scripts.map((other) => other.name);
  const known = names.length > 0 ? `Scripts: ${listed(names, 30)}.` : 'It has no scripts.';
  throw new ToolError(`${pkg.name} has no script "${clip(name, 80)}".${didYouMean(name, names)} ${known}`);
}

/** The command that runs a project's script, once the guards have passed it. */
export function scriptCommand(pkg: Package, script: Script, args: string[] = []): Command {
  if (script.name.startsWith('-'))
    throw new ToolError(`The script "${script.name}" would be read as an option. Rename it.`);
  assertInertArgs(args);
  assertHarmless(pkg, script, args);
  return script.runner.command(pkg, script.name, args);
}
