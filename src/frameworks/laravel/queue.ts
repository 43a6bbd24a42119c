import { z } from 'zod';
import type { App } from '../../core/app.ts';
import type { Call } from '../../core/call.ts';
import type { Package } from '../../project/package.ts';
import { answerOf, runScript } from '../../project/php/php.ts';
import { workersOf } from './artisan.ts';
import { bootCode } from './boot.ts';

export interface QueueStatus {
  connection: string;
  driver: string;
  /** Null where it could not be read; `problems` says why. */
  pending: number | null;
  queues: { name: string; pending: number }[];
  failed: number | null;
  latestFailures: { id: string; job: string; error: string }[];
  problems: string[];
  workers: { processId: string; command: string; processed: number; failed: number; lastJob?: string }[];
}

const STATUS = String.raw`
  $connection = config('queue.default');
  $config = config("queue.connections.$connection", []);
  $status = ['connection' => (string) $connection, 'driver' => $config['driver'] ?? 'none', 'pending' => null,
    'queues' => [], 'failed' => null, 'latestFailures' => [], 'problems' => []];
  try {
    $names = [$config['queue'] ?? 'default'];
    if ($status['driver'] === 'database') {
      $names = $app['db']->connection($config['connection'] ?? null)->table($config['table'])->distinct()->limit(50)->pluck('queue');
    }
    foreach ($names as $name) $status['queues'][] = ['name' => $name, 'pending' => (int) $app['queue']->size($name)];
    $status['pending'] = array_sum(array_column($status['queues'], 'pending'));
  } catch (Throwable $error) {
    $status['problems'][] = 'Pending jobs: ' . mb_substr($error->getMessage(), 0, 300);
  }
  try {
    if (str_starts_with(config('queue.failed.driver') ?? 'database', 'database')) {
      $table = $app['db']->connection(config('queue.failed.database'))->table(config('queue.failed.table'));
      [$status['failed'], $latest] = [$table->count(), $table->orderByDesc('id')->limit(5)->get()];
    } else {
      $all = $app['queue.failer']->all();
      [$status['failed'], $latest] = [count($all), array_slice($all, 0, 5)];
    }
    foreach ($latest as $job) $status['latestFailures'][] = [
      'id' => (string) ($job->uuid ?? $job->id),
      'job' => json_decode($job->payload)->displayName ?? 'unknown',
      'error' => mb_substr(str_replace(base_path() . DIRECTORY_SEPARATOR, $input['folder'], (string) strtok($job->exception, "\n")), 0, 300),
    ];
  } catch (Throwable $error) {
    $status['problems'][] = 'Failed jobs: ' . mb_substr($error->getMessage(), 0, 300);
  }
  $answer($status);`;

const stored = z.object({
  connection: z.string(),
  driver: z.string(),
  pending: z.number().nullable(),
  queues: z.array(z.object({ name: z.string(), pending: z.number() })),
  failed: z.number().nullable(),
  latestFailures: z.array(z.object({ id: z.string(), job: z.string(), error: z.string() })),
  problems: z.array(z.string()),
});

export async function queueStatus(app: App, pkg: Package, call: Call): Promise<QueueStatus> {
  const input = { folder: pkg.dir.relative === '.' ? '' : `${pkg.dir.relative}/` };
  const result = await runScript(app, pkg, { code: bootCode(pkg) + STATUS, input, timeoutMs: 30_000 }, call);
  const workers = workersOf(app, pkg).map(({ id, label, output }) => {
    const ended = output.lines().filter((line) => / (?:DONE|FAIL)$/.test(line.trimEnd()));
    const failed = ended.filter((line) => line.trimEnd().endsWith('FAIL')).length;
    const lastJob = /\d\d:\d\d:\d\d +(\S+)/.exec(ended.at(-1) ?? '')?.[1];
    const command = label.replace(/^.*?artisan | --no-(?:interaction|ansi)/g, '');
    return { processId: id, command, processed: ended.length - failed, failed, lastJob };
  });
  return { ...stored.parse(answerOf(pkg, result, 'read the queue')), workers };
}
