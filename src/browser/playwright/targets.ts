import type { Browser, CDPSession } from 'playwright-core';
import { Observation } from './observation.ts';
import type { Popups } from './popups.ts';
import { ignore } from './session.ts';
import { sessionsWithin, type TargetInfo } from './target-session.ts';
import { WatchedWorker } from './workers.ts';

/** Hears of what starts in a browser beside our pages, popups and shared and service workers, and tells their page. */
export class Targets {
  private readonly pages = new Map<Observation, Popups>();
  private popups = 0;

  /** Each new target is held before its first request and its first line, until we listen. */
  static async watch(browser: Browser, injection: string): Promise<Targets> {
    const targets = new Targets(injection);
    // Playwright passes on no message of a session that it did not open, so ours is nested in one that it did.
    const outer = await browser.newBrowserCDPSession();
    const { targetId } = (await outer.send('Target.getTargetInfo')).targetInfo;
    const root = sessionsWithin(outer)((await outer.send('Target.attachToTarget', { targetId })).sessionId);
    root.cdp.on('Target.attachedToTarget', ({ sessionId, targetInfo }) => {
      const { cdp } = root.child(sessionId);
      const isOurs =
        targetInfo.type === 'page' ? targets.takePage(cdp, targetInfo) : targets.takeWorker(cdp, targetInfo);
      cdp.send('Runtime.runIfWaitingForDebugger').catch(ignore);
      if (!isOurs) root.cdp.send('Target.detachFromTarget', { sessionId }).catch(ignore);
    });
    const filter = [{ type: 'page' }, { type: 'shared_worker' }, { type: 'service_worker' }];
    await root.cdp.send('Target.setAutoAttach', {
      autoAttach: true,
      waitForDebuggerOnStart: true,
      flatten: true,
      filter,
    });
    return targets;
  }

  private constructor(private readonly injection: string) {}

  /** Gives the function that removes it. */
  add(page: Observation, popups: Popups): () => void {
    const [sibling] = this.pagesBeside(page.target);
    if (sibling) page.workers.shared = sibling.workers.shared;
    this.pages.set(page, popups);
    return () => void this.pages.delete(page);
  }

  /** Those of the same context, the one that was driven last first. */
  private pagesBeside({ browserContextId }: TargetInfo): Observation[] {
    return [...this.pages.keys()]
      .filter(({ target }) => target.browserContextId === browserContextId)
      .toSorted((a, b) => b.session.usedAt - a.session.usedAt);
  }

  private takePage(cdp: CDPSession, created: TargetInfo): boolean {
    const pages = this.pagesBeside(created);
    // A tab opened with the middle button has no opener; it belongs to the page that was expecting one.
    const opener = created.openerId
      ? (pages.find(({ target }) => target.targetId === created.openerId) ?? pages[0])
      : pages.find((page) => this.pages.get(page)?.isExpecting);
    if (!opener) return false;
    const popup = new Observation(cdp, created, this.injection, `p${++this.popups}`);
    popup.start().catch(ignore);
    this.pages.get(opener)?.opened(popup);
    return true;
  }

  private takeWorker(cdp: CDPSession, created: TargetInfo): boolean {
    const owner = (): Observation | undefined => this.pagesBeside(created)[0];
    const workers = owner()?.workers;
    workers?.shared.add(new WatchedWorker(cdp, created, () => owner()?.workers));
    return workers !== undefined;
  }
}
