import type { Rendered } from '../../protocol/inspection.ts';

const MOST_CAUSES = 20;
const COMPARED = { depth: 3, keys: 50 };

export const FIRST_RENDER = 'mount';
export const PARENT = 'its parent, with no prop changed';

/** Whether two values have the same content, as far as a short look tells. Calls no getter. */
function looksSame(a: unknown, b: unknown, depth = COMPARED.depth): boolean {
  if (Object.is(a, b)) return true;
  const isPlain = (value: unknown): value is object =>
    Array.isArray(value) || (typeof value === 'object' && value?.constructor === Object);
  if (!isPlain(a) || !isPlain(b) || depth === 0) return false;
  const keys = Object.keys(a);
  if (keys.length > COMPARED.keys || keys.length !== Object.keys(b).length) return false;
  return keys.every((key) => {
    const [one, other] = [a, b].map((owner) => Object.getOwnPropertyDescriptor(owner, key));
    return !one?.get && other !== undefined && looksSame(one?.value, other.value, depth - 1);
  });
}

/** `prop onPick (a new function)`, for each name whose value is another than it was. */
export function changesIn(kind: string, before: object, after: object): string[] {
  return [...new Set([...Object.keys(before), ...Object.keys(after)])].flatMap((name) => {
    const [was, is]: unknown[] = [before, after].map((values): unknown => Reflect.get(values, name));
    if (Object.is(was, is)) return [];
    if (typeof was === 'function' && typeof is === 'function') return `${kind} ${name} (a new function)`;
    return `${kind} ${name}${looksSame(was, is) ? ' (new, but equal)' : ''}`;
  });
}

/** Adds up renders by component and by the one that uses it, which is the only place that a library's component has. */
export class RenderTally {
  private readonly byUser = new Map<unknown, Map<unknown, Rendered>>();

  get components(): Rendered[] {
    return [...this.byUser.values()].flatMap((used) => [...used.values()]);
  }

  /** `describe` is asked until it has told where the component's own code is. */
  add(
    [type, user]: [type: unknown, user: unknown],
    ms: number,
    causes: string[],
    describe: () => Pick<Rendered, 'step' | 'writes'>,
  ): void {
    const used = this.byUser.get(user) ?? new Map<unknown, Rendered>();
    const known = used.get(type) ?? { ...describe(), count: 0, ms: 0, causes: {} };
    if (!known.writes && known.count > 0 && known.count < MOST_CAUSES) known.writes = describe().writes;
    known.count += 1;
    known.ms += ms;
    for (const cause of new Set(causes)) {
      if (cause in known.causes || Object.keys(known.causes).length < MOST_CAUSES)
        known.causes[cause] = (known.causes[cause] ?? 0) + 1;
    }
    this.byUser.set(user, used.set(type, known));
  }
}
