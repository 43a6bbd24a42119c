import { Tabs } from '../../browser/tabs.ts';
import { resolveUrl } from '../../browser/urls.ts';
import type { App } from '../../core/app.ts';
import type { Call } from '../../core/call.ts';
import type { Diagnostic } from '../../core/diagnostic.ts';
import { ToolError } from '../../core/errors.ts';
import { standingBuildErrors } from '../../errors/timeline/current-errors.ts';
import { Timeline } from '../../errors/timeline/timeline.ts';
import { DevServers } from '../../servers/dev-servers.ts';
import { Sources } from '../../source/syntax/sources.ts';
import { Routes, type RouteMap } from '../routes/routes.ts';
import { CompileErrors } from './compile-errors.ts';
import { Judge } from './evidence/judge.ts';
import { Itinerary, type Skipped } from './itinerary.ts';
import { copyLogin } from './login.ts';
import { Tour } from './tour.ts';
import type { VisitedRoute } from './visit.ts';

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

/** The routes of the package that is served at this address, as far as that can be told. */
async function routesAt(app: App, base: string, call: Call): Promise<Pick<RouteMap, 'routes' | 'unread'>> {
  const { origin } = new URL(base);
  const served = app.use(DevServers).packageAt(base);
  const own = served && (await app.use(Routes).of([served], call));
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
  const server =
    (await app.use(DevServers).baseUrl(call.caller, request.url)) ?? (own?.url ? new URL(own.url).origin : undefined);
  if (!server && !request.url) throw new ToolError('No dev server is running. Call start_dev_server, or give url.');
  const base = (request.url ? resolveUrl(request.url, server) : (server ?? '')).replace(/[?#].*/s, '');
  const paths = request.paths?.length ? request.paths : undefined;
  for (const path of paths ?? []) resolveUrl(path, base);
  const { routes, unread } = paths ? { routes: [], unread: [] } : await routesAt(app, base, call);
  const itinerary = new Itinerary(routes, paths ? { paths } : { judge: new Judge(await Sources.open(app.workspace)) });
  const compileErrors = new CompileErrors(app, app.use(DevServers).packageAt(base));
  await app.use(Timeline).catchUp('build', true);

  const tab = tabs.add(tabs.freshName('routes'), call.caller, { open: async () => (await tabs.browser()).openPage() });
  tab.attempts.standsFor = own?.name ?? 'main';
  try {
    const hasLogin = own && (await copyLogin(own, tab, new URL(base).origin, call));
    const tour = new Tour(tab, base, request.widths ?? [], compileErrors, call);
    await tour.run(itinerary);
    const told = new Set(tour.routes.flatMap(({ errors }) => errors.map((error) => JSON.stringify(error))));
    const buildErrors = standingBuildErrors(app).filter((error) => !told.has(JSON.stringify(error)));
    return {
      ok: tour.routes.length > 0 && tour.routes.every(({ ok }) => ok) && buildErrors.length === 0,
      url: base,
      routes: tour.routes,
      skipped: [...tour.skipped, ...itinerary.skipped()],
      buildErrors,
      unread,
      loginFrom: hasLogin ? own.name : undefined,
    };
  } finally {
    await tabs.close(tab, call.caller);
  }
}
