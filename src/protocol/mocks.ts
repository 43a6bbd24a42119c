import { isModuleName, matchesAny, type PageFacts } from './page-facts.ts';

export interface Mock {
  urlPattern: string;
  /** Default: any. */
  method?: string;
  status?: number;
  body?: string;
  contentType?: string;
  delayMs?: number;
  abort?: boolean;
}

/** The `mock` module of the page, for a tab whose network we do not control. */
export interface MockMethods {
  setMocks(mocks: Mock[]): void;
  reset(): void;
}

/** `*` stands for any text. Not a regular expression, which could take for ever. */
function fitsGlob(text: string, pattern: string): boolean {
  const [first = '', ...parts] = pattern.split('*');
  const last = parts.pop() ?? '';
  if (!text.startsWith(first)) return false;
  let from = first.length;
  for (const part of parts) {
    const at = text.indexOf(part, from);
    if (at < 0) return false;
    from = at + part.length;
  }
  return text.endsWith(last) && text.length - last.length >= from;
}

function fits(url: URL, pattern: string, facts: PageFacts): boolean {
  // `/api/users` is not meant for the module /src/api/users.ts.
  const folders = [/\/(?:src|node_modules|resources)\//, ...facts.modulePaths];
  if (isModuleName(url.pathname, facts) && matchesAny(folders, url.pathname) && !/\.\w+\**$/.test(pattern))
    return false;
  if (!pattern.includes('*')) return url.href.includes(pattern);
  const paths = [url.pathname, url.pathname + url.search];
  return paths.some((path) =>
    [url.origin + path, url.host + path, path, path.slice(1)].some((text) => fitsGlob(text, pattern)),
  );
}

/** The newest that fits. */
export function mockFor(mocks: Mock[], method: string, url: URL, facts: PageFacts): Mock | undefined {
  return mocks.findLast((mock) => (mock.method ?? method) === method && fits(url, mock.urlPattern, facts));
}

/** Undefined for a mock that only delays the real reply. */
export function replyOf({
  status,
  body,
  contentType,
}: Mock): { status: number; body: string; contentType: string } | undefined {
  if (status === undefined && body === undefined) return undefined;
  const guessed = /^\s*(?:[[{"]|(?:null|true|false|-?[\d.]+)\s*$)/.test(body ?? '')
    ? 'application/json'
    : /^\s*</.test(body ?? '')
      ? 'text/html'
      : 'text/plain';
  return { status: status ?? 200, body: body ?? '', contentType: contentType ?? `${guessed}; charset=utf-8` };
}
