import type { Query } from '../../../page/framework.ts';

interface Entry {
  /** The key as the app gave it. */
  _k?: unknown;
  data?: unknown;
  error?: unknown;
  isLoading?: boolean;
  isValidating?: boolean;
}

/** `useSWR` memoises by its cache and key, so React holds `[value, [cache, key]]` for it. */
export default function read(held: object): Query[] | undefined {
  const dependencies: unknown = Array.isArray(held) && held[1];
  const [cache, key] = Array.isArray(dependencies) && dependencies.length === 2 ? (dependencies as unknown[]) : [];
  const entry = cache instanceof Map ? (cache.get(key) as Entry | undefined) : undefined;
  if (typeof entry !== 'object' || !entry || !('_k' in entry || 'isValidating' in entry)) return undefined;
  const { _k: given = key, data, error, isLoading, isValidating } = entry;
  const status = error === undefined ? (data !== undefined ? 'success' : isLoading ? 'loading' : 'idle') : 'error';
  return [
    {
      kind: 'query',
      key: given,
      status: isValidating && status !== 'loading' ? `${status}, revalidating` : status,
      data,
      error,
    },
  ];
}
