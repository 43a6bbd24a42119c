import type { Source } from '../sql/secret-columns.ts';
import { callsIn, wayOutIn } from '../sql/statement.ts';
import { folded, is, nameOf, tokensOf, type Dialect, type Token } from '../sql/tokens.ts';
import type { Named, Session } from './session.ts';

export type Reached = Named & Source;

/** PostgreSQL calls these volatile only because their results vary. */
const HARMLESS =
  /^(?:random\w*|clock_timestamp|timeofday|gen_random_\w+|gen_salt|uuid_generate_\w+|uuidv\d|currval|lastval|current_query|pg_(?:sleep\w*|\w+_size|lock_status|blocking_pids|sequence_last_value|is_in_recovery|partition_\w+|stat_get_\w+|stat_statements|current_wal_\w+))$/;

/** The tables, views and functions that a statement names, and those that they name in turn. */
export async function reachedBy(
  session: Session,
  tokens: Token[],
  dialect: Dialect,
  isWrite: boolean,
): Promise<Reached[]> {
  const reached: Reached[] = [];
  const [relations, calls] = [new Set<string>(), new Set<string>()];
  const hidden = new Map<string, Named[]>();
  for (let fresh = [{ tokens, setsOff: [] as string[] | undefined }]; fresh.length > 0;) {
    const setOff = fresh.flatMap(({ setsOff = [] }) => (isWrite ? setsOff.map(folded) : []));
    const names = [...fresh.flatMap((one) => one.tokens.flatMap((token) => nameOf(token) ?? [])), ...setOff];
    for (const name of [...fresh.flatMap((one) => callsIn(one.tokens)), ...setOff]) calls.add(name);
    const unknown = [...new Set(names)].filter((name) => !relations.has(name));
    for (const name of unknown) relations.add(name);
    for (const named of unknown.length > 0 ? await session.lookUp(unknown) : [])
      hidden.set(folded(named.name), [...(hidden.get(folded(named.name)) ?? []), named]);

    // A function counts from when something calls it: a column may bear its name.
    const found: Reached[] = [];
    for (const [name, all] of hidden) {
      const counts = (named: Named): boolean => named.kind !== 'function' || calls.has(name);
      found.push(
        ...all.filter(counts).map((named) => ({ ...named, name, tokens: tokensOf(named.definition ?? '', dialect) })),
      );
      hidden.set(
        name,
        all.filter((named) => !counts(named)),
      );
    }
    reached.push(...found);
    fresh = found.map((one) => ({ tokens: one.tokens, setsOff: one.setsOff }));
  }
  return reached;
}

/** Says which of them may do what neither a read-only transaction stops nor a rollback undoes. */
export function lastingEffectIn(reached: Reached[]): string | undefined {
  for (const { kind, name, tokens, isOpaque } of reached) {
    const way = wayOutIn(tokens);
    if (way) return `the ${kind} ${name} uses ${way}`;
    if (kind !== 'function') continue;
    if (isOpaque && !HARMLESS.test(name)) return `${name}() may do more than read`;
    const opensStatement = (at: number): boolean =>
      is(tokens[at - 1], ';', 'begin', 'then', 'else', 'loop') || at === 0;
    const isUnread = (token: Token, at: number): boolean =>
      token.kind === 'disguised' ||
      is(token, 'execute') ||
      (is(token, 'copy', 'load', 'do', 'kill') && opensStatement(at));
    if (tokens.some(isUnread)) return `${name}() runs SQL that cannot be checked`;
  }
  return undefined;
}
