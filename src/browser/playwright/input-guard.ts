import { within } from '../../core/waiting.ts';
import { INPUT_BINDING, type InputKind } from '../../protocol/runtime.ts';
import { ignore, type Session } from './session.ts';

const OBSERVED_TRIES = 2;
/** A page that is waiting for its next document answers nothing. */
const ANSWER_WAIT_MS = 2000;

/**
 * A paused page drops input, and acknowledges it all the same, at times before it has told of the pause. So the page
 * confirms each event as it arrives, and one that met a pause instead is sent again.
 */
export class InputGuard {
  /** Settles when the latest pause is over. */
  pausing: Promise<unknown> | undefined;
  private bound: Promise<unknown> | undefined;
  private onArrival: (kind: string) => void = ignore;

  constructor(
    private readonly session: Session,
    private readonly pauseAtThrows: (isOn: boolean) => Promise<void>,
  ) {
    session.cdp.on('Runtime.bindingCalled', ({ name, payload }) => name === INPUT_BINDING && this.onArrival(payload));
  }

  /** `send` gives the page one event of that kind. */
  async deliver(kind: InputKind, send: () => Promise<unknown>): Promise<void> {
    await (this.bound ??= this.session.cdp.send('Runtime.addBinding', { name: INPUT_BINDING }).catch(ignore));
    for (let tries = 0; tries < OBSERVED_TRIES; tries++) {
      await this.resumed();
      const { pausing } = this;
      if ((await this.isConfirmed(kind, send)) || pausing === this.pausing) return;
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

  private async isConfirmed(kind: InputKind, send: () => Promise<unknown>): Promise<boolean> {
    let hasArrived = false;
    const arrival = new Promise<void>((resolve) => {
      this.onArrival = (given) => {
        hasArrived ||= given === kind;
        if (hasArrived) resolve();
      };
    });
    await send();
    if (hasArrived) return true;
    // Its answer comes behind whatever the page has told so far.
    const caughtUp = this.session.cdp.send('Runtime.evaluate', { expression: '0' }).catch(ignore);
    await within(ANSWER_WAIT_MS, Promise.race([arrival, caughtUp]));
    return hasArrived;
  }

  private async resumed(): Promise<void> {
    for (let awaited; awaited !== this.pausing;) await (awaited = this.pausing);
  }
}
