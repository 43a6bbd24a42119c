import { isLocalHost } from '../../core/local-hosts.ts';
import { Probes } from '../../servers/probes/probes.ts';
import type { ActionResult } from '../action.ts';
import type { PageDriver } from '../driver.ts';
import { storiesOf } from '../server-side.ts';
import type { Step } from '../steps.ts';
import type { Tab } from '../tab.ts';
import { shortUrl } from '../urls.ts';
import { RunReader, type Leg } from './path.ts';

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
    if (status === undefined) legs.push({ request, time, runs: [], caveat: 'not observed, no response came' });
    else if (stories.length === 0 && named.length > 0) legs.push({ request, time, runs: [], caveat: 'from a cache' });
    else legs.push(...(await reader.legsOf(request, time, stories)));
  }
  return legs;
}

/** Does an action once, with the page and the servers recording which of the user's functions run. */
export async function traceAction(
  tab: Tab,
  _driver: PageDriver,
  _steps: Step[],
  act: () => Promise<ActionResult>,
): Promise<ActionResult> {
  const earlier = new Set(tab.log.requests().map(({ id }) => id));
  // PHP gives a request's time to the millisecond below.
  const since = Date.now() - 1;
  const probes = tab.app.use(Probes);
  const result = await probes.tracing(act);
  await probes.catchUp();
  const servers = await legsOf(tab, new RunReader(tab.app), earlier, since);
  return { ...result, trace: { servers, caveats: ["the page's side is not observed"] } };
}
