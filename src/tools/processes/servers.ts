import { z } from 'zod';
import type { App } from '../../core/app.ts';
import type { Call } from '../../core/call.ts';
import { ToolError } from '../../core/errors.ts';
import { lines } from '../../core/text.ts';
import { Timeline } from '../../errors/timeline/timeline.ts';
import { DevServers } from '../../servers/dev-servers.ts';
import type { StartedService } from '../../servers/start-outcome.ts';
import { flag, milliseconds, port, projectScope, word } from '../../toolkit/arguments.ts';
import { defineTool } from '../../toolkit/tool.ts';
import { problemText } from '../diagnose/problem-text.ts';
import { jobFacts, jobLine, type JobFacts } from './job-text.ts';
import { listProcesses, processText, readLog } from './logs.ts';

interface Stopped {
  stopped: (JobFacts & { outcome: 'stopped' | 'already ended' | 'detached' })[];
}

const ORIGINS: Record<StartedService['origin'], string> = {
  started: 'ready',
  running: 'already running',
  attached: 'run by the user (attached; its output is not seen without attach_log)',
};

function serviceLine({ name, url, otherUrls, processId, origin, status, silence }: StartedService): string {
  if (silence) return silence;
  const errors = status >= 500 && origin !== 'running' ? `, with errors: / answers ${status}` : '';
  return `${name} ${ORIGINS[origin]} at ${[url, ...otherUrls].join(' and ')} (${processId})${errors}`;
}

export const startDevServer = defineTool({
  name: 'start_dev_server',
  effect: 'execute',
  listed: true,
  description: "Start the project's dev servers (or one script) and wait until they answer. Gives the URL.",
  keywords: 'run launch serve boot app site locally',
  input: { script: word.optional(), port: port.optional(), timeoutMs: milliseconds.optional(), ...projectScope },
  unlistedInput: ['timeoutMs'],
  async run(request, app, call) {
    const { services, skipped, notes } = await app.use(DevServers).start(request, call);
    const timeline = app.use(Timeline);
    await timeline.catchUp('log');
    const fresh = services.filter(({ origin }) => origin === 'started').map(({ name }) => name);
    const logged = timeline
      .open()
      .filter(({ service = '', last }) => fresh.includes(service) && last.time >= call.startedAt);
    const errors = logged.slice(0, 3).map(({ diagnostic, service }) => ({ ...diagnostic, service }));
    return { url: services[0]?.url ?? '', processId: services[0]?.processId, services, skipped, errors, notes };
  },
  text: ({ url, services, skipped, errors, notes }, { port: wanted }) =>
    lines(
      services.map(serviceLine),
      wanted !== undefined &&
        !url.includes(`:${wanted}`) &&
        `Not on port ${wanted}: that was taken, or the server keeps its own.`,
      skipped.map(
        (name) => `${name} not started: call_tool prepare_project first. Pages that need its assets will fail.`,
      ),
      errors.map(problemText),
      notes,
    ),
});

async function stop(app: App, call: Call, processId: string | undefined, force = false): Promise<Stopped> {
  const servers = app.use(DevServers);
  const jobs =
    processId === undefined ? servers.runningFor(call.caller).map(({ job }) => job) : [app.runner.job(processId)];
  const stopped = jobs.map(async (job) => {
    const outcome = job.ending ? 'already ended' : servers.serviceOf(job)?.attached ? 'detached' : 'stopped';
    await job.stop({ force });
    return { ...jobFacts(job), outcome } as const;
  });
  return { stopped: await Promise.all(stopped) };
}

function stoppedText({ stopped }: Stopped): string {
  const line = (job: Stopped['stopped'][number]): string => {
    if (job.outcome === 'detached') return `${job.processId}: detached from ${job.command}, which is left running`;
    return job.outcome === 'stopped' ? `stopped ${job.processId} ${job.command}` : `${jobLine(job)}, before this call`;
  };
  return lines(stopped.map(line)) || 'No dev server is running. To stop another process, give its processId.';
}

export const stopProcess = defineTool({
  name: 'stop_process',
  effect: 'execute',
  listed: true,
  description: 'Stop a process and its children. No processId: the dev servers.',
  keywords: 'kill end terminate shut down',
  input: { processId: word.optional(), force: flag },
  aliases: { stop_dev_server: {} },
  run: ({ processId, force }, app, call) => stop(app, call, processId, force),
  text: stoppedText,
});

async function restart(app: App, call: Call, processId: string): Promise<JobFacts & { url?: string }> {
  const job = app.runner.job(processId);
  const service = await app.use(DevServers).restart(job, call);
  if (service) return { ...jobFacts(app.runner.job(service.processId)), url: service.url };
  if (!job.restart) throw new ToolError(`${processId} was no background process. Repeat the call that started it.`);
  await job.stop();
  return jobFacts(await job.restart());
}

export const proc = defineTool({
  name: 'proc',
  effect: 'execute',
  description: 'List processes, or show the status or output of one, stop it or restart it.',
  keywords: 'restart dev server background job running',
  input: { action: z.enum(['list', 'status', 'output', 'stop', 'restart']), processId: word.optional() },
  async run({ action, processId }, app, call) {
    if (action === 'list') return listProcesses(app);
    if (processId === undefined)
      throw new ToolError(`proc ${action} needs a processId. proc {action: "list"} shows them.`);
    if (action === 'stop') return stop(app, call, processId);
    if (action === 'output') return readLog(app, app.runner.job(processId), { tail: 50 });
    const facts = action === 'restart' ? await restart(app, call, processId) : jobFacts(app.runner.job(processId));
    return { ...facts, processes: [facts] };
  },
  text: (data) => ('stopped' in data ? stoppedText(data) : processText(data)),
});
