import path from 'node:path';
import type { App } from '../../core/app.ts';
import type { Call } from '../../core/call.ts';
import type { Diagnostic } from '../../core/diagnostic.ts';
import { ToolError } from '../../core/errors.ts';
import { isObject, stringEntries, strings } from '../../core/json.ts';
import { clip, lines } from '../../core/text.ts';
import { phpFrames } from '../../errors/frames/php.ts';
import { SourceLocator } from '../../errors/source-maps/source-locator.ts';
import type { Package } from '../../project/package.ts';
import { compactOutput } from '../../project/php/output.ts';
import { runScript } from '../../project/php/php.ts';
import { PhpSource } from '../../source/syntax/php-source.ts';
import { bootCode } from './boot.ts';
import { readOnlyGuard } from './read-only.ts';

export interface Evaluation {
  ok: boolean;
  /** The value of the last expression. */
  value?: string;
  output: string;
  error?: Diagnostic;
  /** True without `confirm`: nothing that the code did is kept. */
  rolledBack: boolean;
}

// As in Tinker, the app's classes answer to their short names.
const EVALUATE = String.raw`
  spl_autoload_register(function ($short) use ($app, $loader) {
    if (str_contains($short, '\\')) return;
    $own = $app->getNamespace();
    $mapped = preg_grep('/^' . preg_quote($own) . '(.*\\\\)?' . preg_quote($short) . '$/', array_keys($loader->getClassMap()));
    $unmapped = array_map(fn ($folder) => $own . basename($folder) . '\\' . $short, glob($app->path('*'), GLOB_ONLYDIR));
    foreach ([$own . 'Models\\' . $short, ...$mapped, ...$unmapped] as $class) {
      if (class_exists($class)) return class_alias($class, $short);
    }
  });
  $show = function ($value) {
    if ($value instanceof DateTimeInterface) return get_class($value) . ' ' . $value->format('c');
    $json = json_encode($value, JSON_UNESCAPED_SLASHES | JSON_UNESCAPED_UNICODE | JSON_PRESERVE_ZERO_FRACTION
      | JSON_INVALID_UTF8_SUBSTITUTE | JSON_PARTIAL_OUTPUT_ON_ERROR);
    if (is_float($value) && !is_finite($value)) return (string) $value;
    return is_object($value) ? get_debug_type($value) . ($json === '{}' ? '' : " $json") : $json;
  };
  $value = (static function () { return eval(func_get_arg(0)); })($input['code']);
  $shown = mb_strimwidth($show($value), 0, 8000, '… (cut; select less)');
  // A job that dispatch() returned leaves when it is let go of.
  unset($value);`;

const FAIL = String.raw`$fail = function (string $message, array $frames) use ($answer) {
    $trace = array_map(fn ($frame) => ($frame['file'] ?? '') . ':' . ($frame['line'] ?? 0), array_slice($frames, 0, 200));
    $answer(['error' => ['message' => mb_substr($message, 0, 2000), 'trace' => $trace]]);
  };`;

/** Makes the code return its last expression, as a REPL does. Code that does not parse is left for PHP to report. */
async function returningLast(code: string): Promise<{ code: string; returns: boolean }> {
  const body = `${code.replace(/^\s*<\?php\b|\?>\s*$/g, '')}\n;`;
  const opening = '<?php ';
  const source = await PhpSource.of(opening + body, 'code').catch(() => undefined);
  const last = source?.statements.findLast(({ kind }) => kind !== 'noop');
  if (last?.kind !== 'expressionstatement') return { code: body, returns: last?.kind === 'return' };
  const at = last.loc.start.offset - opening.length;
  return { code: `${body.slice(0, at)}return ${body.slice(at)}`, returns: true };
}

export async function evaluate(
  app: App,
  pkg: Package,
  request: { code: string; commit: boolean; timeoutMs: number },
  call: Call,
): Promise<Evaluation> {
  const { code, returns } = await returningLast(request.code);
  const guard = request.commit ? undefined : readOnlyGuard();
  const script = String.raw`${FAIL} ${guard?.beforeBoot ?? ''}
    try {
      ${bootCode(pkg)} ${guard?.afterBoot ?? ''} ${EVALUATE} ${guard?.atEnd ?? ''}
      $answer(['value' => $shown]);
    } catch (Throwable $error) {
      while ($error instanceof Illuminate\View\ViewException && $error->getPrevious()) $error = $error->getPrevious();
      ${guard?.atEnd ?? ''}
      $thrownAt = ['file' => $error->getFile(), 'line' => $error->getLine()];
      $fail(get_class($error) . ': ' . $error->getMessage(), [$thrownAt, ...$error->getTrace()]);
    }`;
  const settings = ['memory_limit=512M', ...(guard?.settings ?? [])];
  // With a size given, Symfony's console starts no program to ask for it.
  const env = { COLUMNS: '200', LINES: '50' };
  const { timeoutMs } = request;
  const result = await runScript(app, pkg, { code: script, input: { code }, settings, env, timeoutMs }, call);
  const { answer, reason, job } = result;
  // dump() names the line that called it, which is in our own script.
  const printed = result.printed.replace(/ \/\/ Command line code.*/g, '');
  const outcome = { output: clip(printed, 6000), rolledBack: !request.commit };
  if (reason) throw new ToolError(lines(`The code was ended: ${job.state}.`, clip(printed, 1000)));
  if (isObject(answer?.error)) {
    const message = (stringEntries(answer.error).message ?? '').replaceAll(pkg.workspace.root.absolute + path.sep, '');
    const frames = phpFrames(strings(answer.error.trace)).map(({ location: file, line }) => ({ location: file, line }));
    const trace = await app.use(SourceLocator).trace(frames, pkg.dir);
    return {
      ...outcome,
      ok: false,
      error: { source: 'tinker', severity: 'error', message, ...trace, unmapped: undefined },
    };
  }
  // Without an answer the code ended PHP itself: dd() and exit do, and so does a fatal error.
  if (!answer)
    return {
      ...outcome,
      ok: result.exitCode !== 255 && !/FatalError/.test(printed),
      output: clip(compactOutput(pkg, printed.split('\n')), 6000),
    };
  return { ...outcome, ok: true, value: returns ? stringEntries(answer).value : undefined };
}
