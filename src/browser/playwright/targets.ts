import type { Browser, CDPSession } from 'playwright-core';
import { Observation } from './observation.ts';
import type { Popups } from './popups.ts';
import { ignore } from './session.ts';
import { sessionsWithin, type TargetInfo } from './target-session.ts';
import { WatchedWorker } from './workers.ts';

/** Hears of what starts in a browser beside our pages, popups and shared and service workers, and tells their page. */
export class Targets {
  private readonly pages = new Map<Observation, Popups>();
  private readonly sessionOn: (targetId: string) => CDPSession;
  private popups = 0;

  static async watch(browser: Browser, injection: string): Promise<Targets> {
    const [cdp, gate] = await Promise.all([browser.newBrowserCDPSession(), browser.newBrowserCDPSession()]);
    const targets = new Targets(cdp, injection);
    // A popup cannot be held like a worker: one without an opener would never be let go.
    cdp.on('Target.targetCreated', ({ targetInfo }) => targets.pageCreated(targetInfo));
    gate.on('Target.attachedToTarget', ({ sessionId, targetInfo }) => {
      targets.workerCreated(targetInfo);
      gate.send('Target.detachFromTarget', { sessionId }).catch(ignore);
    });
    const filter = [{ type: 'shared_worker' }, { type: 'service_worker' }];
    await Promise.all([
      cdp.send('Target.setDiscoverTargets', { discover: true, filter: [{ type: 'page' }] }),
      gate.send('Target.setAutoAttach', { autoAttach: true, waitForDebuggerOnStart: true, flatten: true, filter }),
    ]);
    return targets;
  }

  private constructor(
    private readonly cdp: CDPSession,
    private readonly injection: string,
  ) {
    this.sessionOn = sessionsWithin(cdp);
  }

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

  private attach({ targetId }: TargetInfo): CDPSession {
    this.cdp.send('Target.attachToTarget', { targetId, flatten: false }).catch(ignore);
    return this.sessionOn(targetId);
  }

  private pageCreated(created: TargetInfo): void {
    const pages = this.pagesBeside(created);
    // A tab opened with the middle button has no opener; it belongs to the page that was expecting one.
    const opener = created.openerId
      ? (pages.find(({ target }) => target.targetId === created.openerId) ?? pages[0])
      : pages.find((page) => this.pages.get(page)?.isExpecting);
    if (!opener) return;
    const popup = new Observation(this.attach(created), created, this.injection, `p${++this.popups}`);
    popup.start().catch(ignore);
    this.pages.get(opener)?.opened(popup);
  }

  private workerCreated(created: TargetInfo): void {
    const owner = (): Observation | undefined => this.pagesBeside(created)[0];
    const workers = owner()?.workers;
    workers?.shared.add(new WatchedWorker(this.attach(created), created, () => owner()?.workers));
  }
}
