import type { App } from '../../core/app.ts';
import { BoundedMap } from '../../core/bounded-map.ts';
import { clip } from '../../core/text.ts';
import { isBuild } from '../../errors/timeline/facts.ts';
import { Timeline } from '../../errors/timeline/timeline.ts';
import type { Problem } from '../../errors/timeline/verdict.ts';
import type { RequestEvent } from '../../protocol/events.ts';
import { explainFailures, isLogged, type Failure } from '../failed-requests.ts';
import { HUNG_UP } from './outage.ts';
import { isFailure, type HttpEntry } from './traffic-log.ts';

interface Outcome {
  entry: HttpEntry;
  /** Outlives the entry's place in the log. */
  messages: HttpEntry['messages'];
  /** How often it has failed since the timeline was last told. */
  untold: number;
  /** When the same request was last sent and succeeded. */
  passedAt?: number;
}

const MOST_KEPT = 100;
/** While the app is down, all that fails is one problem, which its first answer ends. */
const OUTAGE = 'outage';

function isOutage({ status, failure }: HttpEntry): boolean {
  return status === 502 && failure !== undefined && failure !== HUNG_UP;
}

/**
 * A proxy's failed requests, for the timeline. They wait until `get_errors` asks: a tab that is being driven reports
 * its own, with the line that sent each, and those must not show twice.
 */
export class FailedRequests {
  private readonly outcomes = new BoundedMap<string, Outcome>(MOST_KEPT);

  constructor(
    private readonly app: App,
    private readonly proxyId: string,
  ) {}

  note(entry: HttpEntry): void {
    const hasFailed = isFailure(entry);
    if (!hasFailed && (this.outcomes.size === 0 || entry.status === undefined)) return;
    const key = isOutage(entry) ? OUTAGE : `${entry.method} ${entry.url}`;
    const outage = this.outcomes.get(OUTAGE);
    if (outage && entry.failure === undefined) outage.passedAt = entry.time;
    const earlier = this.outcomes.get(key);
    if (hasFailed) this.outcomes.set(key, { entry, messages: entry.messages, untold: (earlier?.untold ?? 0) + 1 });
    else if (earlier) earlier.passedAt = entry.time;
  }

  async report(): Promise<void> {
    const timeline = this.app.use(Timeline);
    await timeline.catchUp('log');
    const failures: Failure[] = [];
    for (const [key, outcome] of [...this.outcomes].filter(([, { untold }]) => untold > 0)) {
      const failure = await this.tell(key, outcome);
      if (failure) failures.push(failure);
    }
    await explainFailures(this.app, failures, timeline.sightingsAfter(0).filter(isLogged));
    for (const [key, outcome] of this.outcomes) {
      if (outcome.passedAt !== undefined) timeline.record(this.attemptOf(key, outcome.passedAt + 1));
      outcome.passedAt = undefined;
    }
  }

  /** Without the proxy, nothing could show that they have been fixed. */
  forget(): void {
    this.app.use(Timeline).forget((problem) => problem.diagnostic.source === 'network' && this.isOurs(problem));
  }

  private isOurs({ subjects, owner }: Problem): boolean {
    return !owner && subjects.every((subject) => subject.endsWith(` through ${this.proxyId}`));
  }

  /** Whose login a request had is not known here, nor what a POST carried. */
  private attemptOf(key: string, startedAt: number): Failure['attempt'] {
    const about =
      key === OUTAGE ? { isCheck: true } : { input: key.startsWith('GET ') ? '' : undefined, isRepeatable: true };
    return { subject: `${key} through ${this.proxyId}`, startedAt, time: Date.now(), errors: [], ...about };
  }

  private async tell(key: string, outcome: Outcome): Promise<Failure | undefined> {
    const timeline = this.app.use(Timeline);
    const { entry, messages, untold: count } = outcome;
    const { id, method, time, durationMs = 0, status, failure } = entry;
    outcome.untold = 0;
    const url = clip(entry.url, 120);
    const destination = String(messages?.request.headers['sec-fetch-dest']);
    const isKnown = timeline.problems().some((problem) => {
      // A module that the dev server could not compile: the build error says it better.
      if (isBuild(problem)) return status === 500 && /^(?:script|style)$/.test(destination);
      return (
        !this.isOurs(problem) && problem.last.time >= time && problem.diagnostic.message.startsWith(`${method} ${url} `)
      );
    });
    if (isKnown) return undefined;
    const message =
      key === OUTAGE
        ? `${this.proxyId} gets no reply from the app: ${failure}`
        : `${method} ${url} ${status}${failure ? ` (${failure})` : ''}`;
    const diagnostic = { source: 'network', severity: 'error', message } as const;
    const sighting = timeline.report(diagnostic, { time: time + durationMs, count, isMinor: true });
    const responseBody = await messages?.response?.text();
    const about = { id: String(id), method, url, time, durationMs, status, responseBody };
    const event: RequestEvent = {
      type: 'request',
      resource: 'other',
      requestHeaders: {},
      responseHeaders: { 'server-timing': String(messages?.response?.headers['server-timing'] ?? '') },
      ...about,
    };
    return { event, url, sighting, attempt: this.attemptOf(key, time) };
  }
}
