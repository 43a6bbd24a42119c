import { BoundedMap } from '../core/bounded-map.ts';
import { withoutVarying, type Attempt, type Blame } from '../errors/timeline/facts.ts';
import { Timeline } from '../errors/timeline/timeline.ts';
import { Frameworks } from '../project/framework.ts';
import type { RequestEvent, ConsoleEvent, ExceptionEvent, NoteEvent } from '../protocol/events.ts';
import { mockFor, type Mock } from '../protocol/mocks.ts';
import { Probes } from '../servers/probes/probes.ts';
import { wasTurnedDown } from '../servers/probes/story.ts';
import type { PageDriver } from './driver.ts';
import { isOwnBrowser } from './inspection/own-browser.ts';
import { storiesOf } from './server-side.ts';
import { loadsDocument, type Step, type StepOutcome } from './steps.ts';
import type { Tab } from './tab.ts';
import { pathOf } from './urls.ts';

/** An error, with times by our own clock. */
export interface Met {
  blame: Blame;
  time: number;
  /** Set if a timer or a request called back the code that threw it. */
  causedAt?: number;
  /** An exception or a missing script. In a load, it may leave the page without its handlers. */
  cripples?: boolean;
}

type Deed = Omit<Attempt, 'order'>;

const DEEDS_KEPT = 30;
const TYPING = new Set<Step['action']>(['fill', 'type', 'upload']);
/** These come and go within one login. */
const PASSING_COOKIE = /xsrf|csrf|flash|^_|hmr/i;
const LOGIN_PAGE = /log-?in|sign[-_]?in|\/auth\b|\/sso\b/i;

const loadOf = (url: string): string => `load ${withoutVarying(url.replace(/#(?!\/).*/s, ''))}`;

const isOfLogin = (cookie: string): boolean => cookie !== '' && !PASSING_COOKIE.test(cookie);

/** Undefined for one that never reached the network, which is where cookies are added: a service worker's, or a cache's. */
function cookiesOf({ requestHeaders, direct }: RequestEvent): string[] | undefined {
  if (!direct && !('host' in requestHeaders) && !(':authority' in requestHeaders)) return undefined;
  const names = (requestHeaders.cookie ?? '').split(/; */).map((pair) => pair.replace(/=.*/s, ''));
  return names.filter(isOfLogin);
}

/** Tells the timeline what a tab has tried, in which circumstances, and which errors each attempt met. */
export class TabAttempts {
  /** The tab whose login this one has a copy of. */
  standsFor?: string;
  mocks: Mock[] = [];
  /** When the page was loaded, and when it last took new code in any way. */
  readonly loaded = { document: 0, code: 0 };
  private readonly timeline: Timeline;
  private readonly typed = new Map<string, string>();
  private readonly passes = new BoundedMap<string, [Deed, RequestEvent]>(DEEDS_KEPT);
  /** What has crippled the page since it last took new code. */
  private crippling: { at: number; key: string }[] = [];
  private cookies: string[] = [];
  private areCookiesStale = false;
  /** What the step under way has brought about. */
  private seen: { write?: boolean; dialog?: boolean; doubt?: string } = {};
  private stepBeganAt = 0;
  private unrecorded: Deed[] = [];
  private recorded: Deed[] = [];

  constructor(private readonly tab: Tab) {
    this.timeline = tab.app.use(Timeline);
  }

  noteDocument(): void {
    this.loaded.document = this.loaded.code = Date.now();
    this.timeline.departed(this.name);
  }

  /**
   * For an event that has just arrived. A remote browser's clock is not ours, so only its differences count; that errs
   * towards now, and never makes an action's own error look older than the action.
   */
  timesOf(event: ConsoleEvent | ExceptionEvent | RequestEvent | NoteEvent): Omit<Met, 'blame'> {
    const isRequest = event.type === 'request';
    const time = Date.now() - Math.floor((isRequest && event.durationMs) || 0);
    const earliest = isRequest ? 0 : this.loaded.document;
    const cripples = isRequest ? event.resource === 'script' : event.type === 'exception';
    return {
      time: isRequest && cripples ? Date.now() : time,
      cripples,
      causedAt: event.causedAt && Math.max(earliest, time - (event.time - event.causedAt)),
    };
  }

