import type { App } from '../../core/app.ts';
import type { Call } from '../../core/call.ts';
import { ToolError } from '../../core/errors.ts';
import { isObject, tryParseJson, type JsonObject } from '../../core/json.ts';
import type { Command } from '../../core/runner/command.ts';
import type { Finished } from '../../core/runner/runner.ts';
import { clip, lines } from '../../core/text.ts';
import type { Package } from '../package.ts';
import { compactOutput } from './output.ts';

const MAX_SCRIPT_OUTPUT = 4 * 1024 * 1024;
const RESULT_MARK = '@@web-dev-mcp-result@@';

/** Every PHP command line is built here. Paths in `args` are relative to the package. */
export function phpCommand(pkg: Package, args: string[], env?: Command['env']): Command {
  return { program: 'php', args, cwd: pkg.dir, env };
}

/** Our own PHP as a plain command, for where there is no stdin. The code travels in a variable. */
export function inlineCommand(pkg: Package, code: string, args: string[], env?: Command['env']): Command {
  return phpCommand(pkg, ['-r', "eval(getenv('PHP_INLINE_CODE'));", '--', ...args], { ...env, PHP_INLINE_CODE: code });
}

/** A single-quoted PHP literal, in which any text stays text. */
export function phpString(text: string): string {
  return `'${text.replace(/[\\']/g, '\\$&')}'`;
}

export interface Script {
  /** PHP without its opening tag. It reads `$input`, and may call `$answer(array)` once. */
  code: string;
  input?: JsonObject;
  /** php.ini settings: `memory_limit=512M`. */
  settings?: string[];
  env?: Command['env'];
  timeoutMs?: number;
}

export interface ScriptResult extends Finished {
  answer?: JsonObject;
  /** What it printed besides its answer. */
  printed: string;
}

/** Runs our own PHP in the package. It travels on stdin, so nothing is written to the project. */
export async function runScript(app: App, pkg: Package, script: Script, call?: Call): Promise<ScriptResult> {
  const input = `$input = json_decode(${phpString(JSON.stringify(script.input ?? {}))}, true);
    $answer = function (array $data) {
      $json = json_encode($data, JSON_INVALID_UTF8_SUBSTITUTE | JSON_PARTIAL_OUTPUT_ON_ERROR);
      fwrite(STDOUT, "\\n${RESULT_MARK}{$json}\\n");
    };
    ${script.code}`;
  const settings = (script.settings ?? []).flatMap((setting) => ['-d', setting]);
  const command = phpCommand(pkg, [...settings, '-r', 'eval(stream_get_contents(STDIN));'], script.env);
  const options = { input, captureBytes: MAX_SCRIPT_OUTPUT, timeoutMs: script.timeoutMs, unlisted: true };
  const finished = await app.runner.run(command, call, options);
  const answerLine = finished.stdout.toString().split(RESULT_MARK)[1]?.split('\n')[0];
  const answer = tryParseJson(answerLine ?? '');
  const printed = finished.job.output.lines().filter((line) => !line.startsWith(RESULT_MARK));
  return { ...finished, answer: isObject(answer) ? answer : undefined, printed: printed.join('\n').trim() };
}

/** The answer of a script that has to give one. `purpose` completes "Could not …". */
export function answerOf(pkg: Package, { answer, printed, job }: ScriptResult, purpose: string): JsonObject {
  if (answer) return answer;
  throw new ToolError(
    lines(`Could not ${purpose}: PHP ${job.state}.`, clip(compactOutput(pkg, printed.split('\n')), 1000)),
  );
}
