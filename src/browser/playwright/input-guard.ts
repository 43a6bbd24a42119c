import { within } from '../../core/waiting.ts';
import type { InputKind } from '../../protocol/runtime.ts';
import { ignore, type Session } from './session.ts';

interface Flight {
  kind: InputKind;
  sent: Promise<unknown>;
  isLost?: Promise<boolean>;
}

const OBSERVED_TRIES = 2;
/** An event that is being dropped is acknowledged at once. */
const DROP_WAIT_MS = 2000;
const LAST_INPUT = 'performance.timeOrigin + " " + window.__webdev?.activity.lastInput';

/** A paused page drops input, and acknowledges it all the same. This sees to it that each event arrives once. */
export class InputGuard {
  /** Settles when the latest pause is over. */
  pausing: Promise<unknown> | undefined;
  private flight: Flight | undefined;

  constructor(
    private readonly session: Session,
    private readonly pauseAtThrows: (isOn: boolean) => Promise<void>,
  ) {}

  /** `send` gives the page one event of that kind. */
  async deliver(kind: InputKind, send: () => Promise<unknown>): Promise<void> {
    for (let tries = 0; tries < OBSERVED_TRIES; tries++) {
      await this.resumed();
      const flight: Flight = (this.flight = { kind, sent: send() });
      await flight.sent.finally(() => (this.flight = undefined));
      if (!(await flight.isLost)) return;
    }
    await this.unobserved(send);
  }

  /** For input whose arrival the page cannot confirm. */
  async unobserved(send: () => Promise<unknown>): Promise<void> {
    await this.pauseAtThrows(false);
    try {
      await this.resumed();
      await send();
    } finally {
      void this.pauseAtThrows(true);
    }
  }

  /** The pause has to last until this is over, so that an event on its way is either in or dropped. */
  async notePause(): Promise<void> {
    const { flight } = this;
    if (flight) await (flight.isLost = this.findLost(flight));
  }

  private async findLost({ kind, sent }: Flight): Promise<boolean> {
    const before = await this.lastInput();
    if (before === undefined || before.endsWith(kind)) return false;
    const isAcknowledged = await within(
      DROP_WAIT_MS,
      sent.then(() => true, ignore),
    );
    return isAcknowledged === true && before === (await this.lastInput());
  }

  private async lastInput(): Promise<string | undefined> {
    const reply = await this.session.cdp
      .send('Runtime.evaluate', { expression: LAST_INPUT, silent: true })
      .catch(ignore);
    return reply?.result.value as string | undefined;
  }

  private async resumed(): Promise<void> {
    for (let awaited; awaited !== this.pausing;) await (awaited = this.pausing);
  }
}
