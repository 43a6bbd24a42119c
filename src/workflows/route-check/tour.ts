import { unlessGone } from '../../browser/action.ts';
import type { Effects, SeenError } from '../../browser/effects.ts';
import type { Tab } from '../../browser/tab.ts';
import { resolveUrl, shortUrl } from '../../browser/urls.ts';
import type { Call } from '../../core/call.ts';
import { ToolError } from '../../core/errors.ts';
import { standingBuildErrors } from '../../errors/timeline/current-errors.ts';
import { Timeline } from '../../errors/timeline/timeline.ts';
import { hasNoContent } from '../../protocol/content-type.ts';
import { awaitLog, leave, linger } from './aftermath.ts';
import type { CompileErrors } from './compile-errors.ts';
import { culpritOf } from './culprit.ts';
import type { PageLink } from './evidence/link.ts';
import type { Itinerary, Skipped, Stop } from './itinerary.ts';
import { factsOf, overflowsOf } from './page-facts.ts';
import { RequestGuard } from './request-guard.ts';
import { buildErrorsOf, charge, errorsIn, plainError, type RouteError, type VisitedRoute } from './visit.ts';

const LONGEST_SWEEP_MS = 15 * 60_000;
const UNANSWERED_IN_A_ROW = 3;

const comparable = (url: string): string => url.replace(/\?[^#]*|#(?!\/.).*/g, '').replace(/\/$/, '');

/** Opens the stops of an itinerary in one tab, and judges each page. */
export class Tour {
  readonly routes: VisitedRoute[] = [];
  readonly skipped: Skipped[] = [];
  /** The latest first. */
  private readonly opened: string[] = [];
  private unanswered = 0;
  private guard?: RequestGuard;

  constructor(
    private readonly tab: Tab,
    private readonly base: string,
    private readonly widths: number[],
    private readonly compileErrors: CompileErrors,
    private readonly call: Call,
  ) {}

  /** One page at a time, so that what a server logs meanwhile belongs to that page. */
  async run(itinerary: Itinerary): Promise<void> {
    const deadline = Date.now() + LONGEST_SWEEP_MS;
    let position = 0;
    if (!itinerary.isAskedFor) {
      this.guard = new RequestGuard((url) => {
        const path = this.pathOf(url);
        return path === undefined ? undefined : itinerary.mayFollow(path);
      });
    }
    for await (const stop of this.inOrder(itinerary)) {
      const isDown = this.unanswered >= UNANSWERED_IN_A_ROW;
      if (isDown || Date.now() > deadline) {
        this.skipped.push({ path: stop.path, reason: isDown ? 'the server stopped answering' : 'out of time' });
        continue;
      }
      this.call.progress(`${++position} of ${itinerary.length}: ${stop.path}`);
      const startedAt = Date.now();
      itinerary.addLinks(await this.visit(stop), stop.path);
      if (this.opened[0] === stop.path) await this.depart(startedAt);
    }
  }

  /** Pages that may not compile come last, since they can take the others down. */
  private async *inOrder(itinerary: Itinerary): AsyncGenerator<Stop> {
    const doubtful: Stop[] = [];
    for (;;) {
      const fresh = itinerary.next();
      const stop = fresh ?? doubtful.shift();
      if (!stop) return;
      if (fresh && (await this.compileErrors.isInDoubt(stop.path))) doubtful.push(stop);
      else yield stop;
    }
  }

  /** Gives the page's links. */
  private async visit(stop: Stop): Promise<(PageLink & { path: string })[]> {
    const { tab, call } = this;
    const { own } = await this.compileErrors.sort(stop.path, standingBuildErrors(tab.app));
    if (own.length > 0) {
      this.routes.push({ ...stop, ok: false, errors: own });
      return [];
    }
    const url = resolveUrl(stop.path, this.base);
    const startedAt = Date.now();
    await tab.withDriver(call, async (driver) => this.guard?.admit(driver, url));
    const answer = await tab.act([{ action: 'navigate', value: url }], call, { outline: 0 });
    await this.chargeLogged(answer.late);
    this.opened.unshift(stop.path);
    const result = await this.withoutOthers(answer);
    if (result.failure && this.wasCutShort(stop, startedAt)) return [];
    const status = result.steps[0]?.status ?? result.page?.status;
    this.unanswered = result.failure ? this.unanswered + 1 : 0;
    if (result.failure) {
      if (/nothing is listening/.test(result.failure) && this.routes.length === 0) throw new ToolError(result.failure);
      this.routes.push({ ...stop, ok: false, errors: [plainError('network', result.failure)] });
      return [];
    }
    const isDownload = !result.page?.status && result.notices.some((text) => text.includes('download'));
    if (isDownload || status === 401 || status === 403) {
      this.skipped.push({ path: stop.path, reason: isDownload ? 'a download' : `${status}, needs a login` });
      return [];
    }

    if (hasNoContent(status)) {
      this.add({ ...stop, status }, errorsIn(result, status), result.dropped);
      return [];
    }

    const buildErrors = buildErrorsOf(tab, result);
    const { foreign } = await this.compileErrors.sort(stop.path, buildErrors);
    if (foreign.length > 0 && foreign.length === buildErrors.length) {
      this.skipped.push({
        path: stop.path,
        reason: `${this.compileErrors.server} serves no page until ${foreign[0]?.file} compiles`,
      });
      return [];
    }
    if (result.pending.length === 0 && (status ?? 0) < 400 && this.pathOf(tab.url) !== undefined) {
      await unlessGone(tab.withDriver(call, linger));
      await awaitLog(tab, startedAt, call.signal);
    }
    const facts = await tab
      .look(call, async (driver) => ({ ...(await factsOf(driver)), overflows: await overflowsOf(driver, this.widths) }))
      .catch((error: unknown) => {
        // The page has moved on or died. What it caused until then still counts.
        if (error instanceof ToolError) return undefined;
        throw error;
      });
    const later = await this.withoutOthers(facts?.late ?? (await tab.takeEffects()));
    const hasLeft = this.pathOf(tab.url) === undefined;
    const seen = hasLeft ? [] : [...errorsIn(result, status), ...errorsIn(later)];
    const overflows = hasLeft ? [] : (facts?.overflows ?? []).map((text) => plainError('layout', text));
    const errors =
      buildErrors.length > 0 ? buildErrors.filter((error) => !foreign.includes(error)) : [...seen, ...overflows];
    const isMeantAs404 = /\/(?:404|not-?found)(?:\.html)?$/.test(stop.path);
    const notFound = !hasLeft && !isMeantAs404 && (status === 404 || facts?.saysNotFound === true);
    if (errors.length === 0 && !hasLeft && (status ?? 0) >= 400 && (status !== 404 || notFound))
      errors.push(plainError('network', notFound ? 'not found' : `HTTP ${status}`));
    else if (errors.length === 0 && notFound) errors.push(plainError('browser', 'shows a not-found page'));

    const links = (facts?.links ?? []).flatMap((link) => {
      const path = this.pathOf(link.url);
      return path === undefined ? [] : [{ ...link, path }];
    });
    if (errors.length > 0 && (status ?? 0) < 400 && this.wasCutShort(stop, startedAt)) return links;
    for (const { method, url: target } of this.guard?.stopped ?? []) {
      const path = `${method === 'GET' ? '' : `${method} `}${shortUrl(target, this.base)}`;
      if (!this.skipped.some((known) => known.path === path))
        this.skipped.push({ path, reason: 'a page asked for it, and it may change data', inDoubt: true });
    }

    const route = {
      ...stop,
      status,
      ...(notFound && { notFound }),
      ...(comparable(tab.url) !== comparable(url) && { redirectedTo: this.pathOf(tab.url) ?? comparable(tab.url) }),
      ...(facts?.isBlank && errors.length + result.pending.length === 0 && { blank: true }),
      ...(result.pending.length > 0 && { pending: result.pending }),
    };
    this.add(route, errors, errors.length > 0 ? result.dropped + later.dropped : 0);
    return links;
  }

  private add(visited: Omit<VisitedRoute, 'ok' | 'errors'>, errors: RouteError[], dropped: number): void {
    const route = { ...visited, ok: true, errors: [] };
    charge(route, errors, dropped);
    this.routes.push(route);
  }

  /** Ends the page, and hears its server out, so that nothing of this route is left to fall on the next. */
  private async depart(startedAt: number): Promise<void> {
    const { tab, call } = this;
    if (tab.isOpen) await unlessGone(tab.withDriver(call, leave));
    await awaitLog(tab, startedAt, call.signal);
    await this.chargeLogged(await tab.takeEffects());
  }

  /** What a server logged between two pages. The page's own errors by then only come of our leaving it. */
  private async chargeLogged(effects: Effects): Promise<void> {
    const logged = (await this.withoutOthers(effects)).errors.filter(({ service }) => service);
    const route = this.routes.find(({ path }) => path === this.opened[0]);
    if (route) charge(route, logged);
  }

  /** Hands a server's errors that are in the code of an earlier route, and not of the latest, over to that route. */
  private async withoutOthers<Seen extends Effects>(effects: Seen): Promise<Seen> {
    const isLogged = ({ service, file }: SeenError): boolean => Boolean(service && file);
    const sources =
      effects.errors.some(isLogged) && this.opened.length > 1 && (await this.compileErrors.routeSources());
    if (!sources) return effects;
    const errors = effects.errors.filter((error) => {
      const culprit = isLogged(error) ? culpritOf(sources, error, this.opened) : undefined;
      if (culprit === undefined || culprit === this.opened[0]) return true;
      const route = this.routes.find(({ path }) => path === culprit);
      if (route) charge(route, [error]);
      return false;
    });
    return { ...effects, errors };
  }

  /** A page whose request we stopped may have failed for that alone, so its errors prove nothing. */
  private wasCutShort({ path }: Stop, startedAt: number): boolean {
    const [first] = this.guard?.stopped ?? [];
    if (!first) return false;
    const target = shortUrl(first.url, this.base, 60);
    const step = first.isDocument && first.method === 'GET' ? `leads to ${target}` : `sends ${first.method} ${target}`;
    this.skipped.push({ path, reason: `${step}, which may change data`, inDoubt: true });
    this.tab.app
      .use(Timeline)
      .forget(
        ({ first: seen, diagnostic }) => seen.time >= startedAt && /^(?:browser|network)$/.test(diagnostic.source),
      );
    return true;
  }

  /** Undefined outside the app. A hash counts only where it is a route. */
  private pathOf(url: string): string | undefined {
    const root = this.base.replace(/\/$/, '');
    const rest = url.startsWith(root) ? url.slice(root.length).replace(/#(?!\/.).*/s, '') || '/' : '';
    return rest.startsWith('/') ? rest : undefined;
  }
}
