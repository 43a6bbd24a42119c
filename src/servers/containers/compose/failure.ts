import type { App } from '../../../core/app.ts';
import type { Call } from '../../../core/call.ts';
import type { Finished } from '../../../core/runner/runner.ts';
import { clip, indent, lines } from '../../../core/text.ts';
import { stateText, type Container } from '../container.ts';
import { ContainerLogs } from '../logs.ts';

const LOG_LINES = 15;

function hasFailed({ status, exitCode, health }: Container): boolean {
  return status === 'restarting' || Boolean(exitCode) || (health !== undefined && health !== 'healthy');
}

function logText(log: string[]): string {
  return indent(lines(log.map((line) => clip(line, 300))) || '(no output)');
}

/** A service's state, with the end of its log. */
export async function serviceReport(app: App, container: Container, verdict: string, call?: Call): Promise<string> {
  return lines(
    `${container.service} ${verdict} (${stateText(container)}). Its log:`,
    logText(await app.use(ContainerLogs).read(container, LOG_LINES, call)),
    container.health && container.healthOutput && `  health check: ${clip(container.healthOutput, 300)}`,
  );
}

/** What went wrong in `compose up`, if anything. `own` are the containers of the services that it was to start. */
export async function failureOf(
  app: App,
  { ok, job }: Finished,
  own: Container[],
  call?: Call,
): Promise<string | undefined> {
  const failed = own.filter(hasFailed);
  if (failed.length > 0) return lines(await Promise.all(failed.map((one) => serviceReport(app, one, 'failed', call))));
  if (ok || (endedWithService({ job }) && own.every(({ status }) => status !== 'created'))) return undefined;
  const said = job.output.lines().filter((line) => line.trim() && !/^ (?:Container|Network|Volume) /.test(line));
  return lines(`${job.label} ${job.state} (${job.id}):`, logText(said.slice(-LOG_LINES)));
}

/** Compose stops waiting, and fails, when a service has done its work and exited 0. */
export function endedWithService({ job }: Pick<Finished, 'job'>): boolean {
  return /exited \(0\)/.test(job.output.tail(1));
}
