import { z } from 'zod';
import { diagnosticText } from '../../core/diagnostic.ts';
import { lines } from '../../core/text.ts';
import { artisanConsequence, artisanInvocation, runArtisan } from '../../frameworks/laravel/artisan.ts';
import { artisanLoss } from '../../frameworks/laravel/data-loss.ts';
import { laravel } from '../../frameworks/laravel/index.ts';
import { queueStatus, type QueueStatus } from '../../frameworks/laravel/queue.ts';
import { unguardedConsequence } from '../../frameworks/laravel/read-only.ts';
import { evaluate } from '../../frameworks/laravel/tinker.ts';
import { frameworkApp } from '../../frameworks/php/framework-app.ts';
import { flag, milliseconds, packageName, word, words } from '../../toolkit/arguments.ts';
import { defineTool } from '../../toolkit/tool.ts';
import { bothConsequences, consoleText } from './php-replies.ts';

export const artisan = defineTool({
  name: 'artisan',
  effect: 'destructive',
  listed: { framework: laravel.name },
  description: 'Run artisan: make:*, migrate*, db:*, route:list, *:clear, queue:*. Workers run in the background.',
  keywords: 'laravel php migration seed database rollback cache reverb websocket command',
  input: { command: word, args: words.optional(), package: packageName },
  unlistedInput: ['package'],
  async confirm({ command, args, package: name }, app, call) {
    const pkg = await frameworkApp(app, laravel, name);
    const invocation = artisanInvocation(app, pkg, command, args);
    return bothConsequences(artisanConsequence(invocation), await artisanLoss(app, pkg, invocation, call));
  },
  async run({ command, args, package: name }, app, call) {
    const pkg = await frameworkApp(app, laravel, name);
    return runArtisan(app, pkg, artisanInvocation(app, pkg, command, args), call);
  },
  text: consoleText,
  failed: ({ ok }) => !ok,
});

export const tinkerEval = defineTool({
  name: 'laravel_tinker_eval',
  effect: 'destructive',
  description:
    'Evaluate PHP in the booted Laravel app and show the last value. A write, mail, job or outgoing call needs confirm.',
  keywords: 'repl eloquent query model inspect data rows console',
  input: {
    code: z.string().min(1).max(100_000),
    confirm: flag,
    timeoutMs: milliseconds.default(60_000),
    package: packageName,
  },
  confirm: ({ code }) => unguardedConsequence(code),
  async run({ code, confirm, timeoutMs, package: name }, app, call) {
    return evaluate(app, await frameworkApp(app, laravel, name), { code, commit: confirm === true, timeoutMs }, call);
  },
  text: ({ value, output, error, rolledBack }) =>
    lines(
      error && diagnosticText(error),
      output,
      value !== undefined && `= ${value}`,
      !error && !output && value === undefined && 'Ran, with no output.',
      rolledBack ? !error && '(Ran read-only.)' : '(Confirmed: changes are kept.)',
    ),
  failed: ({ ok }) => !ok,
});

function queueText({
  connection,
  driver,
  pending,
  queues,
  failed,
  latestFailures,
  problems,
  workers,
}: QueueStatus): string {
  const byQueue = queues.filter((queue) => queue.pending > 0).map((queue) => `${queue.name} ${queue.pending}`);
  const counts = `${pending ?? 'unknown'} pending${byQueue.length > 0 ? ` (${byQueue.join(', ')})` : ''}, ${failed ?? 'unknown'} failed`;
  return lines(
    `connection ${connection}${driver === connection ? '' : ` (${driver})`}: ${counts}`,
    problems,
    latestFailures.map(({ id, job, error }) => `failed ${job} (${id}): ${error}`),
    workers.map(
      (worker) =>
        `worker ${worker.processId} running (${worker.command}): ${worker.processed} processed, ${worker.failed} failed${worker.lastJob ? `, last ${worker.lastJob}` : ''}`,
    ),
    driver === 'sync'
      ? 'Jobs run at once, without a worker.'
      : workers.length === 0 && 'No worker of ours is running. Start one: artisan {command: "queue:work"}',
  );
}

export const laravelQueueStatus = defineTool({
  name: 'laravel_queue_status',
  effect: 'read',
  description: "Laravel's queue connection, its pending and failed jobs, and the workers this server started.",
  keywords: 'background job backlog',
  input: { package: packageName },
  run: async ({ package: name }, app, call) => queueStatus(app, await frameworkApp(app, laravel, name), call),
  text: queueText,
});
