import type { Page } from 'playwright-core';
import type { Loaded } from '../../errors/source-maps/loaded-texts.ts';
import type { PageDriver } from '../driver.ts';
import type { Release } from './holds.ts';
import type { Observation } from './observation.ts';
import { ignore, type Session } from './session.ts';

type Attach = (popup: Page, observation: Observation) => Promise<PageDriver>;

const OPEN_WAIT_MS = 2000;
const SETTLE_MS = 3000;
const CLAIM_MS = 30_000;
const MAX_PAGES = 10;

/** Reports the windows that a page opens and what goes wrong as they load, and hands them to whoever wants them. */
export class Popups {
  readonly listeners: ((page: PageDriver) => void)[] = [];
  /** By target, those that have no document yet. */
  private readonly loading = new Map<string, { observation: Observation; release: Release }>();
  /** Those that the action under way has opened. */
  private readonly fresh = new Map<Observation, PageDriver>();
  private recent: Observation[] = [];
  private expected: Release | undefined;
  private expectedUntil = 0;

  constructor(
    page: Page,
    private readonly session: Session,
    private readonly attach: Attach,
  ) {
    session.cdp.on('Page.windowOpen', () => this.expect());
    session.cdp.on('Page.frameRequestedNavigation', ({ disposition }) => {
      if (disposition === 'newTab' || disposition === 'newWindow') this.expect();
    });
    const arrived = (other: Page): void => void this.adopt(other).catch(ignore);
    page.context().on('page', arrived);
    page.on('close', () => page.context().off('page', arrived));
  }

  get isExpecting(): boolean {
    return performance.now() < this.expectedUntil;
  }

  /** No popup is coming after all: the new window turned out to be a download. */
  stopExpecting(): void {
    this.expected?.();
  }

  /** The window exists. It is waited for however long its server takes to answer. */
  opened(observation: Observation): void {
    const { session, target, navigation } = observation;
    const release = this.session.holds.add('a popup');
    session.opener = this.session;
    this.loading.set(target.targetId, { observation, release });
    this.recent = [observation, ...this.recent].slice(0, MAX_PAGES);
    this.stopExpecting();
    session.cdp.on('Network.loadingFailed', ({ type, canceled }) => {
      if (type !== 'Document' || !canceled || !this.loading.has(target.targetId)) return;
      // It was answered with no content, or with a download that is about to be announced.
      this.expect();
      release();
    });
    session.cdp.on('close', () => {
      if (this.loading.delete(target.targetId) && navigation.url.startsWith('http'))
        this.session.notice('popup', `popup ${navigation.url} opened and closed itself`);
      release();
    });
  }

  /** Waits for those that the action opened. What goes wrong in them afterwards is their own news. */
  async settle(deadline: number): Promise<void> {
    const limitMs = Math.min(Math.max(deadline - performance.now(), 0), SETTLE_MS);
    const settling = [...this.fresh].map(async ([{ session }, driver]) => {
      if (session.opener) await driver.settle(limitMs).catch(ignore);
      session.opener = undefined;
    });
    this.fresh.clear();
    await Promise.all(settling);
  }

  /** Of a popup, which may have closed since it threw. */
  loaded(url: string): Loaded | undefined {
    return this.recent.map(({ texts }) => texts.get(url)).find(Boolean);
  }

  private expect(): void {
    const earlier = this.expected;
    this.expected = this.session.holds.add('a popup', { limitMs: OPEN_WAIT_MS });
    this.expectedUntil = performance.now() + CLAIM_MS;
    earlier?.();
  }

  private async adopt(popup: Page): Promise<void> {
    // A window that never gets an address is about to become a download, and closes by itself.
    if (this.loading.size === 0 || !URL.canParse(popup.url())) return;
    const targetId = await targetOf(popup);
    const { observation, release } = this.loading.get(targetId) ?? {};
    if (!observation) return;
    const wanted = this.listeners.length > 0 && popup.context().pages().length <= MAX_PAGES;
    const driver = wanted ? await this.attach(popup, observation).catch(ignore) : undefined;
    if (popup.isClosed() || !this.loading.delete(targetId)) return;
    this.session.notice('popup', `popup ${driver?.url() ?? popup.url()} opened${driver ? '' : ' and was closed'}`);
    if (driver) {
      this.fresh.set(observation, driver);
      for (const listener of this.listeners) listener(driver);
    } else await popup.close().catch(ignore);
    release?.();
  }
}

async function targetOf(page: Page): Promise<string> {
  const cdp = await page.context().newCDPSession(page);
  const { targetInfo } = await cdp.send('Target.getTargetInfo');
  cdp.detach().catch(ignore);
  return targetInfo.targetId;
}
