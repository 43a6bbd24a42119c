import type { App } from '../core/app.ts';
import { placeText, type Diagnostic } from '../core/diagnostic.ts';
import { grouped } from '../core/grouped.ts';
import { isLocalHost } from '../core/local-hosts.ts';
import { unescaped } from '../core/markup.ts';
import { clip } from '../core/text.ts';
import { Messages } from '../errors/messages.ts';
import { isSameCause, isSameMessage, withPlaceOf } from '../errors/timeline/causes.ts';
import { isBuild, type Sighting, type Attempt, type Blame } from '../errors/timeline/facts.ts';
import { diagnosticOf } from '../errors/timeline/log-observer.ts';
import { Timeline } from '../errors/timeline/timeline.ts';
import type { Problem } from '../errors/timeline/verdict.ts';
import type { RequestEvent } from '../protocol/events.ts';
import { DevServers } from '../servers/dev-servers.ts';
import { Probes } from '../servers/probes/probes.ts';
import { eventsOf, handlerOf, placeIn } from '../servers/probes/story.ts';
import type { Met } from './attempts.ts';
import { errorInBody, gistOf } from './bodies.ts';
import { storiesOf } from './server-side.ts';

export interface Failure {
  event: RequestEvent;
  url: string;
  sighting: Sighting;
  attempt: Omit<Attempt, 'order'>;
  /** For a tab's request: when it was sent, and set off. */
  times?: Omit<Met, 'blame'>;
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
  /** The error behind it. `joinedBy`: its id, which a probe gave it; what its reply held; or only the time of a log entry. */
  serverError?: Diagnostic & { service?: string; joinedBy: 'id' | 'reply' | 'time' };
  /** Where nothing was thrown: the line that gave the status, and the handler, as far as a probe saw them. */
  answeredAt?: string;
  handledAt?: string;
  /** Failing that, the last lines that a server printed meanwhile. */
  serverOutput?: { service: string; lines: string[] };
}

/** The page's clock and ours are read at slightly different moments. */
const CLOCK_SLACK_MS = 20;
const LOG_LAG_MS = { output: 400, file: 5000 };
const OUTPUT_LINES = 3;

function endOf({ event, sighting }: Failure): number {
  return event.durationMs === undefined ? sighting.time : event.time + event.durationMs;
}

/** Of a server that the user runs we have only a file, which it writes when it gets round to it. */
export function logKindOf(app: App, failure: Failure): 'file' | 'output' {
  return isCrash(failure) && app.use(DevServers).serviceAt(failure.event.url)?.isOutputUnseen ? 'file' : 'output';
}

function isDuring(app: App, failure: Failure, time: number): boolean {
  return time >= failure.event.time - CLOCK_SLACK_MS && time <= endOf(failure) + LOG_LAG_MS[logKindOf(app, failure)];
}

/** What a server's log tells of a running app, as opposed to its build or its past. */
export function isLogged(sighting: Sighting): boolean {
  return !!sighting.service && !sighting.historic && !isBuild(sighting) && sighting.diagnostic.source !== 'browser';
}

/** Whether a service can have had a part in answering. A front end may pass a request on, and a back end is the end. */
function mayServe(app: App, service: string | undefined, url: string): boolean {
  const servers = app.use(DevServers);
  const { plan } = servers.serviceAt(url) ?? {};
  if (plan?.name === service || !servers.live().some((one) => one.plan.name === service)) return true;
  if (plan) return plan.stacks[0]?.target !== 'backend';
  return !URL.canParse(url) || isLocalHost(new URL(url).hostname) || new URL(url).hostname.endsWith('.test');
}

/** Pairs each crash with one logged error. A server logs as it answers, so the nearest in time go together first. */
function pairByTime(app: App, failures: Failure[], sightings: Sighting[]): Map<Failure, Sighting> {
  // A probe would have seen what a request that it answered in good order had thrown.
  const hasSpoken = (failure: Failure, service: string | undefined): boolean =>
    !isCrash(failure) && storiesOf(app, failure.event).some((story) => story.service === service);
  const candidates = failures.flatMap((failure) =>
    sightings
      .filter(({ time, service }) => isDuring(app, failure, time) && mayServe(app, service, failure.event.url))
      .filter(({ request, service }) => !request && !hasSpoken(failure, service))
      .map((sighting) => {
        // A crash explains more than the proxy's complaint about it, and a 5xx needs explaining more than a 4xx.
        const { file, message } = sighting.diagnostic;
        const penalty =
          (app.use(Messages).match('advisory', message) ? 1500 : file ? 0 : 1000) + (isCrash(failure) ? 0 : 2000);
        return { failure, sighting, gap: Math.abs(sighting.time - endOf(failure)) + penalty };
      }),
  );
  const pairs = new Map<Failure, Sighting>();
  const used = new Set<Sighting>();
  for (const { failure, sighting } of candidates.toSorted((a, b) => a.gap - b.gap)) {
    if (pairs.has(failure) || used.has(sighting)) continue;
    pairs.set(failure, sighting);
    used.add(sighting);
  }
  return pairs;
}

