import { ToolError } from '../../core/errors.ts';
import { hasNoContent } from '../../protocol/content-type.ts';
import { assertWebUrl } from '../urls.ts';
import type { Release } from './holds.ts';
import { ignore, type Session } from './session.ts';
import { ifBusy, type Watchdog } from './watchdog.ts';

type Direction = 'back' | 'forward' | 'reload' | 'hard-reload';

/** The page has asked to navigate; normally the request follows at once, but the browser may also decline. */
const REQUEST_WAIT_MS = 500;
/** After this a document that is still being parsed is handed over as it is. */
const PARSE_WAIT_MS = 10_000;
const BLANK = 'about:blank';
const TRAVEL_LIMIT_MS = 30_000;
/**
 * The page being left may cancel a navigation by reloading, as Next's does when it compiles the new route. The request
 * has gone out by then and must not be sent again, so that page is kept from going anywhere.
 */
const HOLD_STILL = `{
  const hold = (event) => event.destination.sameDocument || event.preventDefault();
  const letGo = () => navigation.removeEventListener('navigate', hold);
  navigation.addEventListener('navigate', hold);
  for (const type of ['webdev:stay', 'pagehide']) addEventListener(type, letGo, { once: true });
}`;
const LET_GO = `dispatchEvent(new Event('webdev:stay'))`;

const FAILURES: [RegExp, string][] = [
  [/CONNECTION_REFUSED/, 'nothing is listening there. Start the dev server, or check the port'],
  [/NAME_NOT_RESOLVED|NAME_RESOLUTION/, 'the host name is unknown. Check its spelling'],
  [/EMPTY_RESPONSE|CONNECTION_(RESET|CLOSED)/, 'the server hung up without answering. Read its log'],
  [/TOO_MANY_REDIRECTS/, 'it redirects in a loop. Check the redirects and the login guard'],
  [/SSL_PROTOCOL/, 'the server does not speak HTTPS. Try http://'],
  [
    /INTERNET_DISCONNECTED/,
    'the network is off. If the tab is offline, load with offline: false and then use an offline step',
  ],
  [/UNSAFE_PORT/, 'browsers refuse that port. Serve on another'],
  [/INVALID_AUTH/, 'it asks for HTTP authentication. Put a valid user:password@ in the URL'],
  [/ABORTED/, 'it gave no page, or the page went elsewhere first. Take a snapshot to see where the tab is'],
];

/** Follows the main frame from document to document, and takes it to another. */
export class Navigation {
  url: string;
  private request: { id: string; label: string; url: string; release: Release } | undefined;
  private status: number | undefined;
  private parsing: Release | undefined;
  private asked: Release | undefined;
  private lastReloaded: string | undefined;
  /** How often the frame has arrived somewhere or failed to, and why it last failed. */
  private outcomes = 0;
  private documents = 0;
  private failure: { url: string; reason: string } | undefined;
  private onChange: (() => void) | undefined;

