import type { App } from '../../core/app.ts';
import type { Call } from '../../core/call.ts';
import type { ActionOptions, ActionResult } from '../action.ts';
import { isOwnBrowser } from '../inspection/own-browser.ts';
import type { Sampled } from '../playwright/sampler.ts';
import { loadsDocument, type Step } from '../steps.ts';
import type { Tab } from '../tab.ts';
import { merged, OwnTime, sumOf, type Spent } from './own-time.ts';
import { recordRenders, type Renders } from './renders.ts';
import { requestTimes, type RequestTime } from './requests.ts';

export interface Profile {
  /** Processor time of the page's thread. Absent in a user's tab. */
  time?: Spent & { ownMs: number };
  /** Absent where they could not be seen. The costliest first. */
  renders?: Renders[];
  requests: RequestTime[];
  /** The steps went through several documents, and the time and renders are those of the last. */
  isPartial: boolean;
}

async function timeOf(app: App, parts: Sampled[]): Promise<Profile['time']> {
  if (parts.length === 0) return undefined;
  const spent = await Promise.all(parts.map(({ nodes, samples }) => new OwnTime(app, nodes).of(samples)));
  const lines = merged(spent.flatMap((part) => part.lines));
  const total = (name: 'librariesMs' | 'browserMs'): number =>
    Math.round(sumOf(spent.map((part) => ({ ms: part[name] }))));
  return {
    ownMs: Math.round(sumOf(lines)),
    librariesMs: total('librariesMs'),
    browserMs: total('browserMs'),
    lines: lines.map((line) => ({ ...line, ms: Math.round(line.ms) })).filter(({ ms }) => ms > 0),
  };
}

/** Does the steps as any action does, and tells where their time went. */
export async function profile(
  tab: Tab,
  steps: Step[],
  call: Call,
  options: ActionOptions,
): Promise<ActionResult & { profile: Profile }> {
  const { app } = tab;
  const loads = steps[0] !== undefined && loadsDocument(steps[0]);
  const { takeRenders, takeSamples } = await tab.withDriver(call, async (driver) => {
    // A hot update's renders are not those of the steps.
    if (!loads) await tab.awaitHotUpdate(driver);
    return {
      takeRenders: await recordRenders(app, driver, loads || !tab.url),
      takeSamples: isOwnBrowser(driver) ? await driver.sampler.profile() : undefined,
    };
  });
  const earlier = new Set(tab.log.requests().map(({ id }) => id));
  const { documents } = tab;
  const [acted] = await Promise.allSettled([tab.act(steps, call, { ...options, outline: 0 })]);
  const sampled = await takeSamples?.();
  const renders = await takeRenders();
  if (acted.status === 'rejected') throw acted.reason;
  const sent = tab.log.requests().filter(({ id }) => !earlier.has(id));
  return {
    ...acted.value,
    profile: {
      time: await timeOf(app, sampled ?? []),
      renders,
      requests: await requestTimes(app, sent, tab.url),
      isPartial: tab.documents - documents > Number(loads),
    },
  };
}
