export const OWN_MODULES = /\/@(?:vite|react-refresh|id)\b/;

/** Where a Vite server serves any file, below its base. */
export function viteFilePath(absolute: string): string {
  return `@fs/${encodeURI(absolute.replaceAll('\\', '/').replace(/^\//, ''))}`;
}

/** The URL of such a file, as a `file:` URL. Any other stays as it is. */
export function withoutFilePrefix(url: string): string {
  return url.replace(/^https?:\/\/[^?#]*?\/@fs\//, 'file:///');
}
