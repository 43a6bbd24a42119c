import type { ComponentNode } from '../../protocol/inspection.ts';
import { serialize } from '../serialize.ts';
import { passwordMasker } from './passwords.ts';

const MAX_NODES = 1500;
/** Of a run of the same component, this many are listed. */
const ALIKE_LISTED = 3;
const VALUE_BUDGET = 80;
const MAX_FIELDS = 12;

/** What a framework shows in place of a value of its own. */
type StandIn = (value: unknown) => string | undefined;

/** What the frameworks' walks share: the bounds, and how values are written. */
export class TreeBuilder {
  cut = false;
  #count = 0;
  readonly #mask = passwordMasker();

  /** Adds a component to its siblings, unless it only repeats them or the tree is full. */
  add(siblings: ComponentNode[], name: string, make: () => Omit<ComponentNode, 'children'>): ComponentNode | undefined {
    const run = siblings.slice(-ALIKE_LISTED);
    const last = run.at(-1);
    if (last && run.length === ALIKE_LISTED && run.every(({ step, key }) => step.tag === name && key !== undefined)) {
      last.repeats = (last.repeats ?? 0) + 1;
      return undefined;
    }
    this.cut ||= ++this.#count > MAX_NODES;
    if (this.cut) return undefined;
    const node = { ...make(), children: [] };
    siblings.push(node);
    return node;
  }

  value(value: unknown, standIn?: StandIn): string {
    const short = typeof value === 'function' ? 'ƒ' : standIn?.(value);
    if (short) return short;
    const { text, omitted } = serialize(value, VALUE_BUDGET);
    if (!omitted) return this.#mask(text);
    // With its closing brackets, a value that was cut would pass for whole.
    return `${this.#mask(text).replace(/…?"?[\]}]*$/, '')}…${Array.isArray(value) ? ` (length ${value.length})` : ''}`;
  }

  /** `{"title":"Tea","onBuy":ƒ}`, or undefined if there is nothing to show. */
  fields(entries: [string, unknown][], standIn?: StandIn): string | undefined {
    const set = entries.filter(([, value]) => value !== undefined);
    const shown = set
      .slice(0, MAX_FIELDS)
      .map(([name, value]) => `${JSON.stringify(name)}:${this.value(value, standIn)}`);
    return set.length > 0 ? `{${shown.join(',')}${set.length > MAX_FIELDS ? ',…' : ''}}` : undefined;
  }
}
