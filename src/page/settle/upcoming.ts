import { now, startTimer } from '../natives.ts';

const LOOK_EVERY_MS = 25;
const MAX_TRACKED = 1000;

/** What the app has set going and an action does not wait for: its longer timers, its polls and their requests. */
export class Upcoming {
  readonly #work = new Set<{ setAt: number; dueAt: number }>();

  /** Gives the function that ends it. */
  add(delayMs: number): () => void {
    const work = { setAt: now(), dueAt: now() + delayMs };
    if (this.#work.size < MAX_TRACKED) this.#work.add(work);
    return () => void this.#work.delete(work);
  }

  /** Resolves once nothing more is due within the limit, of what was set going since that time. */
  async passed(limitMs: number, since = 0): Promise<void> {
    const deadline = now() + limitMs;
    while (now() < deadline && this.isDue(deadline, since))
      await new Promise((done) => startTimer(done, LOOK_EVERY_MS));
  }

  isDue(deadline: number, since: number): boolean {
    return [...this.#work].some(({ setAt, dueAt }) => setAt >= since && dueAt < deadline);
  }
}
