import type { PageEvent } from '../../protocol/events.ts';
import { epochTime } from '../natives.ts';

const KEPT = { problems: 200, others: 300 };

function isProblem(event: PageEvent): boolean {
  if (event.type === 'request') return (event.status ?? 0) >= 400 || event.failure !== undefined;
  return event.type === 'exception' || (event.type === 'console' && event.level === 'error');
}

/** What a document has reported while no agent listened. Chatter cannot push a problem out. */
export class Backlog {
  #problems: PageEvent[] = [];
  #others: PageEvent[] = [];
  #dropped = 0;

  add(event: PageEvent): void {
    const [lane, room] = isProblem(event) ? [this.#problems, KEPT.problems] : [this.#others, KEPT.others];
    const lost = lane.push(event) > room ? lane.shift() : undefined;
    if (lost && 'count' in lost) this.#dropped += lost.count;
  }

  take(): PageEvent[] {
    const events = [...this.#others, ...this.#problems].sort((a, b) => a.time - b.time);
    if (this.#dropped > 0) events.push({ type: 'dropped', time: epochTime(), count: this.#dropped });
    [this.#problems, this.#others, this.#dropped] = [[], [], 0];
    return events;
  }
}
