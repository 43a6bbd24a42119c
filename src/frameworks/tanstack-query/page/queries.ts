import type { Query } from '../../../page/framework.ts';

interface State {
  status: string;
  fetchStatus?: string;
  data?: unknown;
  error?: unknown;
}

/** An observer of one query, of several or of a mutation, or the client. */
interface Held {
  options?: { queryKey?: unknown; mutationKey?: unknown; enabled?: unknown };
  getCurrentResult?(): State;
  getObservers?(): Held[];
  getQueryCache?(): { getAll(): { queryKey: unknown; state: State }[] };
}

function queryOf(key: unknown, { status, fetchStatus = 'idle', data, error }: State, isDisabled = false): Query {
  const activity = fetchStatus === 'idle' ? isDisabled && 'disabled' : fetchStatus;
  return { key, status: activity ? `${status}, ${activity}` : status, data, error: error ?? undefined };
}

export default function read(held: Held): Query[] | undefined {
  if (typeof held.getQueryCache === 'function')
    return held
      .getQueryCache()
      .getAll()
      .map(({ queryKey, state }) => queryOf(queryKey, state));
  if (typeof held.getCurrentResult !== 'function' || !('listeners' in held)) return undefined;
  if (held.getObservers) return held.getObservers().flatMap((observer) => read(observer) ?? []);
  const { queryKey, mutationKey, enabled } = held.options ?? {};
  return [queryOf(queryKey ?? mutationKey ?? 'mutation', held.getCurrentResult(), enabled === false)];
}