  constructor(
    private readonly session: Session,
    private readonly watchdog: Watchdog,
    url: string,
  ) {
    this.url = url;
    watchdog.isHeld = () => this.request !== undefined;
    const { cdp, holds, mainFrameId } = session;
    cdp.on('Page.frameRequestedNavigation', ({ frameId, disposition, url: target }) => {
      if (frameId !== mainFrameId || disposition !== 'currentTab') return;
      this.asked?.();
      this.asked = holds.add(`navigation to ${target}`, { limitMs: REQUEST_WAIT_MS });
    });
    cdp.on('Page.frameStartedNavigating', ({ frameId, navigationType, url: target }) => {
      if (frameId === mainFrameId && navigationType.startsWith('reload')) this.lastReloaded = target;
    });
    cdp.on('Network.requestWillBeSent', ({ type, frameId, requestId, request }) => {
      if (type !== 'Document' || frameId !== mainFrameId) return;
      const label = labelOf(request.method, request.url, this.url);
      const release = holds.add(label);
      this.endRequest();
      this.request = { id: requestId, label, url: request.url, release };
      this.status = this.failure = undefined;
    });
    cdp.on('Network.responseReceived', ({ requestId, response }) => {
      if (requestId === this.request?.id) this.status = response.status;
    });
    cdp.on('Network.loadingFailed', ({ requestId, errorText }) => {
      if (requestId !== this.request?.id) return;
      this.failure = { url: this.request.url, reason: errorText };
      // Any other failure is followed by the browser's error page.
      if (errorText.includes('ABORTED')) this.arrived();
    });
    cdp.on('Page.frameNavigated', ({ frame }) => {
      if (frame.id !== mainFrameId) return;
      this.parsed();
      this.moved(frame.unreachableUrl ?? frame.url + (frame.urlFragment ?? ''), true);
      this.parsing = holds.add('loading the document');
      this.arrived();
    });
    cdp.on('Page.navigatedWithinDocument', ({ frameId, url: target }) => {
      if (frameId !== mainFrameId) return;
      if (target !== this.url) this.moved(target, false);
      if (!this.request) this.arrived();
    });
    cdp.on('Page.domContentEventFired', () => this.parsed());
    cdp.on('Page.frameStoppedLoading', ({ frameId }) => frameId === mainFrameId && this.parsed());
  }

  /** The request that the next document is waiting on, if there is one. */
  get awaited(): string | undefined {
    return this.request?.label;
  }

  /** `onArrival` is called when a new document is there, before it has been parsed. */
  async navigate(url: string, timeoutMs: number, onArrival: () => void): Promise<{ status?: number }> {
    assertWebUrl(url);
    const { cdp } = this.session;
    const left = this.url;
    const { outcomes, documents } = this;
    let abortion: string | undefined;
    const start = async (): Promise<'done' | 'under way'> => {
      this.lastReloaded = undefined;
      const { errorText, isDownload, loaderId } = await cdp.send('Page.navigate', { url });
      if (!isDownload && errorText?.includes('ABORTED')) abortion = errorText;
      // The status of a reply that brought no page may be told after this.
      if (abortion) await this.until(() => this.outcomes > outcomes, REQUEST_WAIT_MS);
      return isDownload || abortion || loaderId === undefined ? 'done' : 'under way';
    };
    try {
      const outcome = await this.go(url, timeoutMs, start, HOLD_STILL, onArrival);
      // A reload that comes too late to cancel it takes the tab back to the old page instead.
      if (this.lastReloaded === left && left !== new URL(url).href) abortion ??= 'net::ERR_ABORTED';
      if (abortion && !hasNoContent(this.status)) throw failed(url, abortion);
      return outcome;
    } finally {
      if (this.documents === documents) cdp.send('Runtime.evaluate', { expression: LET_GO }).catch(ignore);
    }
  }

  async leave(): Promise<void> {
    const url = BLANK;
    if (this.url === url && !this.request) return;
    const start = (): Promise<'under way'> => this.session.cdp.send('Page.navigate', { url }).then(() => 'under way');
    await this.go(url, TRAVEL_LIMIT_MS, start, HOLD_STILL);
  }

  travel(direction: Direction): Promise<{ status?: number }> {
    const { cdp } = this.session;
    return this.go(this.url, TRAVEL_LIMIT_MS, async () => {
      if (direction === 'reload' || direction === 'hard-reload') {
        await cdp.send('Page.reload', { ignoreCache: direction === 'hard-reload' });
        return 'under way';
      }
      const { entries, currentIndex } = await cdp.send('Page.getNavigationHistory');
      const entry = entries[currentIndex + (direction === 'back' ? -1 : 1)];
      if (!entry || entry.url === 'about:blank')
        throw new ToolError(`There is no page to go ${direction} to. Navigate to a URL.`);
      await cdp.send('Page.navigateToHistoryEntry', { entryId: entry.id });
      return 'under way';
    });
  }

