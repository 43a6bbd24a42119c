import type { StorageArea, StorageEntry, StorageMethods } from '../protocol/storage.ts';
import { PageError } from './dom/page-error.ts';
import { clip } from './dom/text.ts';

/** Where `set` puts a response. */
const OUR_CACHE = 'web-dev-mcp';

interface Area {
  entries(): StorageEntry[] | Promise<StorageEntry[]>;
  set(entry: StorageEntry): void | Promise<void>;
  remove(entry: StorageEntry): void | Promise<unknown>;
}

function webStorage(store: Storage): Area {
  const keys = (): string[] => Array.from({ length: store.length }, (_, index) => store.key(index) ?? '').sort();
  return {
    entries: () => keys().map((key) => ({ key, value: store.getItem(key) ?? '' })),
    set: ({ key, value }) => store.setItem(key, value),
    remove: ({ key }) => store.removeItem(key),
  };
}

const cookies: Area = {
  entries: () =>
    document.cookie
      .split('; ')
      .filter(Boolean)
      .map((pair) => ({ key: pair.split('=', 1)[0] ?? '', value: pair.slice(pair.indexOf('=') + 1) })),
  set({ key, value }) {
    document.cookie = `${key}=${value}; path=/`;
    if (!document.cookie.split('; ').includes(`${key}=${value}`)) {
      throw new PageError(`The browser refused the cookie ${key}: it may be HttpOnly. Use the server's own tab.`);
    }
  },
  remove({ key }) {
    // A page is not told a cookie's path, so each that it could have is tried.
    const paths = location.pathname.split('/').map((_, index, parts) => parts.slice(0, index + 1).join('/') || '/');
    for (const path of paths) document.cookie = `${key}=; path=${path}; max-age=0`;
  },
};

function cacheStorage(): Area {
  if (!('caches' in window)) throw new PageError('This page has no cache storage: that needs https or localhost.');
  async function entriesOf(name: string): Promise<StorageEntry[]> {
    const requests = await (await caches.open(name)).keys();
    return requests.map(({ url }) => ({ key: url.replace(location.origin, ''), value: '', detail: name }));
  }
  return {
    entries: async () => (await Promise.all((await caches.keys()).map(entriesOf))).flat(),
    async set({ key, value }) {
      const holder = (await this.entries()).find((entry) => entry.key === key)?.detail;
      await (await caches.open(holder ?? OUR_CACHE)).put(key, new Response(value));
    },
    remove: async ({ key, detail = '' }) => (await caches.open(detail)).delete(key),
  };
}

function areaNamed(name: StorageArea): Area {
  if (name === 'cookie') return cookies;
  return name === 'cache' ? cacheStorage() : webStorage(name === 'local' ? localStorage : sessionStorage);
}

async function entriesAt(name: StorageArea, key: string | undefined): Promise<StorageEntry[]> {
  const all = await areaNamed(name).entries();
  const wanted = name === 'cache' ? key?.replace(location.origin, '') : key;
  return all.filter((entry) => wanted === undefined || entry.key === wanted || entry.detail === wanted);
}

export const storage: StorageMethods = {
  async read(name, key, longest) {
    const found = await entriesAt(name, key);
    for (const entry of found) {
      const isOneResponse = name === 'cache' && key !== undefined && entry.detail !== key;
      if (isOneResponse)
        entry.value = (await (await caches.match(entry.key, { cacheName: entry.detail }))?.text()) ?? '';
      entry.value = clip(entry.value, longest);
    }
    return found;
  },
  async write(name, entries) {
    for (const entry of entries) await areaNamed(name).set(entry);
  },
  async remove(name, key) {
    const found = await entriesAt(name, key);
    for (const entry of found) await areaNamed(name).remove(entry);
    if (name === 'cache')
      for (const cache of await caches.keys()) if ((key ?? cache) === cache) await caches.delete(cache);
    return found.length - (await entriesAt(name, key)).length;
  },
  databases: async () => (await indexedDB.databases()).flatMap(({ name }) => name ?? []),
};
