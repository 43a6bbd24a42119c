import type { App } from '../core/app.ts';
import type { Call } from '../core/call.ts';
import { diagnosticText } from '../core/diagnostic.ts';
import { distFile } from '../core/dist.ts';
import { ToolError } from '../core/errors.ts';
import { tryParseJson } from '../core/json.ts';
import type { Command } from '../core/runner/command.ts';
import { clip, lines } from '../core/text.ts';
import { readErrors } from '../errors/logs/read-errors.ts';
import { diagnosticOf } from '../errors/timeline/log-observer.ts';
import { rubyCommand } from '../project/ecosystems/bundler.ts';
import { pythonCommand } from '../project/ecosystems/python.ts';
import { Frameworks } from '../project/framework.ts';
import type { Package } from '../project/package.ts';

const ANSWER = /^@@probe@@(.*)/m;
const NOT_INSTALLED = /No module named|Couldn't import |Bundler::GemNotFound|Could not find .* gems?|LoadError/;
const OPTIONS = { captureBytes: 16 * 1024 * 1024, timeoutMs: 120_000, unlisted: true };

/** The output of a command that boots the app. If it does not boot, the error names the app's own line. */
export async function bootedOutput(app: App, command: Command, call?: Call): Promise<string> {
  const { ok, job, stdout } = await app.runner.run(command, call, OPTIONS);
  if (ok) return stdout.toString();
  const output = job.output.lines();
  const error = readErrors(output, app.use(Frameworks).all).at(-1);
  const diagnostic = error && (await diagnosticOf(app, error, command.cwd));
  throw new ToolError(
    lines(
      'The app does not boot:',
      diagnostic
        ? diagnosticText({ ...diagnostic, unmapped: undefined })
        : clip(job.output.tail(12) || job.state, 1000),
      NOT_INSTALLED.test(output.join('\n')) && 'If dependencies are missing: call_tool run_install.',
    ),
  );
}

/** Runs one of a framework's scripts inside the app, and gives its answer. */
export async function probe(
  app: App,
  pkg: Package,
  script: string,
  input: object,
  call?: Call,
  env?: Command['env'],
): Promise<unknown> {
  const args = [distFile(`scripts/${script}`), JSON.stringify(input)];
  const plain = script.endsWith('.py') ? pythonCommand(pkg, ['-B', ...args]) : rubyCommand(pkg, args);
  const command = { ...plain, env: { ...plain.env, ...env } };
  const answer = tryParseJson(ANSWER.exec(await bootedOutput(app, command, call))?.[1] ?? '');
  if (answer === undefined) throw new ToolError(`${pkg.name} ended before it had booted. Check its entry script.`);
  return answer;
}
