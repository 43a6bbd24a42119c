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
  // webpack://app/./src/a.js, webpack-internal:///(rsc)/./app/a.tsx, turbopack:///[project]/app/a.tsx
  const bundled = /[\w-]+:\/\/[^/]*\/(?:\[project\]\/|\([\w-]+\)\/(?=\.))?(.*)$/s.exec(bare);
  return bundled ? decoded(bundled[1] ?? '') : bare;
}

/** Such a module ran in an `eval`, so its lines are not those of the file that it names. */
export function isEvaluated(location: string): boolean {
  return location.includes('webpack-internal:///') || /^webpack:\/\/.*\?$/.test(location);
}
