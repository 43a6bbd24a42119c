import type { App } from '../core/app.ts';
import { placeText, type Diagnostic } from '../core/diagnostic.ts';
import { clip } from '../core/text.ts';
import { Messages } from '../errors/messages.ts';
import { isSameCause, withPlaceOf } from '../errors/timeline/causes.ts';
import { diagnosticOf } from '../errors/timeline/log-observer.ts';
import type { Problem, Sighting } from '../errors/timeline/problem.ts';
import { Timeline } from '../errors/timeline/timeline.ts';
import type { RequestEvent } from '../protocol/events.ts';
import { DevServers } from '../servers/dev-servers.ts';
import { errorInBody, gistOf } from './bodies.ts';

export interface Failure {
  event: RequestEvent;
  url: string;
  problem: Problem;
}

export interface FailedRequest {
  /** For `browser_network`. */
  id: string;
  method: string;
  url: string;
  resource: RequestEvent['resource'];
  status?: number;
  failure?: string;
  sentFrom?: string;
  requestBody?: string;
  responseBody?: string;
  count: number;
  /** What a server logged while the request ran, which is a match by time; without `service`, what its reply held. */
  serverError?: Diagnostic & { service?: string };
  /** Failing that, the last lines that a server printed meanwhile. */
  serverOutput?: { service: string; lines: string[] };
}

/** The page's clock and ours are read at slightly different moments. */
const CLOCK_SLACK_MS = 20;
const LOG_LAG_MS = 400;
const OUTPUT_LINES = 3;

function endOf({ event, problem }: Failure): number {
  return event.durationMs === undefined ? problem.last.time : event.time + event.durationMs;
}

function isDuring(failure: Failure, time: number): boolean {
  return time >= failure.event.time - CLOCK_SLACK_MS && time <= endOf(failure) + LOG_LAG_MS;
}

/** Pairs each failure with one logged error. A server logs as it answers, so the nearest in time go together first. */
function pairByTime(app: App, failures: Failure[], sightings: Sighting[]): Map<Failure, Problem> {
  const candidates = failures.flatMap((failure) =>
    sightings
      .filter(({ time }) => isDuring(failure, time))
      .map((sighting) => {
        // A crash explains more than the proxy's complaint about it, and a 5xx needs explaining more than a 4xx.
        const { file, message } = sighting.problem.diagnostic;
        const penalty =
          (app.use(Messages).match('advisory', message) ? 1500 : file ? 0 : 1000) +
          ((failure.event.status ?? 500) >= 500 ? 0 : 2000);
        return { failure, sighting, gap: Math.abs(sighting.time - endOf(failure)) + penalty };
      }),
  );
  const pairs = new Map<Failure, Problem>();
  const used = new Set<Sighting>();
  for (const { failure, sighting } of candidates.toSorted((a, b) => a.gap - b.gap)) {
    if (pairs.has(failure) || used.has(sighting)) continue;
    pairs.set(failure, sighting.problem);
    used.add(sighting);
  }
  return pairs;
}

async function problemInReply(app: App, { event, problem }: Failure): Promise<Problem | undefined> {
  const error = errorInBody(app, event);
  const diagnostic = error && (await diagnosticOf(app, error, app.workspace.root));
  return diagnostic?.file ? app.use(Timeline).report(diagnostic, { owner: problem.owner }) : undefined;
}

function outputDuring(app: App, failure: Failure): FailedRequest['serverOutput'] {
  const printed = app
    .use(DevServers)
    .live()
    .map(({ plan, job }) => {
      const during = job.output.lines({ when: ({ time }) => isDuring(failure, time) }).filter((line) => line.trim());
      return { service: plan.name, lines: during.slice(-OUTPUT_LINES).map((line) => clip(line.trim(), 200)) };
    });
  return printed.findLast(({ lines }) => lines.length > 0);
}

/** Gives each failed request the server's side of the story, and counts repeats. */
export async function explainFailures(app: App, failures: Failure[], sightings: Sighting[]): Promise<FailedRequest[]> {
  const pairs = pairByTime(
    app,
    failures.filter(({ event }) => event.status !== 404),
    sightings,
  );
  const byProblem = new Map<Problem, FailedRequest>();
  for (const failure of failures) {
    const { event, url, problem } = failure;
    const repeated = byProblem.get(problem);
    if (repeated) {
      repeated.count += 1;
      continue;
    }
    const cause = pairs.get(failure) ?? (await problemInReply(app, failure));
    const brokenBuild =
      event.status === 500
        ? app
            .use(Timeline)
            .open()
            .find(({ diagnostic }) => diagnostic.source === 'build')
        : undefined;
    problem.explanation = cause ?? brokenBuild;
    for (const facts of app.use(Messages).facts)
      if (cause && !cause.diagnostic.file && facts.placeByRequest)
        cause.diagnostic = await facts.placeByRequest(app, cause.diagnostic, event);
    if (cause) app.use(Timeline).addTriggers(cause, problem.triggers);
    const { id, method, resource, status, failure: reason } = event;
    byProblem.set(problem, {
      id,
      method,
      url,
      resource,
      status,
      failure: reason,
      sentFrom: placeText({ ...problem.diagnostic, column: undefined }) || undefined,
      requestBody: gistOf(app, event.requestBody),
      responseBody: gistOf(app, event.responseBody),
      count: 1,
      serverError: cause && { ...cause.diagnostic, service: cause.service },
      serverOutput: !problem.explanation && (status ?? 0) >= 500 ? outputDuring(app, failure) : undefined,
    });
  }
  return [...byProblem.values()];
}

/** Whether this is the app's HTTP client saying that the request failed. */
function isRejectionOf({ url, status }: FailedRequest, { message }: Diagnostic): boolean {
  return message.includes(`"${url}": ${status}`) || message.endsWith(`Request failed with status code ${status}`);
}

/** Leaves out the errors that only repeat why a request failed, and keeps any place that they add. */
export function withoutEchoes<Seen extends Diagnostic>(
  failedRequests: FailedRequest[],
  seen: Seen[],
): { failedRequests: FailedRequest[]; errors: Seen[] } {
  const errors = seen.filter((error) => {
    const repeated = failedRequests.find(({ serverError }) => serverError && isSameCause(serverError, error));
    if (repeated?.serverError) repeated.serverError = withPlaceOf(repeated.serverError, error);
    const rejected = failedRequests.find((request) => request.serverError && isRejectionOf(request, error));
    if (rejected) rejected.sentFrom ??= placeText({ ...error, column: undefined }) || undefined;
    return !repeated && !rejected;
  });
  return { failedRequests, errors };
}
