import type { App } from '../../core/app.ts';
import type { Call } from '../../core/call.ts';
import type { Diagnostic } from '../../core/diagnostic.ts';
import { ToolError } from '../../core/errors.ts';
import type { Tab } from '../browser/tab.ts';
import { Tabs } from '../browser/tabs.ts';
import { resolveUrl } from '../browser/urls.ts';
import { DevServers } from '../processes/dev-servers.ts';
import { Routes, type RouteMap } from '../routes/routes.ts';
import { Itinerary, type Skipped, type Stop } from './itinerary.ts';
import { copyLogin } from './login.ts';
import { factsOf, overflowsOf } from './page-facts.ts';
import { buildErrorsOf, errorsIn, plainError, type VisitedRoute } from './visit.ts';

export interface SweepRequest {
  paths?: string[];
  /** The app's address. By default the dev server's. */
  url?: string;
  widths?: number[];
  /** The tab whose login is used. By default the caller's own. */
  tab?: string;
}

export interface SweepResult {
  /** Something was visited, nothing visited is broken, and the code compiles. */
  ok: boolean;
  url: string;
  routes: VisitedRoute[];
  skipped: Skipped[];
  /** Those that no visited page ran into. */
  buildErrors: Diagnostic[];
  /** Why routes may be missing. */
  unread: string[];
  /** The tab whose cookies and storage the sweep had a copy of. */
  loginFrom?: string;
}

const LONGEST_SWEEP_MS = 15 * 60_000;
const UNANSWERED_IN_A_ROW = 3;

