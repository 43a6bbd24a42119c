import type { Page } from 'playwright-core';
import type { PageDriver } from '../driver.ts';
import type { Release } from './holds.ts';
import { ignore, type Session } from './session.ts';

const OPEN_WAIT_MS = 2000;
const MAX_PAGES = 10;

/** Reports the windows that a page opens, and hands them to whoever wants them. */
export class Popups {
  readonly listeners: ((page: PageDriver) => void)[] = [];
  readonly #session: Session;
  readonly #expected: Release[] = [];

  constructor(page: Page, session: Session, attach: (popup: Page) => Promise<PageDriver>) {
    this.#session = session;
    session.cdp.on('Page.windowOpen', () => this.expect());
    session.cdp.on('Page.frameRequestedNavigation', ({ disposition }) => {
      if (disposition === 'newTab' || disposition === 'newWindow') this.expect();
    });
    page.on('popup', (popup) => void this.#adopt(popup, attach));
  }

  expect(): void {
    const release = this.#session.holds.add('a popup', { limitMs: OPEN_WAIT_MS });
    if (this.#expected.push(release) > MAX_PAGES) this.#expected.shift();
  }

  /** No popup is coming after all: the new window turned out to be a download. */
  stopExpecting(): void {
    for (const release of this.#expected.splice(0)) release();
  }

  async #adopt(popup: Page, attach: (popup: Page) => Promise<PageDriver>): Promise<void> {
    const release = this.#session.holds.add('a popup');
    this.stopExpecting();
    const wanted = this.listeners.length > 0 && popup.context().pages().length <= MAX_PAGES;
    const driver = wanted ? await attach(popup).catch(ignore) : undefined;
    this.#session.notice('popup', `popup ${popup.url()} opened${driver ? '' : ' and was closed'}`);
    if (driver) for (const listener of this.listeners) listener(driver);
    else await popup.close().catch(ignore);
    release();
  }
}
