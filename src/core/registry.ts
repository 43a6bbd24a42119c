import { ToolError } from './errors.ts';
import { duration, listed } from './text.ts';

export interface RegistryOptions<Item> {
  /** Plural, for messages: `tabs`. */
  noun: string;
  capacity: number;
  /** What to do when it is full: `Close one with browser_tabs.` */
  whenFull: string;
  idleMs?: number;
  lifetimeMs?: number;
  /** `reason` is set when a limit ended the item: `unused for 2 h`. */
  dispose(item: Item, reason?: string): unknown;
}

interface Entry<Item> {
  item: Item;
  idle?: NodeJS.Timeout;
  lifetime?: NodeJS.Timeout;
}

/** Holds things that cost something while they live, and ends them when unused, too old, or at shutdown. */
export class Registry<Item> {
  private readonly entries = new Map<string, Entry<Item>>();

  constructor(private readonly options: RegistryOptions<Item>) {}

  /** Call before making an item that is costly to make. */
  assertRoom(): void {
    const { capacity, noun, whenFull } = this.options;
    if (this.entries.size < capacity) return;
    throw new ToolError(`The limit of ${capacity} ${noun} is reached (${listed(this.ids())}). ${whenFull}`);
  }

  add(id: string, item: Item): Item {
    this.assertRoom();
    const expire = (ms: number | undefined, reason: string): NodeJS.Timeout | undefined =>
      ms ? setTimeout(() => void this.end(id, `${reason} ${duration(ms)}`).catch(() => {}), ms).unref() : undefined;
    const { idleMs, lifetimeMs } = this.options;
    this.entries.set(id, { item, idle: expire(idleMs, 'unused for'), lifetime: expire(lifetimeMs, 'running for') });
    return item;
  }

  /** Counts as a use. */
  get(id: string): Item | undefined {
    const entry = this.entries.get(id);
    entry?.idle?.refresh();
    return entry?.item;
  }

  ids(): string[] {
    return [...this.entries.keys()];
  }

  items(): Item[] {
    return [...this.entries.values()].map((entry) => entry.item);
  }

  /** Lets go of an item that has ended by itself. */
  forget(id: string): Item | undefined {
    const entry = this.entries.get(id);
    clearTimeout(entry?.idle);
    clearTimeout(entry?.lifetime);
    this.entries.delete(id);
    return entry?.item;
  }

  async end(id: string, reason?: string): Promise<void> {
    const item = this.forget(id);
    if (item !== undefined) await this.options.dispose(item, reason);
  }

  async endAll(): Promise<void> {
    await Promise.allSettled(this.ids().map((id) => this.end(id)));
  }
}
