import { quietly, ToolError } from '../core/errors.ts';
import { isLocalHost } from '../core/local-hosts.ts';
import { clip } from '../core/text.ts';

/** A URL as short as it can be from a page: its path if the origin is the same. */
export function shortUrl(url: string, pageUrl: string, length = 120): string {
  const origin = URL.canParse(pageUrl) ? new URL(pageUrl).origin : undefined;
  return clip(origin && url.startsWith(`${origin}/`) ? url.slice(origin.length) : url, length);
}

/** Without its query and fragment. */
export function pathOf(url: string): string {
  return url.replace(/[?#].*/s, '');
}

export interface HttpLogin {
  username: string;
  password: string;
}

/** Takes the `user:password@` out of a URL. */
export function splitLogin(given: string): { url: string; login?: HttpLogin } {
  const url = URL.canParse(given) ? new URL(given) : undefined;
  if (!url?.username && !url?.password) return { url: given };
  const decoded = (part: string): string => quietly(() => decodeURIComponent(part)) ?? part;
  const login = { username: decoded(url.username), password: decoded(url.password) };
  url.username = url.password = '';
  return { url: url.href, login };
}

export function assertWebUrl(url: string): void {
  if (!URL.canParse(url) || !/^https?:$/.test(new URL(url).protocol))
    throw new ToolError(`Only http and https URLs can be opened, not ${url.slice(0, 200)}`);
}

/** An http(s) URL from what a caller gave: a URL, `localhost:3000/a`, or a path on `server`. */
export function resolveUrl(given: string, server: string | undefined): string {
  const text = given.trim();
  const host = /^([\w.-]+|\[::1\])(:\d+)?(?=[/?#]|$)/.exec(text);
  const absolute = host && (host[2] || isLocalHost(host[1] ?? '')) ? `http://${text}` : text;
  const shown = JSON.stringify(clip(given, 200));
  if (/^[a-z][a-z\d+.-]*:/i.test(absolute)) {
    if (!/^https?:/i.test(absolute))
      throw new ToolError(`${shown} is refused: only http and https open. For local files, use start_dev_server.`);
    if (!URL.canParse(absolute)) throw new ToolError(`${shown} is not a valid URL.`);
    return new URL(absolute).href;
  }
  if (!server)
    throw new ToolError(`${shown} is a path, and no dev server is running. Call start_dev_server, or give a full URL.`);
  // An app under a base path, such as Vite's `base`, has its routes below that.
  const { origin, pathname } = new URL(server);
  const prefix = pathname.replace(/\/$/, '');
  const path = `/${text.replace(/^\.?[/\\]+/, '')}`;
  const url = new URL(origin + (`${pathOf(path)}/`.startsWith(`${prefix}/`) ? path : prefix + path));
  // Whether the base itself ends in a slash is the server's to say.
  if (url.pathname.replace(/\/$/, '') === prefix) url.pathname = pathname;
  return url.href;
}
