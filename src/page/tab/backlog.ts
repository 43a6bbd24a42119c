import type { PageEvent } from '../../protocol/events.ts';
import { epochTime } from '../natives.ts';

const KEPT = { exceptions: 200, failures: 200, errors: 200, others: 300 };

type Lane = keyof typeof KEPT;

function laneOf(event: PageEvent): Lane {
  if (event.type === 'request')
    return (event.status ?? 0) >= 400 || event.failure !== undefined ? 'failures' : 'others';
  if (event.type === 'exception') return 'exceptions';
  return event.type === 'console' && event.level === 'error' ? 'errors' : 'others';
}

/** What a document has reported while no agent listened. Each kind has room of its own, which no other can take. */
export class Backlog {
  readonly #lanes = new Map<Lane, PageEvent[]>();
  /** Parts the events of one millisecond, which may lie in different lanes. */
  readonly #turns = new WeakMap<PageEvent, number>();
  #added = 0;
  #dropped = 0;

  add(event: PageEvent): void {
    // A later report of a request replaces the earlier one, or a busy socket would push all else out.
    const others = this.#lanes.get('others') ?? [];
    const earlier = others.findIndex((one) => one.type === 'request' && 'id' in event && one.id === event.id);
    if (earlier >= 0) others.splice(earlier, 1);
    this.#turns.set(event, this.#added++);
    const name = laneOf(event);
    const lane = this.#lanes.get(name) ?? [];
    this.#lanes.set(name, lane);
    const lost = lane.push(event) > KEPT[name] ? lane.shift() : undefined;
    if (lost) this.#dropped += 'count' in lost ? lost.count : 1;
  }

  take(): PageEvent[] {
    const turnOf = (event: PageEvent): number => this.#turns.get(event) ?? 0;
    const events = [...this.#lanes.values()].flat().sort((a, b) => a.time - b.time || turnOf(a) - turnOf(b));
    if (this.#dropped > 0) events.push({ type: 'dropped', time: epochTime(), count: this.#dropped });
    this.#lanes.clear();
    this.#dropped = 0;
    return events;
  }
}
