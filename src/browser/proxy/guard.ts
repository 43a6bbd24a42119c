import type { IncomingMessage } from 'node:http';
import { isAllowedOrigin } from '../broker/origins.ts';

/** Keeps other sites' pages out: by Origin, and by Host, which gives away a name that was rebound to loopback. */
export class Guard {
  private lastAllowedHost?: string;

  constructor(private readonly extraOrigins: readonly string[]) {}

  /** Why the request is refused, if it is. */
  refusal({ headers, url }: IncomingMessage): string | undefined {
    const { host = '', origin } = headers;
    if (host !== this.lastAllowedHost) {
      const isWellFormed = /^[\w.-]+(?::\d+)?$/.test(host);
      if (!isWellFormed || !this.allows(`http://${host}`))
        return 'This Host is not allowed. Add it with --tab-origins.';
      this.lastAllowedHost = host;
    }
    // Under `Referrer-Policy: no-referrer`, a page's own form is sent with the Origin "null".
    const isOwnForm = origin === 'null' && headers['sec-fetch-site'] === 'same-origin';
    if (origin !== undefined && origin !== `http://${host}` && !isOwnForm && !this.allows(origin))
      return 'This Origin is not allowed. Add it with --tab-origins.';
    return url?.startsWith('/') ? undefined : 'This proxy serves one app. Ask it for a path.';
  }

  private allows(origin: string): boolean {
    return isAllowedOrigin(origin, this.extraOrigins);
  }
}
