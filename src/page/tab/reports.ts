import type { PageEvent } from '../../protocol/events.ts';
import { REPORTS_PATH, type PageReport, type PageToProxy, type ProxyToPage } from '../../protocol/reports.ts';
import { nextTask } from '../dom/timing.ts';
import { loadTiming } from '../load-timing.ts';
import { epochTime, startTimer } from '../natives.ts';
import { Link } from './link.ts';

const MAX_UNSENT = 200;
const HELD = 'Another agent holds the tab that shows this page. Open the proxy in a tab of your own.';

/** Tells the proxy of a page's errors and timings, and runs the code that it sends. */
export class Reports {
  /** The agent that holds the tab. */
  holder: () => string | undefined = () => undefined;
  readonly #link: Link<ProxyToPage, PageToProxy>;
  readonly #unsent: PageReport[] = [];

  constructor(pageId: string) {
    const introduce = (): void => this.#link.send({ type: 'here', pageId, url: location.href });
    this.#link = new Link(location.origin, REPORTS_PATH, {
      opened: () => {
        introduce();
        for (const report of this.#unsent.splice(0)) this.#link.send(report);
      },
      receive: (message) => void this.#run(message),
    });
    addEventListener('focus', introduce);
    this.#watchTimings();
  }

  add(events: PageEvent[], driven: boolean): void {
    for (const event of events) {
      if (event.type !== 'exception' && !(event.type === 'console' && event.level === 'error')) continue;
      const { time, stack, count } = event;
      const [kind, message] =
        event.type === 'console' ? (['console', event.text] as const) : [event.kind, event.message];
      this.#send({ type: 'error', time, url: location.href, kind, message, stack, count, driven });
    }
  }

  #send(report: PageReport): void {
    if (this.#link.isOpen) this.#link.send(report);
    else if (this.#unsent.length < MAX_UNSENT) this.#unsent.push(report);
  }

  async #run({ id, request, agentId }: ProxyToPage): Promise<void> {
    await nextTask();
    const refusal = { error: { message: HELD, expected: true, busy: false }, lastRef: 0 };
    const reply = (this.holder() ?? agentId) === agentId ? await window.__webdev?.run(request) : refusal;
    if (reply) this.#link.send({ type: 'reply', id, reply });
  }

  #watchTimings(): void {
    let largestPaint: number | undefined;
    const round = (ms: number | undefined): number | undefined => (ms ? Math.round(ms) : undefined);
    const send = (): void => {
      const load = loadTiming();
      if (!load?.loadEventEnd) return;
      this.#send({
        type: 'timing',
        time: epochTime(),
        url: location.href,
        title: document.title,
        ttfbMs: round(load.responseStart),
        domContentLoadedMs: round(load.domContentLoadedEventEnd),
        loadMs: round(load.loadEventEnd),
        firstContentfulPaintMs: round(performance.getEntriesByName('first-contentful-paint')[0]?.startTime),
        largestContentfulPaintMs: round(largestPaint),
      });
    };
    addEventListener('load', () => startTimer(send));
    const type = ['largest-contentful-paint', 'paint'].find((each) =>
      PerformanceObserver.supportedEntryTypes.includes(each),
    );
    new PerformanceObserver((list) => {
      if (type !== 'paint') largestPaint = list.getEntries().at(-1)?.startTime;
      send();
    }).observe({ type, buffered: true });
  }
}
