import type { App } from '../../core/app.ts';
import type { Call } from '../../core/call.ts';
import type { Diagnostic } from '../../core/diagnostic.ts';
import { ToolError } from '../../core/errors.ts';
import { listed } from '../../core/text.ts';
import { distinctCauses } from '../../errors/timeline/causes.ts';
import { standingBuildErrors } from '../../errors/timeline/current-errors.ts';
import { Timeline } from '../../errors/timeline/timeline.ts';
import { DevServers } from '../../servers/dev-servers.ts';
import { Revisions } from '../../source/revisions/revisions.ts';
import { joinedLate } from '../action.ts';
import type { PageDriver } from '../driver.ts';
import type { Effects } from '../effects.ts';
import { isOwnBrowser } from '../inspection/own-browser.ts';
import { Tabs } from '../tabs.ts';
import type { Path } from '../trace/path.ts';
import { traceServers } from '../trace/traced-action.ts';
import { shortUrl } from '../urls.ts';
import { sendFromPage } from './send-from-page.ts';
import { sendFromHere, type DirectRequest } from './send.ts';

export interface RequestResult extends Effects {
  tab: string;
  /** For `browser_network`. */
  id: string;
  method: string;
  url: string;
  status?: number;
  failure?: string;
  headers: Record<string, string>;
  body?: string;
  cut?: string;
  buildErrors: Diagnostic[];
  late: Effects;
  trace?: Path;
}

/** For so long after an edit, a watcher may still be restarting the server. */
const RESTART_MS = 10_000;

/** A server on one loopback name is reached by the others too. */
const siteOf = (url: string): string => new URL(url).origin.replace(/\/\/(?:127\.0\.0\.1|\[::1\])/, '//localhost');

async function assertOwnOrigin(app: App, url: string, call: Call): Promise<void> {
  const servers = app.use(DevServers);
  const own = (): string[] =>
    [
      ...servers.live().flatMap(({ ready }) => (ready ? [ready.url, ...ready.otherUrls] : [])),
      ...app
        .use(Tabs)
        .list(call.caller)
        .flatMap((tab) => tab.url || []),
    ].map(siteOf);
  if (!own().includes(siteOf(url))) await servers.attachToRunning();
  if (own().includes(siteOf(url))) return;
  const known = own().length > 0 ? ` (${listed([...new Set(own())])})` : '';
  throw new ToolError(
    `${new URL(url).origin} is refused: http_request calls only the dev servers and the origins of open tabs${known}. Call start_dev_server, or browser_navigate there first.`,
  );
}

/** Calls the app's API with a tab's login, and gathers what that caused as an action does. */
export async function requestDirectly(
  app: App,
  call: Call,
  {
    url: given,
    tab: name,
    trace,
    ...rest
  }: Omit<DirectRequest, 'url'> & { url: string; tab?: string; trace?: boolean },
): Promise<RequestResult> {
  const tabs = app.use(Tabs);
  const url = new URL(await tabs.resolveUrl(given, call, name));
  url.hash = '';
  await assertOwnOrigin(app, url.href, call);
  const tab = tabs.getOrAdd(name, call.caller);
  const request = { ...rest, url };
  const send = async (driver: PageDriver | undefined): Promise<RequestResult> => {
    const revisions = app.use(Revisions);
    await revisions.current();
    await app.use(Timeline).catchUp('build', Date.now() - revisions.lastEditAt.code < RESTART_MS);
    const late = await tab.takeEffects();
    const startedAt = Date.now();
    const isUsers = driver && !isOwnBrowser(driver);
    const { event, cut } = await (isUsers
      ? sendFromPage(tab, driver, request)
      : sendFromHere(tab, driver, request, call.signal));
    if (!isUsers) tab.receive(event);
    const [effects, earlier] = await tab.takeEffectsSince(startedAt);
    const { id, method, status, failure, responseHeaders: headers, responseBody: body } = event;
    const buildErrors = distinctCauses(app, standingBuildErrors(app));
    const about = {
      tab: tab.name,
      id,
      method,
      url: shortUrl(url.href, tab.url || url.href),
      status,
      failure,
      headers,
      body,
      cut,
    };
    return { ...about, buildErrors, ...effects, late: joinedLate(late, earlier) };
  };
  return tab.withOpenPage(call, (driver) => (trace ? traceServers(tab, () => send(driver)) : send(driver)));
}
