import { placeText } from '../../core/diagnostic.ts';
import { isLocalHost } from '../../core/local-hosts.ts';
import { Probes } from '../../servers/probes/probes.ts';
import { unlessGone, type ActionResult } from '../action.ts';
import type { PageDriver } from '../driver.ts';
import { isOwnBrowser } from '../inspection/own-browser.ts';
import { storiesOf } from '../server-side.ts';
import type { Step } from '../steps.ts';
import type { Tab } from '../tab.ts';
import { shortUrl } from '../urls.ts';
import { RunReader, type Leg, type Path } from './path.ts';

/** What the servers ran for the requests that the tab has sent, but for those in `earlier`. */
async function legsOf(tab: Tab, reader: RunReader, earlier: Set<string>, since: number): Promise<Leg[]> {
  const legs: Leg[] = [];
  for (const event of tab.log.requests()) {
    const { id, url, method, status, resource, tooling, time } = event;
    if (earlier.has(id) || tooling || !['document', 'fetch'].includes(resource) || !/^https?:/.test(url)) continue;
    if (!isLocalHost(new URL(url).hostname) && !tab.url.startsWith(`${new URL(url).origin}/`)) continue;
    const request = [method, shortUrl(url, tab.url), status].filter(Boolean).join(' ');
    const named = storiesOf(tab.app, event);
    const stories = named.filter((story) => story.time >= since);
    // It was on its way as the action began.
    if (time < since && stories.length === 0) continue;
    if (status === undefined) legs.push({ request, time, runs: [], caveat: 'not observed, no response came' });
    else if (stories.length === 0 && named.length > 0) legs.push({ request, time, runs: [], caveat: 'from a cache' });
    else legs.push(...(await reader.legsOf(request, time, stories)));
  }
  return legs;
}

/** Does some work once, with the servers recording which of the user's functions run for the tab's requests. */
export async function traceServers<Result>(
  tab: Tab,
  work: () => Promise<Result>,
  reader = new RunReader(tab.app),
): Promise<Result & { trace: Path }> {
  const earlier = new Set(tab.log.requests().map(({ id }) => id));
  // A probe may round a request's time down.
  const since = Date.now() - 1;
  const probes = tab.app.use(Probes);
  const result = await probes.tracing(work);
  await probes.catchUp();
  return { ...result, trace: { servers: await legsOf(tab, reader, earlier, since), caveats: [] } };
}

/** A shared button's own handler may be all that ran, and the fault be in what it was given. */
async function deadControl({ app }: Tab, driver: PageDriver, result: ActionResult): Promise<string[]> {
  const { target } = result.steps.at(-1) ?? {};
  const isDead = !result.page && !result.noChange && result.changes.length === 0;
  if (!isDead || !target?.ref) return [];
  const [{ sharedUseOf }, { sourceOfRef }] = await Promise.all([
    import('../symptoms/no-change.ts'),
    import('../inspection/inspect-element.ts'),
  ]);
  const found = await unlessGone(sourceOfRef(app, driver, target.ref));
  const { file, line } = (found && sharedUseOf(found)) ?? {};
  return line ? [`the clicked button gets its props at ${placeText({ file, line })}`] : [];
}

/** The same for an action, with what runs in the page. */
export async function traceAction(
  tab: Tab,
  driver: PageDriver,
  steps: Step[],
  act: () => Promise<ActionResult>,
): Promise<ActionResult> {
  const reader = new RunReader(tab.app);
  const page =
    isOwnBrowser(driver) && !driver.busy ? new (await import('./page-trace.ts')).PageTrace(tab.app, driver) : undefined;
  const [first] = steps;
  const isLeaving = first?.action === 'reload' || (first?.action === 'navigate' && !first.value?.includes('#'));
  let isObserved = false;
  const actWithPage = async (): Promise<ActionResult> => {
    try {
      isObserved = (await page?.start(isLeaving)) ?? false;
      return await act();
    } finally {
      await page?.stop();
    }
  };
  const { trace, ...result } = await traceServers(tab, actWithPage, reader);
  if (page && isObserved) {
    const isInPage = steps.at(-1)?.action === 'click' && trace.servers.length === 0;
    const caveats = [...(isInPage ? await deadControl(tab, driver, result) : []), ...page.caveats];
    return { ...result, trace: { ...trace, page: await reader.runsOf(page.runs), caveats } };
  }
  const why = isOwnBrowser(driver) ? 'the page was busy' : "a user's tab has no debugger";
  return { ...result, trace: { ...trace, caveats: [`the page's side is not observed: ${why}`] } };
}
