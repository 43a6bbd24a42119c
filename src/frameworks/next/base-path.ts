import { askServer } from '../../core/local-http.ts';
import type { Package } from '../../project/package.ts';

const ASK_MS = 60_000;

/** Next prints its address without it. Where the config computes it, the links of Next's own 404 page show it. */
export async function nextBasePath(pkg: Package, url: string): Promise<string | undefined> {
  const config = pkg.textMatching(/^next\.config\./).replace(/^\s*(?:\/\/|\/?\*).*/gm, '');
  // A redirect or a rewrite may have `basePath: false`.
  if (!/\bbasePath\b(?!\s*:\s*false)/.test(config)) return undefined;
  const reply = await askServer(url, { timeoutMs: ASK_MS, headers: { accept: 'text/html' } });
  // A config that sets it only for production serves its pages at the root.
  if (!reply || reply.status === 200) return undefined;
  const written = /\bbasePath\s*[:=]\s*["'`](\/[^"'`$\s]+)["'`]/.exec(config)?.[1];
  const linked = /\bsrc="(\/[^"]*?)\/_next\/static\//.exec(reply.body)?.[1];
  const isAtRoot = reply.body.includes('src="/_next/static/');
  return isAtRoot ? undefined : (written ?? (/\bassetPrefix\b/.test(config) ? undefined : linked));
}
