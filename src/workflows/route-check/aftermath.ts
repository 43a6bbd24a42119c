import { setTimeout as sleep } from 'node:timers/promises';
import type { PageDriver } from '../../browser/driver.ts';
import { PlaywrightDriver } from '../../browser/playwright/playwright-driver.ts';
import type { Tab } from '../../browser/tab.ts';
import { Timeline } from '../../errors/timeline/timeline.ts';

const TIMERS_MS = 2000;
const SETTLE_MS = 3000;
/** A server may log what went wrong well after it has answered. */
const LOG_MS = 1000;

/** Stays on a loaded page for what it has yet to do, since an error in that is as much the route's. */
export async function linger(driver: PageDriver): Promise<void> {
  await driver.call('linger', TIMERS_MS);
  await driver.settle(SETTLE_MS);
}

/** Waits for what the server has yet to log about the requests sent since then. A plain file runs none of its code. */
export async function awaitLog(tab: Tab, since: number, signal: AbortSignal): Promise<void> {
  if (
    !tab.app
      .use(Timeline)
      .observed()
      .some((label) => label.endsWith(' log'))
  )
    return;
  const answers = tab.log
    .requests()
    .filter(({ time, tooling, cancelled, status }) => time >= since && !tooling && (status || !cancelled))
    .filter(({ responseHeaders }) => !responseHeaders['last-modified'])
    .map(({ time, durationMs = 0 }) => time + durationMs);
  await sleep(Math.min(Math.max(0, ...answers.map((end) => end + LOG_MS - Date.now())), LOG_MS), undefined, { signal });
}

/** A page would otherwise go on running, and failing, for as long as the next one takes to answer. */
export async function leave(driver: PageDriver): Promise<void> {
  if (driver instanceof PlaywrightDriver) await driver.leave();
}
