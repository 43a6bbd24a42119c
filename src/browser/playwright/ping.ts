import { within } from '../../core/waiting.ts';
import { ignore, type Session } from './session.ts';

/** A question that waits its turn on the page's thread, and so is answered only between two scripts. */
export class Ping {
  isAnswered = false;
  answer: Promise<undefined> = Promise.resolve(undefined);

  constructor(private readonly session: Session) {
    this.again();
  }

  /** An answer to an earlier question no longer counts. */
  again(): this {
    const asked = this.session.cdp.send('Runtime.evaluate', { expression: '0' }).catch(ignore);
    const answer: Promise<undefined> = asked.then(() => {
      if (this.answer === answer) this.isAnswered = true;
      return undefined;
    });
    this.answer = answer;
    this.isAnswered = false;
    return this;
  }

  wait(limitMs: number): Promise<undefined> {
    return within(limitMs, this.answer);
  }
}