  noteDialog(): void {
    this.seen.dialog = true;
  }

  /** The step under way did not get to run all of its code. */
  noteDoubt(doubt: string): void {
    this.seen.doubt = doubt;
  }

  noteRequest(event: RequestEvent, hasPassed: boolean): void {
    // An overlay posts an error's stack, which a repeat that passes has no cause to do.
    if (event.tooling) return;
    const { method, url, resource } = event;
    const { time, causedAt = time } = this.timesOf(event);
    if (
      resource === 'document' ||
      (resource === 'fetch' && url.startsWith(`${new URL(this.tab.url || url).origin}/`))
    ) {
      this.areCookiesStale = cookiesOf(event) === undefined;
      this.cookies = cookiesOf(event) ?? this.cookies;
    }
    if (method !== 'GET' && causedAt >= this.stepBeganAt) this.seen.write = true;
    const pass = hasPassed && this.ofRequest(event);
    if (pass && this.timeline.awaits(pass.subject)) this.passes.set(pass.subject, [pass, event]);
  }

  /** Asks the browser for the login where the requests have not shown it. */
  async learnLogin(driver: PageDriver): Promise<void> {
    if (!this.areCookiesStale || !this.tab.url || !isOwnBrowser(driver)) return;
    this.areCookiesStale = false;
    const cookies = await driver.context.cookies(this.tab.url).catch(() => []);
    this.cookies = cookies.map(({ name }) => name).filter(isOfLogin);
  }

  /** Gives the function to call once the step has settled. */
  begin(step: Step, driver: PageDriver, accepts: boolean): (outcome: StepOutcome, isFinished: boolean) => void {
    const startedAt = (this.stepBeganAt = Date.now());
    const [page, codeAt, documentAt] = [pathOf(this.tab.url), this.loaded.code, this.loaded.document];
    const input = this.input;
    this.seen = {};
    return ({ target }, isFinished) => {
      const { write, dialog, doubt = isFinished ? undefined : 'it had not finished' } = this.seen;
      const what = target?.label ?? step.selector ?? '';
      const deed = { ...this.deed(driver), startedAt, doubt };
      if (TYPING.has(step.action)) this.typed.set(what, step.value ?? '');
      if (!loadsDocument(step)) {
        const key = TYPING.has(step.action) ? '' : withoutVarying(step.value ?? '');
        const circumstances = {
          ...deed.circumstances,
          dialog: dialog ? [String(accepts)] : [],
          requests: write ? ['write'] : [],
        };
        const subject = `${[step.action, what, key].filter(Boolean).join(' ')} on ${page}`;
        this.unrecorded.push({
          ...deed,
          subject,
          circumstances,
          input: input + (step.value ?? ''),
          loaded: { page: codeAt },
        });
      }
      if (!loadsDocument(step) && this.loaded.document === documentAt) return;
      const from = loadsDocument(step) ? startedAt : this.loaded.document;
      this.unrecorded.push({ ...deed, subject: loadOf(this.tab.url), startedAt: from, input: '', isRepeatable: true });
    };
  }

  ofRequest(event: RequestEvent): Deed {
    const { method, url, time, status = 0, requestHeaders, responseHeaders } = event;
    const isSentAway = status >= 300 && status < 400 && LOGIN_PAGE.test(responseHeaders.location ?? '');
    const { inPage } = this.tab.app.use(Frameworks);
    const mock = URL.canParse(url) ? mockFor(this.mocks, method, new URL(url), inPage) : undefined;
    const action = inPage.actionHeaders.map(({ name, id }) => id.exec(requestHeaders[name] ?? '')?.[1]).find(Boolean);
    const login = [
      ...(cookiesOf(event) ?? this.cookies),
      ...('authorization' in requestHeaders ? ['authorization'] : []),
    ];
    return {
      subject: [method, withoutVarying(pathOf(url)), event.operation, action && `(action ${action})`]
        .filter(Boolean)
        .join(' '),
      owner: this.tab.owner,
      startedAt: time,
      time: Date.now(),
      errors: [],
      circumstances: { tab: [this.name], login, mocks: this.mocksAs(mock ? [mock] : []) },
      input:
        withoutVarying(url) +
        (event.direct ? withoutVarying(event.requestBody ?? '') : method === 'GET' ? '' : this.input),
      isRepeatable: true,
      loaded: { page: this.loaded.code },
      doubt: isSentAway ? 'it was sent to the login page' : undefined,
    };
  }

