import type { Dialog, Page } from 'playwright-core';
import type { DialogAnswer } from '../driver.ts';
import { ignore, type Session } from './session.ts';
import type { Watchdog } from './watchdog.ts';

/** Dialogs closer together than this belong to one run. */
const RUN_GAP_MS = 1000;
const MAX_REPORTED = 5;
const MAX_IN_A_RUN = 50;

/** Answers every dialog at once, and says so. */
export class Dialogs {
  answer: DialogAnswer = { accept: false };
  private run = 0;
  private lastAt = 0;

  constructor(
    page: Page,
    private readonly session: Session,
    private readonly watchdog: Watchdog,
  ) {
    page.on('dialog', (dialog) => this.handle(dialog));
  }

  /** Each action gets to report its own dialogs, however fast the actions follow each other. */
  startAfresh(): void {
    this.run = 0;
  }

  private handle(dialog: Dialog): void {
    this.run = performance.now() - this.lastAt > RUN_GAP_MS ? 1 : this.run + 1;
    this.lastAt = performance.now();
    // Whoever navigates means to leave.
    const leaving = dialog.type() === 'beforeunload';
    const accept = leaving || this.answer.accept;
    if (this.run <= MAX_REPORTED) {
      const asked = leaving
        ? 'prompt to stay on the page'
        : `${dialog.type()} ${JSON.stringify(dialog.message().slice(0, 300))}`;
      this.session.notice('dialog', `${asked} ${leaving ? 'overruled' : accept ? 'accepted' : 'dismissed'}`);
    }
    if (this.run === MAX_REPORTED + 1) this.session.notice('dialog', 'more dialogs followed and were answered alike');
    if (this.run % MAX_IN_A_RUN === 0) {
      void this.watchdog.interrupt(`a script opened ${MAX_IN_A_RUN} dialogs in a row and was stopped`);
    }
    (accept ? dialog.accept(this.answer.text ?? dialog.defaultValue()) : dialog.dismiss()).catch(ignore);
  }
}
