import type { Query } from '../../../page/framework.ts';

interface State {
  status: string;
  fetchStatus?: string;
  data?: unknown;
  error?: unknown;
}

/** An observer of one query, of several or of a mutation, or the client. */
interface Held {
  options?: { queryKey?: unknown; mutationKey?: unknown };
  getCurrentResult?(): State;
  getObservers?(): Held[];
  getQueryCache?(): { getAll(): { queryKey: unknown; state: State }[] };
}

function stateOf({ status, fetchStatus, data, error }: State): Pick<Query, 'status' | 'data' | 'error'> {
  // A query that is pending and idle is disabled, or has nobody who waits for it.
  const activity = fetchStatus === 'idle' ? status === 'pending' && 'not fetching' : fetchStatus;
  return { status: activity ? `${status}, ${activity}` : status, data, error: error ?? undefined };
}

export default function read(held: Held): Query[] | undefined {
  const cached = held.getQueryCache?.().getAll();
  if (cached) return cached.map(({ queryKey, state }) => ({ kind: 'cached', key: queryKey, ...stateOf(state) }));
  if (!held.getCurrentResult || !('listeners' in held)) return undefined;
  if (held.getObservers) return held.getObservers().flatMap((observer) => read(observer) ?? []);
  const { queryKey, mutationKey } = held.options ?? {};
  return [{ kind: queryKey ? 'query' : 'mutation', key: queryKey ?? mutationKey, ...stateOf(held.getCurrentResult()) }];
}
