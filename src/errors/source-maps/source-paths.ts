const LIBRARY =
  /node_modules[\\/_]|[\\/](?:vendor|site-packages|gems)[\\/]|^(?:vendor|internal)\/|^node:|\/@(?:vite|react-refresh|id)\b|^<|^(?:chrome|moz)-extension:/;

export function isLibrary(location: string): boolean {
  return LIBRARY.test(location);
}

export function isServed(location: string): boolean {
  return /^https?:\/\//.test(location);
}

/** Where a Vite server serves any file, below its base. */
export function viteFilePath(absolute: string): string {
  return `@fs/${encodeURI(absolute.replaceAll('\\', '/').replace(/^\//, ''))}`;
}

export function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/**
 * The path inside a frame's location or a map's source: absolute where it names a file on disk, else relative to
 * some folder that is yet to be found.
 */
export function pathIn(location: string): string {
  const bare = location.replace(/\?.*$/s, '');
  // React encodes a server frame's URL once more than it was.
  const fileUrl = /file:\/\/.*/s.exec(bare.startsWith('about:') ? bare.replace(/%25(?=[\dA-F]{2})/g, '%') : bare)?.[0];
  if (fileUrl && URL.canParse(fileUrl) && !new URL(fileUrl).host)
    return decoded(new URL(fileUrl).pathname).replace(/^\/(?=[A-Z]:)/i, '');
  if (isServed(bare)) {
    const pathname = decoded(bare.replace(/^https?:\/\/[^/]*|#.*$/g, '')).replace(/\/$|^$/, '/index.html');
    const onDisk = /\/@fs(?:\/(?=[A-Z]:)|(?=\/))(.*)/.exec(pathname)?.[1];
    return onDisk ?? pathname.replace(/^\/(?:_nuxt\/)?/, '');
  }
  // webpack://app/./src/a.js, webpack-internal:///(rsc)/./app/a.tsx, turbopack:///[project]/app/a.tsx
  const bundled = /[\w-]+:\/\/[^/]*\/(?:\[project\]\/|\([\w-]+\)\/(?=\.))?(.*)$/s.exec(
    bare.replace(/^about:\/\/React\/\w+\//, ''),
  );
  return bundled ? decoded(bundled[1] ?? '') : bare;
}
