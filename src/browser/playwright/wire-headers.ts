import { BoundedMap } from '../../core/bounded-map.ts';
import type { RequestEvent } from '../../protocol/events.ts';
import { URL_LIMIT } from '../../protocol/runtime.ts';
import type { Release } from './holds.ts';
import { refusalOf, type RefusedCookie } from './refused-cookies.ts';
import type { Session } from './session.ts';

export type Headers = Record<string, string>;

/** A request and its redirects share an id, so each list has one entry a hop. */
interface Hops {
  events: RequestEvent[];
  sent: Headers[];
  answers: { headers: Headers; status: number; refused: RefusedCookie[] }[];
  /** Set while the last hop has been answered and its headers are yet to come. */
  release?: Release;
}

const MAX_REQUESTS = 5000;
const LATE_WAIT_MS = 1000;

/**
 * Fills in the headers that crossed the wire, cookies among them. They come from another process than a request's other
 * events: before its start, in between, or after its end, when they go into the header objects already handed out.
 */
export class WireHeaders {
  private readonly requests = new BoundedMap<string, Hops>(MAX_REQUESTS);

  constructor(
    private readonly session: Session,
    private readonly pageUrl: () => string,
  ) {
    session.cdp.on('Network.requestWillBeSentExtraInfo', ({ requestId, headers }) => {
      this.update(requestId, ({ sent }) => sent.push(lowerCased(headers)));
    });
    session.cdp.on('Network.responseReceivedExtraInfo', ({ requestId, headers, statusCode, blockedCookies }) => {
      this.update(requestId, ({ answers }) =>
        answers.push({ headers: lowerCased(headers), status: statusCode, refused: blockedCookies }),
      );
    });
  }

  started(requestId: string, event: RequestEvent): void {
    this.update(requestId, ({ events }) => events.push(event));
  }

  /** This hop never crossed the wire, so any headers that come are its successor's. */
  answeredLocally(requestId: string, event: RequestEvent): void {
    const hops = this.requests.get(requestId);
    if (hops?.events.at(-1) === event) hops.events.pop();
  }

  /** The last hop was answered over the wire: settling waits for its headers. */
  expect(requestId: string): void {
    const hops = this.requests.get(requestId);
    if (!hops || hops.answers.length >= hops.events.length) return;
    hops.release = this.session.holds.add('reading headers', { limitMs: LATE_WAIT_MS, minor: true });
  }

  ended(requestId: string): void {
    if (!this.requests.get(requestId)?.release) this.requests.delete(requestId);
  }

  private update(requestId: string, change: (hops: Hops) => void): void {
    const hops = this.requests.get(requestId) ?? { events: [], sent: [], answers: [] };
    this.requests.set(requestId, hops);
    change(hops);
    hops.events.forEach((event, hop) => {
      const answer = hops.answers[hop];
      Object.assign(event.requestHeaders, hops.sent[hop]);
      Object.assign(event.responseHeaders, answer?.headers);
      // The page is never told the status of a reply that CORS blocks. A 304 reaches it as the cached 200.
      if (answer && answer.status !== 304) event.status ??= answer.status;
      for (const cookie of answer?.refused.splice(0) ?? []) {
        const refusal = refusalOf(cookie, event, this.pageUrl());
        if (refusal) this.session.emit(refusal);
      }
    });
    if (hops.release && hops.answers.length >= hops.events.length) {
      hops.release();
      this.requests.delete(requestId);
    }
  }
}

export function lowerCased(headers: Headers): Headers {
  return Object.fromEntries(
    Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value.slice(0, URL_LIMIT)]),
  );
}
