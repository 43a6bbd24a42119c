import type { App } from '../../core/app.ts';
import type { Call } from '../../core/call.ts';
import type { Diagnostic } from '../../core/diagnostic.ts';
import { ToolError } from '../../core/errors.ts';
import { isObject, stringEntries, strings } from '../../core/json.ts';
import { clip, lines } from '../../core/text.ts';
import { compactOutput } from '../php/console-run.ts';
import { appFrames } from '../php/frames.ts';
import { runScript } from '../php/php.ts';
import { PhpSource } from '../php/source.ts';
import type { Package } from '../project/package.ts';
import { SourceLocator } from '../source-maps/source-locator.ts';
import { bootCode } from './boot.ts';

export interface Evaluation {
  ok: boolean;
  /** The value of the last expression. */
  value?: string;
  output: string;
  error?: Diagnostic;
  rolledBack: boolean;
}

const PROCESS_FUNCTIONS = 'exec,shell_exec,system,passthru,popen,proc_open,pcntl_exec,pcntl_fork,posix_kill';
/** A connection of its own, or a command that empties SQLite's file: no transaction of ours covers those. */
const BEYOND_TRANSACTION =
  /\b(?:dropAllTables|refreshDatabaseFile|migrate:(?:fresh|refresh|reset)|db:wipe|get(?:Raw|Read)?Pdo|new\s+\\?(?:PDO|SQLite3|mysqli))\b/i;

// The transactions are never closed: the database rolls them back when PHP exits, however that happens.
const GUARD = String.raw`
  $refuse = function (string $what) {
    throw new RuntimeException("$what cannot be rolled back, so it needs confirm: true.");
  };
  $guarded = new SplObjectStorage();
  $guard = function ($connection) use ($refuse, $guarded) {
    if (isset($guarded[$connection])) return;
    $guarded[$connection] = true;
    $connection->beforeExecuting(function ($sql) use ($connection, $refuse) {
      $verbs = 'commit|end|begin|start|abort|rollback(?!\s+to\b)';
      if (in_array($connection->getDriverName(), ['mysql', 'mariadb'])) {
        $verbs .= '|create|alter|drop|truncate|rename|lock|unlock|grant|revoke|optimize|call|set\s+autocommit';
      }
      $bare = preg_replace('~\'[^\']*\'|"[^"]*"|/\*.*?\*/|--[^\n]*~s', ' ', $sql);
      if (preg_match("/(?:^|;)\s*($verbs)\b/i", $bare, $verb)) $refuse(strtoupper($verb[1]));
      if ($connection->transactionLevel() === 0) $connection->beginTransaction();
    });
    // An unreachable database must not stop code that does not use it; the first query tries again.
    try { $connection->beginTransaction(); } catch (Throwable $unreachable) {}
  };
  $app['events']->listen('Illuminate\Database\Events\ConnectionEstablished', fn ($event) => $guard($event->connection));
  $app['events']->listen('Illuminate\Database\Events\TransactionCommitting', fn () => $refuse('A commit'));
  $app['db']->connection();
  array_map($guard, $app['db']->getConnections());
  if (method_exists(Illuminate\Support\Facades\DB::class, 'prohibitDestructiveCommands')) {
    Illuminate\Support\Facades\DB::prohibitDestructiveCommands();
  }`;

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
  $shown = $show((static function () { return eval(func_get_arg(0)); })($input['code']));
  $answer(['value' => mb_strimwidth($shown, 0, 8000, '… (cut; select less)')]);`;

export function tinkerConsequence(code: string): string | undefined {
  const found = BEYOND_TRANSACTION.exec(code)?.[0];
  return found && `use ${found}, which a rolled-back transaction does not cover`;
}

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
  const script = String.raw`try { ${bootCode(pkg)} ${request.commit ? '' : GUARD} ${EVALUATE} } catch (Throwable $error) {
      while ($error instanceof Illuminate\View\ViewException && $error->getPrevious()) $error = $error->getPrevious();
      $trace = array_map(fn ($frame) => ($frame['file'] ?? '') . ':' . ($frame['line'] ?? 0), $error->getTrace());
      $trace = [$error->getFile() . ':' . $error->getLine(), ...array_slice($trace, 0, 200)];
      $answer(['error' => ['message' => get_class($error) . ': ' . mb_substr($error->getMessage(), 0, 2000), 'trace' => $trace]]);
    }`;
  const settings = ['memory_limit=512M', ...(request.commit ? [] : [`disable_functions=${PROCESS_FUNCTIONS}`])];
  const result = await runScript(
    app,
    pkg,
    { code: script, input: { code }, settings, timeoutMs: request.timeoutMs },
    call,
  );
  const { answer, reason, job } = result;
  // dump() names the line that called it, which is in our own script.
  const printed = result.printed.replace(/ \/\/ Command line code.*/g, '');
  const outcome = { output: clip(printed, 6000), rolledBack: !request.commit };
  if (reason) throw new ToolError(lines(`The code was ended: ${job.state}.`, clip(printed, 1000)));
  if (isObject(answer?.error)) {
    const thrown = stringEntries(answer.error).message ?? '';
    const switchedOff = new RegExp(
      `function [\\w\\\\]*?(?:${PROCESS_FUNCTIONS.replaceAll(',', '|')})\\(|relies on proc_open`,
    );
    const message =
      thrown + (!request.commit && switchedOff.test(thrown) ? ' (starting programs needs confirm: true)' : '');
    const frames = appFrames(strings(answer.error.trace)).map(({ location: file, line }) => ({ location: file, line }));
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
