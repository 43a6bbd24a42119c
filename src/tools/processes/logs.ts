import { z } from 'zod';
import type { App } from '../../core/app.ts';
import { after, currentCursor } from '../../core/cursor.ts';
import { diagnosticText } from '../../core/diagnostic.ts';
import { grep } from '../../core/grep.ts';
import type { Job } from '../../core/runner/job.ts';
import type { StreamName } from '../../core/runner/output-log.ts';
import { counted, lines } from '../../core/text.ts';
import { within } from '../../core/waiting.ts';
import { Timeline } from '../../errors/timeline/timeline.ts';
import { DevServers } from '../../servers/dev-servers.ts';
import { AttachedLogs } from '../../servers/log-files.ts';
import { count, flag, since, word } from '../../toolkit/arguments.ts';
import type { Resource } from '../../toolkit/resource.ts';
import { defineTool } from '../../toolkit/tool.ts';
import { HEADER_ROOM, jobFacts, jobLine, lastLines, type JobFacts } from './job-text.ts';

export interface ProcessList {
  processes: (JobFacts & { url?: string })[];
}

export interface ProcessLog extends JobFacts {
  output: string;
  /** Lines that matched and are not shown. */
  earlierLines: number;
  /** Characters that the log no longer holds. */
  dropped: number;
  cursor: string;
}

export function listProcesses(app: App): ProcessList {
  const urlOf = (job: Job): string | undefined =>
    job.ending ? undefined : app.use(DevServers).serviceOf(job)?.ready?.url;
  return { processes: app.runner.jobs().map((job) => ({ ...jobFacts(job), url: urlOf(job) })) };
}

export function readLog(
  app: App,
  job: Job,
  filter: { tail: number; grep?: string; stream?: StreamName; since?: string },
): ProcessLog {
  // Masked before the search, or a pattern could spell out a secret one character at a time.
  const all = job.output.lines({ stream: filter.stream, when: after(filter.since) }).filter((line) => line.trim());
  const masked = all.length > 0 ? app.redactor.masker().text(all.join('\n')).split('\n') : [];
  const matching = grep(masked, filter.grep, String);
  const { text, shown } = lastLines(matching, filter.tail, app.settings.maxOutputChars - HEADER_ROOM);
  return {
    ...jobFacts(job),
    output: text,
    earlierLines: matching.length - shown,
    dropped: job.output.dropped,
    cursor: currentCursor(),
  };
}

export function processText(data: ProcessList | ProcessLog): string {
  if ('processes' in data) {
    return (
      lines(data.processes.map((each) => jobLine(each) + (each.url ? `, ${each.url}` : ''))) || 'No process has run.'
    );
  }
  return lines(
    `${jobLine(data)}; cursor ${data.cursor}`,
    data.dropped > 0 && `[the oldest ${counted(data.dropped, 'character')} were dropped]`,
    data.earlierLines > 0 && `[${counted(data.earlierLines, 'earlier line')}: raise tail, or use grep]`,
    data.output || '(no matching output)',
  );
}

export const getProcessLogs = defineTool({
  name: 'get_process_logs',
  effect: 'read',
  listed: true,
  description: "A process's output. No processId: list processes.",
  keywords: 'server log stdout stderr terminal printed',
  input: {
    processId: word.optional(),
    tail: count(50, 100_000).describe('Lines'),
    grep: word.optional(),
    stream: z.enum(['stdout', 'stderr', 'both']).optional(),
    since,
    wait: flag.describe('Wait for it to end'),
  },
  unlistedInput: ['stream'],
  // Waiting for a call that turned into a job gives that call's own reply.
  relay: ({ processId = '', wait }, dispatcher, context) =>
    wait || dispatcher.slowCall(processId)?.isFinished ? dispatcher.rejoin(processId, context) : undefined,
  async run({ processId, wait, stream, ...filter }, app) {
    if (processId === undefined) return listProcesses(app);
    const job = app.runner.job(processId);
    // Short of the call budget, so that waiting for a job does not itself become one.
    if (wait) await within(app.settings.callBudgetMs * 0.9, job.ended);
    await app.use(Timeline).catchUp('log');
    return readLog(app, job, { ...filter, stream: stream === 'both' ? undefined : stream });
  },
  text: processText,
});

export const attachLog = defineTool({
  name: 'attach_log',
  effect: 'read',
  description:
    'Follow the log file of a server that the user runs, so that its errors show in get_errors and in actions.',
  keywords: 'tail watch external already running terminal',
  input: { path: word.describe('In the workspace or --log-dir, or a *.log in the temporary folder') },
  async run({ path }, app) {
    const { job, earlier } = await app.use(AttachedLogs).attach(path);
    return { processId: job.id, earlierErrors: earlier };
  },
  text: ({ processId, earlierErrors }, { path }) =>
    lines(
      `Following ${path} as ${processId}; new errors show in get_errors.`,
      earlierErrors.length > 0 && 'Already in the log, of unknown age:',
      earlierErrors.map(diagnosticText),
    ),
});

export const logsResource: Resource = {
  name: 'logs',
  uri: 'workspace://logs/{processId}',
  description: "A process's output, as far as it is kept.",
  mimeType: 'text/plain',
  tool: 'get_process_logs',
  list: (app) => app.runner.jobs().map((job) => job.id),
  read: (app, id) => app.runner.job(id).output.lines().join('\n'),
  watch: (app, changed) => app.runner.onOutput((job) => changed(job.id)),
};
