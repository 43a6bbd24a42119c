import type { App } from '../../core/app.ts';
import type { Call } from '../../core/call.ts';
import { ToolError } from '../../core/errors.ts';
import { clip, lines } from '../../core/text.ts';
import type { ListedCommand } from '../../project/abilities/commands.ts';
import type { Package } from '../../project/package.ts';
import { compactOutput } from '../../project/php/output.ts';
import { phpCommand } from '../../project/php/php.ts';

const TIMEOUT_MS = 60_000;
const MAX_OUTPUT_BYTES = 10 * 1024 * 1024;

/** Asks the project for its commands, so that its own and its packages' are among them. */
export async function listCommands(
  app: App,
  pkg: Package,
  args: string[],
  read: (output: string) => ListedCommand[],
  call: Call,
): Promise<ListedCommand[]> {
  const options = { timeoutMs: TIMEOUT_MS, captureBytes: MAX_OUTPUT_BYTES, unlisted: true };
  const { ok, stdout, job } = await app.runner.run(phpCommand(pkg, args), call, options);
  const commands = ok ? read(stdout.toString()) : [];
  if (commands.length > 0) return commands;
  throw new ToolError(lines(`${args[0]} list ${job.state}:`, clip(compactOutput(pkg, job.output.lines()), 1000)));
}
