import type { Page } from 'playwright-core';
import type { PageDriver } from '../driver.ts';
import type { Release } from './holds.ts';
import { ignore, type Session } from './session.ts';

const OPEN_WAIT_MS = 2000;
const CLAIM_MS = 30_000;
const MAX_PAGES = 10;

/** Reports the windows that a page opens, and hands them to whoever wants them. */
export class Popups {
  readonly listeners: ((page: PageDriver) => void)[] = [];
  private expected: Release | undefined;
  private expectedUntil = 0;

  constructor(
    page: Page,
    private readonly session: Session,
    attach: (popup: Page) => Promise<PageDriver>,
  ) {
    session.cdp.on('Page.windowOpen', () => this.expect());
    session.cdp.on('Page.frameRequestedNavigation', ({ disposition }) => {
      if (disposition === 'newTab' || disposition === 'newWindow') this.expect();
    });
    const opened = (other: Page): void => {
      // A tab opened with the middle button has no opener; it belongs to the page that was expecting one.
      const expected = performance.now() < this.expectedUntil;
      void other.opener().then(async (opener) => {
        if (opener ? opener === page : expected) await this.adopt(other, attach);
      }, ignore);
    };
    page.context().on('page', opened);
    page.on('close', () => page.context().off('page', opened));
  }

  /** No popup is coming after all: the new window turned out to be a download. */
  stopExpecting(): void {
    this.expected?.();
  }

  private expect(): void {
    const earlier = this.expected;
    this.expected = this.session.holds.add('a popup', { limitMs: OPEN_WAIT_MS });
    this.expectedUntil = performance.now() + CLAIM_MS;
    earlier?.();
  }

  private async adopt(popup: Page, attach: (popup: Page) => Promise<PageDriver>): Promise<void> {
    // A window that never gets an address is about to become a download, and closes by itself.
    if (!URL.canParse(popup.url())) return;
    const release = this.session.holds.add('a popup');
    this.stopExpecting();
    const wanted = this.listeners.length > 0 && popup.context().pages().length <= MAX_PAGES;
    const driver = wanted ? await attach(popup).catch(ignore) : undefined;
    this.session.notice('popup', `popup ${popup.url()} opened${driver ? '' : ' and was closed'}`);
    if (driver) for (const listener of this.listeners) listener(driver);
    else await popup.close().catch(ignore);
    release();
  }
}