function isCrash({ event: { status } }: Failure): boolean {
  return status === undefined || status >= 500;
}

function outputDuring(app: App, failure: Failure): FailedRequest['serverOutput'] {
  const printed = app
    .use(DevServers)
    .live()
    .filter(({ plan }) => mayServe(app, plan.name, failure.event.url))
    .map(({ plan, job }) => {
      const during = job.output
        .lines({ when: ({ time }) => isDuring(app, failure, time) })
        .filter((line) => line.trim());
      return { service: plan.name, lines: during.slice(-OUTPUT_LINES).map((line) => clip(line.trim(), 200)) };
    });
  return printed.findLast(({ lines }) => lines.length > 0);
}

/** A broken build explains a 500 of its own server that tells of it, or that no handler can have answered. */
function brokenBuildOf(app: App, { status, url, resource, responseBody = '' }: RequestEvent): Problem | undefined {
  const plan = status === 500 ? app.use(DevServers).serviceAt(url)?.plan : undefined;
  const failsAll = resource === 'document' || plan?.stacks.some(({ dev }) => dev?.sharesCompileErrors);
  return app
    .use(Timeline)
    .open()
    .filter((problem) => plan && isBuild(problem) && problem.service === plan.name)
    .find(
      ({ diagnostic: { file, message } }) => failsAll || responseBody.includes(file?.replace(/.*\//, '') ?? message),
    );
}

interface Cause {
  sighting: Sighting;
  evidence: Blame['evidence'];
  isById?: boolean;
}

/** The exception in a request's own story. Where one server called another, the last to be called threw first. */
async function thrownIn(app: App, { event }: Failure, logged: Sighting[]): Promise<Cause | undefined> {
  for (const story of storiesOf(app, event).toReversed()) {
    const thrown = eventsOf(story, 'exception').at(-1);
    if (!thrown) continue;
    const diagnostic = await app.use(Probes).diagnose(story, thrown);
    const request = { id: story.id, label: `${story.method} ${story.url}` };
    const { service } = story;
    const isTwin = (one: Sighting): boolean =>
      !one.request && one.service === service && isSameMessage(one.diagnostic, diagnostic);
    const sighting =
      app
        .use(Timeline)
        .sightingsAfter(0)
        .findLast((one) => one.request?.id === story.id) ??
      (diagnostic.file ? undefined : logged.find(isTwin)) ??
      // Without a line of the user's, it may be the compiler's error, which the build tells better.
      (!diagnostic.file && brokenBuildOf(app, event)
        ? undefined
        : app.use(Timeline).report(diagnostic, { service, request }));
    if (sighting) app.use(Timeline).told.add(sighting);
    return sighting && { sighting, evidence: 'seen', isById: true };
  }
  return undefined;
}

/** The error behind a failed request that no probe saw, and the evidence. What its reply holds beats a match by time. */
async function causeOf(
  app: App,
  failure: Failure,
  logged: Sighting | undefined,
  witnesses: Witnesses,
): Promise<Cause | undefined> {
  const { event, attempt } = failure;
  const error = errorInBody(app, event);
  const held = error && (await diagnosticOf(app, error, app.workspace.root));
  const inLog =
    held && [...(logged ? [logged] : []), ...witnesses.logged].find(({ diagnostic }) => isSameCause(diagnostic, held));
  if (inLog) return { sighting: inLog, evidence: 'seen' };
  if (logged) {
    const isTold = witnesses.inPage.some((seen) => isSameCause(seen.sighting.diagnostic, logged.diagnostic));
    const sentence = logged.diagnostic.message.replace(/^[\w\\]+: /, '');
    const { responseBody: body = '' } = event;
    // An HTML page escapes the message, and a JSON reply does so in its own way.
    const isSure =
      isTold ||
      [body, unescaped(body)].some((text) => text.includes(sentence)) ||
      body.includes(JSON.stringify(sentence).slice(1, -1));
    if (isSure || !held?.file)
      return { sighting: logged, evidence: isSure ? 'seen' : isCrash(failure) ? 'logged' : 'meanwhile' };
  }
  return held?.file
    ? { sighting: app.use(Timeline).report(held, { owner: attempt.owner }), evidence: 'seen' }
    : undefined;
}

interface Witnesses {
  logged: Sighting[];
  inPage: { sighting: Sighting }[];
}

export interface Explained extends Pick<Failure, 'times'> {
  /** Its own error first. */
  errors: Blame[];
  request: FailedRequest;
  /** When the last of its errors was seen. */
  endedAt: number;
}

async function answerOf(app: App, event: RequestEvent): Promise<Pick<FailedRequest, 'answeredAt' | 'handledAt'>> {
  // A front end's server may only have passed the answer on.
  for (const story of storiesOf(app, event).filter(({ status }) => status === event.status)) {
    const places = [await placeIn(app, story, story.answeredAt ?? []), await handlerOf(app, story)];
    const [answeredAt, handledAt] = places.map((place) => placeText({ ...place, column: undefined }) || undefined);
    if (answeredAt ?? handledAt) return { answeredAt, handledAt };
  }
  return {};
}

async function explain(app: App, failure: Failure, cause: Cause | undefined): Promise<Explained> {
  const { event, url, sighting } = failure;
  let diagnostic = cause?.sighting.diagnostic;
  for (const facts of app.use(Messages).facts)
    if (diagnostic && !diagnostic.file)
      diagnostic = (await facts.placeByRequest?.(app, diagnostic, event)) ?? diagnostic;
  const explanation = cause?.evidence === 'meanwhile' ? undefined : (cause?.sighting ?? brokenBuildOf(app, event));
  const errors: Blame[] = [{ key: sighting.key, evidence: 'seen', cause: explanation?.key }];
  if (cause) errors.push({ key: cause.sighting.key, evidence: cause.evidence, placed: diagnostic });
  const { id, method, resource, status, failure: reason } = event;
  const joinedBy = cause?.isById ? 'id' : cause?.evidence === 'seen' ? 'reply' : 'time';
  const request: FailedRequest = {
    id,
    method,
    url,
    resource,
    status,
    failure: reason,
    sentFrom: placeText({ ...sighting.diagnostic, column: undefined }) || undefined,
    requestBody: gistOf(app, event.requestBody),
    responseBody: gistOf(app, event.responseBody),
    count: 1,
    serverError: diagnostic && { ...diagnostic, service: cause?.sighting.service, joinedBy },
    ...(explanation ? {} : await answerOf(app, event)),
    serverOutput: !explanation && (status ?? 0) >= 500 ? outputDuring(app, failure) : undefined,
  };
  return { times: failure.times, errors, request, endedAt: Math.max(sighting.time, cause?.sighting.time ?? 0) };
}

/** Gives each failed request the server's side of the story, and records it as an attempt. */
export async function explainFailures(
  app: App,
  failures: Failure[],
  logged: Sighting[],
  inPage: Witnesses['inPage'] = [],
): Promise<Explained[]> {
  const causes = new Map<Failure, Cause | undefined>();
  for (const failure of failures) causes.set(failure, await thrownIn(app, failure, logged));
  const claimed = new Set([...causes.values()].map((cause) => cause?.sighting));
  const pairs = pairByTime(
    app,
    failures.filter((failure) => failure.event.status !== 404 && !causes.get(failure)),
    logged.filter((sighting) => !claimed.has(sighting)),
  );
  const explained: Explained[] = [];
  for (const failure of failures) {
    const cause = causes.get(failure) ?? (await causeOf(app, failure, pairs.get(failure), { logged, inPage }));
    const one = await explain(app, failure, cause);
    app.use(Timeline).record({ ...failure.attempt, errors: one.errors, time: one.endedAt });
    explained.push(one);
  }
  return explained;
}

/** Each request once, with how often it failed in the same way. */
export function countedRequests(explained: Explained[]): FailedRequest[] {
  return grouped(explained, ({ errors, request }) =>
    [errors[0]?.key, request.serverError?.joinedBy === 'id' && errors[1]?.key].join(),
  ).map(([, all]) => ({
    ...all[0].request,
    count: all.length,
  }));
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