  private async go(
    url: string,
    limitMs: number,
    start: () => Promise<'done' | 'under way'>,
    firstInPage = '0',
    onArrival?: () => void,
  ): Promise<{ status?: number }> {
    const { cdp } = this.session;
    // A page that spins cannot be left, and cannot be examined once the navigation has begun.
    if (this.request) await this.stop();
    await this.watchdog.guard(() => cdp.send('Runtime.evaluate', { expression: firstInPage }).catch(ignore), {
      leaves: true,
    });
    await this.watchdog.guard(() => this.watchdog.probe.prepareForLoad(url), { leaves: true });
    await this.watchdog.guard(() => this.watchdog.sampler.prepareForLoad(url), { leaves: true });
    const outcomes = this.outcomes;
    const started = performance.now();
    this.status = this.failure = undefined;
    const late = (): string => {
      cdp.send('Page.stopLoading').catch(ignore);
      return `${url} did not answer within ${limitMs / 1000} s. Read the server's log, or try again.`;
    };
    // Leaving for the empty page is how a cancelled call tidies up.
    const signal = url === BLANK ? undefined : this.session.signal;
    const underWay = await this.watchdog
      .guard(
        async () => {
          if ((await start()) === 'done') return false;
          await this.until(() => this.outcomes > outcomes, limitMs + REQUEST_WAIT_MS);
          return true;
        },
        { limitMs, late, signal },
      )
      .catch(async (error: unknown) => {
        if (signal?.aborted) await this.stop();
        throw error;
      });
    const outcome = this.outcome(underWay);
    if (this.parsing) onArrival?.();
    const parseMs = Math.min(PARSE_WAIT_MS, limitMs - (performance.now() - started));
    await this.watchdog
      .guard(() => this.until(() => !this.parsing, parseMs), { yieldsAfterMs: 0, signal })
      .catch(ifBusy);
    return outcome;
  }

  private async stop(): Promise<void> {
    await this.watchdog.guard(() => this.session.cdp.send('Page.stopLoading').catch(ignore), { leaves: true });
  }

  /** An error status with an empty body also counts as a failure to the browser, but it is an answer. */
  private outcome(underWay: boolean): { status?: number } {
    const failure = this.failure;
    if (underWay && failure && !hasNoContent(this.status) && !failure.reason.includes('HTTP_RESPONSE_CODE'))
      throw failed(failure.url, failure.reason);
    return { status: this.status };
  }

  private until(reached: () => boolean, limitMs: number): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, limitMs).unref();
      this.onChange = () => {
        if (!reached()) return;
        clearTimeout(timer);
        resolve();
      };
      this.onChange();
    });
  }

  private moved(url: string, newDocument: boolean): void {
    this.url = url;
    if (newDocument) this.documents += 1;
    this.session.emit({ type: 'navigation', time: Date.now(), url, newDocument });
  }

  private arrived(): void {
    this.endRequest();
    this.outcomes += 1;
    this.onChange?.();
  }

  private endRequest(): void {
    this.asked?.();
    this.request?.release();
    this.request = undefined;
  }

  private parsed(): void {
    this.parsing?.();
    this.parsing = undefined;
    this.onChange?.();
  }
}

/** `GET /api/report`; the origin is kept only where it is not the page's. */
export function labelOf(method: string, url: string, pageUrl: string): string {
  const origin = /^https?:\/\/[^/]+/.exec(pageUrl)?.[0];
  return `${method} ${origin && url.startsWith(`${origin}/`) ? url.slice(origin.length) : url}`;
}

function failed(url: string, reason: string): ToolError {
  const advice = FAILURES.find(([pattern]) => pattern.test(reason))?.[1] ?? 'check the address and the server';
  return new ToolError(`Could not open ${url} (${reason}): ${advice}.`);
}
