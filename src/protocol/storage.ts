/** What the `storage` module of the page does. */

export type StorageArea = 'local' | 'session' | 'cookie' | 'cache';

export interface StorageEntry {
  key: string;
  value: string;
  /** A cookie's attributes, or the name of the cache that holds the entry. */
  detail?: string;
}

export interface StorageMethods {
  /** All entries, or those of one key. A cache's key is its name or a URL in it. Values are cut at `longest`. */
  read(area: StorageArea, key: string | undefined, longest: number): Promise<StorageEntry[]>;
  write(area: StorageArea, entries: StorageEntry[]): Promise<void>;
  /** One key, or with none all of the area. Gives how many entries went. */
  remove(area: StorageArea, key: string | undefined): Promise<number>;
  /** The names of the page's IndexedDB databases. */
  databases(): Promise<string[]>;
}
