import readers from 'virtual:queries';
import type { ComponentNode, QueryState } from '../../protocol/inspection.ts';
import type { Query } from '../framework.ts';
import { serialize } from '../serialize.ts';
import { passwordMasker } from './passwords.ts';

const MAX_NODES = 1500;
/** Of a run of the same component, this many are listed. */
const ALIKE_LISTED = 3;
const VALUE_BUDGET = 80;
const DATA_BUDGET = 160;
const MAX_FIELDS = 12;

/** What a framework shows in place of a value of its own. */
type StandIn = (value: unknown) => string | undefined;

function queriesBehind(held: unknown): Query[] | undefined {
  try {
    return typeof held === 'object' && held ? readers.map((read) => read(held)).find(Boolean) : undefined;
  } catch {
    // The value is the app's, and may refuse to be read.
    return undefined;
  }
}

/** What the frameworks' walks share: the bounds, and how values are written. */
export class TreeBuilder {
  cut = false;
  /** The queries of the caches that were met. */
  readonly cached: QueryState[] = [];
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

  value(value: unknown, standIn?: StandIn, budget = VALUE_BUDGET): string {
    const short = typeof value === 'function' ? 'ƒ' : standIn?.(value);
    if (short) return short;
    const { text, omitted } = serialize(value, budget);
    if (!omitted) return this.#mask(text);
    if (typeof value === 'string') return `${this.#mask(text).replace(/…?"?$/, '')}…"`;
    // With its closing brackets, a value that was cut would pass for whole. A mask would run on past an open quote.
    return `${this.#mask(text).replace(/…?[\]}]*$/, '')}…${Array.isArray(value) ? ` (length ${value.length})` : ''}`;
  }

  holdsQuery(held: unknown): boolean {
    return queriesBehind(held) !== undefined;
  }

  /** The queries behind these values, each once; undefined if there are none. Those of a cache are kept apart. */
  queriesIn(held: unknown[]): QueryState[] | undefined {
    const shown = (value: unknown): string | undefined =>
      value === undefined ? undefined : this.value(value, undefined, DATA_BUDGET);
    const own = new Map<string, QueryState>();
    for (const { kind, key, status, data, error } of held.flatMap((value) => queriesBehind(value) ?? [])) {
      const state = { key: shown(key), status, data: shown(data), error: shown(error) };
      if (kind === 'cached') this.cached.push({ kind: 'query', ...state });
      else own.set(JSON.stringify(state), { kind, ...state });
    }
    return own.size > 0 ? [...own.values()] : undefined;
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