const comparable = (url: string): string => url.replace(/\?[^#]*|#(?!\/.).*/g, '').replace(/\/$/, '');

class Sweep {
  readonly routes: VisitedRoute[] = [];
  readonly skipped: Skipped[] = [];
  buildErrors: Diagnostic[] = [];

  constructor(
    private readonly tab: Tab,
    private readonly base: string,
    private readonly widths: number[],
    private readonly call: Call,
  ) {}

  /** One page at a time, so that what a server logs meanwhile belongs to that page. */
  async run(itinerary: Itinerary): Promise<void> {
    const deadline = Date.now() + LONGEST_SWEEP_MS;
    let position = 0;
    for (const stop of itinerary) {
      const latest = this.routes.slice(-UNANSWERED_IN_A_ROW);
      const isDown = latest.filter(({ status, ok }) => !status && !ok).length === UNANSWERED_IN_A_ROW;
      if (isDown || Date.now() > deadline) {
        this.skipped.push({ path: stop.path, reason: isDown ? 'the server stopped answering' : 'out of time' });
        continue;
      }
      this.call.progress(`${++position} of ${itinerary.length}: ${stop.path}`);
      itinerary.addLinks(await this.visit(stop), stop.path);
    }
  }

  /** Gives the page's links. */
  private async visit(stop: Stop): Promise<string[]> {
    const { tab, call } = this;
    const url = resolveUrl(stop.path, this.base);
    const result = await tab.act([{ action: 'navigate', value: url }], call, { outline: 0 });
    const status = result.steps[0]?.status ?? result.page?.status;
    this.buildErrors = result.buildErrors;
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

    const buildErrors = buildErrorsOf(tab, result);
    const facts = await tab
      .look(call, async (driver) => ({ ...(await factsOf(driver)), overflows: await overflowsOf(driver, this.widths) }))
      .catch((error: unknown) => {
        // The page has moved on or died. What it caused until then still counts.
        if (error instanceof ToolError) return undefined;
        throw error;
      });
    const hasLeft = this.pathOf(tab.url) === undefined;
    const seen = hasLeft ? [] : [...errorsIn(result, status), ...(facts ? errorsIn(facts.late) : [])];
    const overflows = hasLeft ? [] : (facts?.overflows ?? []).map((text) => plainError('layout', text));
    const errors = buildErrors.length > 0 ? buildErrors : [...seen, ...overflows];
    const isMeantAs404 = /\/(?:404|not-?found)(?:\.html)?$/.test(stop.path);
    const notFound = !hasLeft && !isMeantAs404 && (status === 404 || facts?.saysNotFound === true);
    if (errors.length === 0 && !hasLeft && (status ?? 0) >= 400 && (status !== 404 || notFound))
      errors.push(plainError('network', notFound ? 'not found' : `HTTP ${status}`));
    else if (errors.length === 0 && notFound) errors.push(plainError('browser', 'shows a not-found page'));

    this.routes.push({
      ...stop,
      status,
      ok: errors.length === 0,
      errors,
      ...(notFound && { notFound }),
      ...(comparable(tab.url) !== comparable(url) && { redirectedTo: this.pathOf(tab.url) ?? comparable(tab.url) }),
      ...(facts?.isBlank && errors.length === 0 && { blank: true }),
      ...(result.pending.length > 0 && { pending: result.pending }),
    });
    return (facts?.links ?? []).flatMap((link) => this.pathOf(link) ?? []);
  }

  /** Undefined outside the app. A hash counts only where it is a route. */
  private pathOf(url: string): string | undefined {
    const root = this.base.replace(/\/$/, '');
    const rest = url.startsWith(root) ? url.slice(root.length).replace(/#(?!\/.).*/s, '') || '/' : '';
    return rest.startsWith('/') ? rest : undefined;
  }
}

/** The routes of the package that is served at this address, as far as that can be told. */
async function routesAt(app: App, base: string, call: Call): Promise<Pick<RouteMap, 'routes' | 'unread'>> {
  const { origin } = new URL(base);
  const served = app
    .use(DevServers)
    .live()
    .find(({ ready }) => ready && new URL(ready.url).origin === origin)?.plan;
  const own = served && (await app.use(Routes).of([served.parts?.[0]?.pkg ?? served.pkg], call));
  if (own && (own.frameworks.length > 0 || own.unread.length > 0)) return own;
  const all = await app.use(Routes).map({}, call);
  const apps = new Set(all.routes.filter(({ kind }) => kind === 'page').map((route) => route.package));
  if (apps.size <= 1) return all;
  return { routes: [], unread: [`several packages have pages and none is known to serve ${origin}`] };
}

/** Opens the app's pages in a tab of its own, and says which are broken and why. */
export async function sweepRoutes(app: App, request: SweepRequest, call: Call): Promise<SweepResult> {
  const tabs = app.use(Tabs);
  const own = request.tab
    ? tabs.get(request.tab, call.caller)
    : tabs.list(call.caller).find(({ name }) => name === 'main' && !call.caller.sessionless);
  const server = (await app.use(DevServers).baseUrl(call.caller)) ?? (own?.url ? new URL(own.url).origin : undefined);
  if (!server && !request.url) throw new ToolError('No dev server is running. Call start_dev_server, or give url.');
  const base = (request.url ? resolveUrl(request.url, server) : (server ?? '')).replace(/[?#].*/s, '');
  const paths = request.paths?.length ? request.paths : undefined;
  for (const path of paths ?? []) resolveUrl(path, base);
  const { routes, unread } = paths ? { routes: [], unread: [] } : await routesAt(app, base, call);
  const itinerary = new Itinerary(routes, paths);

  const tab = tabs.add(tabs.freshName('routes'), call.caller, { open: async () => (await tabs.browser()).openPage() });
  try {
    const hasLogin = own && (await copyLogin(own, tab, new URL(base).origin, call));
    const sweep = new Sweep(tab, base, request.widths ?? [], call);
    await sweep.run(itinerary);
    const told = new Set(sweep.routes.flatMap(({ errors }) => errors.map((error) => JSON.stringify(error))));
    const buildErrors = sweep.buildErrors.filter((error) => !told.has(JSON.stringify(error)));
    return {
      ok: sweep.routes.length > 0 && sweep.routes.every(({ ok }) => ok) && buildErrors.length === 0,
      url: base,
      routes: sweep.routes,
      skipped: [...sweep.skipped, ...itinerary.skipped()],
      buildErrors,
      unread,
      loginFrom: hasLogin ? own.name : undefined,
    };
  } finally {
    await tabs.close(tab, call.caller);
  }
}
