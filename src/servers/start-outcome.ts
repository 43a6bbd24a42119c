import type { App } from '../core/app.ts';
import { diagnosticText } from '../core/diagnostic.ts';
import { ToolError } from '../core/errors.ts';
import { clip, indent, lines } from '../core/text.ts';
import { Messages, PREPARE_HINT } from '../errors/messages.ts';
import { lacksInstall } from '../project/unprepared.ts';
import { silence } from './pulse.ts';
import type { NotReady } from './readiness.ts';
import type { Service } from './service.ts';

export interface StartedService {
  name: string;
  processId: string;
  url: string;
  otherUrls: string[];
  /** `attached`: the user had it running. `running`: we had. */
  origin: 'started' | 'running' | 'attached';
  /** Its answer to a first request. */
  status: number;
  /** Set if it runs, and does not answer: what to tell of that. */
  silence?: string;
}

const OUTPUT_LINES = 25;

export async function summary(service: Service, wasRunning: boolean): Promise<StartedService> {
  const { plan, job, ready, attached } = service;
  const { url = '', status = 0, otherUrls = [] } = ready ?? {};
  const origin = attached ? 'attached' : wasRunning ? 'running' : 'started';
  const silent = origin === 'started' ? undefined : await service.pulse?.silentUrl();
  return {
    name: plan.name,
    processId: job.id,
    url,
    otherUrls,
    origin,
    status,
    silence: silent && silence(service, silent).message,
  };
}

export async function startError(app: App, service: Service, { failure, takenPort }: NotReady): Promise<ToolError> {
  const { plan, job } = service;
  const located = (await service.loggedErrors()).filter(({ file }) => file).slice(0, 2);
  const output = job.output.lines().filter((line) => line.trim() && !/^\s+at .*(?:node:|node_modules)/.test(line));
  const lacksModules =
    plan.pkg.has('package.json') &&
    /not found|not recognized|Cannot find (?:package|module '[^./])/.test(output.join());
  const isUnprepared =
    lacksModules || lacksInstall(plan.pkg) || !!app.use(Messages).match('unprepared', output.join('\n'));
  return new ToolError(
    lines(
      `${plan.name} (${job.label}) ${takenPort ? `cannot start: another process has port ${takenPort}. Stop that one, or change the port` : failure}.`,
      located.map(diagnosticText),
      `Output of ${job.id}:`,
      indent(
        output
          .slice(-OUTPUT_LINES)
          .map((line) => clip(line, 300))
          .join('\n') || '(none)',
      ),
      isUnprepared && !located.some(({ note }) => note === PREPARE_HINT) && PREPARE_HINT,
    ),
  );
}
