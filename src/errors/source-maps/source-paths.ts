import { pathInBundle } from '../../core/bundlers.ts';
import { quietly } from '../../core/errors.ts';

const LIBRARY =
  /node_modules[\\/_]|[\\/](?:vendor|site-packages|gems)[\\/]|^(?:vendor|internal)\/|^node:|^<|^(?:chrome|moz)-extension:/;

export function isLibrary(location: string): boolean {
  return LIBRARY.test(location);
}

export function isServed(location: string): boolean {
  return /^https?:\/\//.test(location);
}

export function decoded(text: string): string {
  return quietly(() => decodeURIComponent(text)) ?? text;
}

/**
 * The path inside a frame's location or a map's source: absolute where it names a file on disk, else relative to
 * some folder that is yet to be found.
 */
export function pathIn(location: string): string {
  const bare = location.replace(/\?.*$/s, '');
  const fileUrl = /file:\/\/.*/s.exec(bare)?.[0];
  if (fileUrl && URL.canParse(fileUrl) && !new URL(fileUrl).host)
    return decoded(new URL(fileUrl).pathname).replace(/^\/(?=[A-Z]:)/i, '');
  if (isServed(bare))
    return decoded(bare.replace(/^https?:\/\/[^/]*|#.*$/g, ''))
      .replace(/\/$|^$/, '/index.html')
      .slice(1);
  const bundled = pathInBundle(bare);
  return bundled === undefined ? bare : decoded(bundled);
}