  /** Records the steps and passing requests since the last call, with these errors each under what set it off. */
  record(met: Met[], doubt: string | undefined): void {
    const steps = this.unrecorded.splice(0);
    const outside = new Map<Deed, Blame[]>();
    const ambient = { ...this.deed(), subject: loadOf(this.tab.url), startedAt: this.loaded.document, input: '' };
    for (const { blame, time, causedAt, cripples } of met) {
      const hasBegun = ({ startedAt }: Deed): boolean => startedAt <= (causedAt ?? time);
      const step = steps.findLast(hasBegun);
      if (cripples && (step ? step.isRepeatable : causedAt === undefined))
        this.crippling.push({ at: time, key: blame.key });
      if (step) step.errors = [...step.errors, blame];
      else if (blame.evidence === 'seen') {
        const earlier = causedAt === undefined ? undefined : this.recorded.findLast(hasBegun);
        const deed = earlier ?? ambient;
        const late = { ...blame, lateMs: earlier && time - earlier.startedAt };
        outside.set(deed, [...(outside.get(deed) ?? deed.errors), late]);
      }
    }
    for (const [deed, errors] of outside) this.timeline.record({ ...deed, errors, time: Date.now() });
    for (const [pass, event] of this.passes.values()) {
      // A form that is sent back gets a 302 or a 200, and has not reached the code that failed.
      const isSentBack = storiesOf(this.tab.app, event).some(wasTurnedDown);
      this.timeline.record(isSentBack ? { ...pass, doubt: 'the server turned it down' } : pass);
    }
    for (const step of steps) {
      const isBehind = ({ at, key }: { at: number; key: string }): boolean =>
        at >= (step.loaded?.page ?? 0) && at < step.startedAt && !step.errors.some((blame) => blame.key === key);
      const behind = this.crippling.filter(isBehind).map(({ key }) => ({ key, evidence: 'meanwhile' }) as const);
      const errors = step.isRepeatable ? step.errors : [...step.errors, ...behind];
      this.timeline.record({ ...step, errors, time: Date.now(), doubt: step.doubt ?? doubt });
    }
    this.crippling = this.crippling.filter(({ at }) => at >= this.loaded.code).slice(-DEEDS_KEPT);
    this.passes.clear();
    this.recorded = [...this.recorded, ...steps].slice(-DEEDS_KEPT);
    // Only now, since a form's request is told after the page that it leads to has come.
    if (steps.at(-1)?.isRepeatable) this.typed.clear();
  }

  private get name(): string {
    return this.standsFor ?? this.tab.name;
  }

  private get input(): string {
    return JSON.stringify([...this.typed].toSorted(([a], [b]) => a.localeCompare(b)));
  }

  /** With those of the servers, which may bear on any request. */
  private mocksAs(own: Mock[]): string[] {
    const all = [...own, ...this.tab.app.use(Probes).orders.mocks];
    return [all.length > 0 ? JSON.stringify(all) : ''];
  }

  private deed(driver?: PageDriver): Omit<Deed, 'subject' | 'startedAt'> {
    const screen = driver?.screen ? [JSON.stringify({ ...driver.screen, ...driver.surroundings })] : [];
    const mocks = this.mocksAs(this.mocks);
    return {
      owner: this.tab.owner,
      time: Date.now(),
      errors: [],
      circumstances: { tab: [this.name], login: this.cookies, screen, mocks },
      loaded: { page: this.loaded.code },
    };
  }
}
