import { epochTime } from '../natives.ts';
import { framesOf } from '../stack.ts';
import type { Outbox } from './outbox.ts';

const MAX_LENGTH = 4096;

/** The rule that a cookie breaks. Not a wrong Domain: scripts find the site's by trying each, and expect refusals. */
function faultOf(pair: string, attributes: string[]): string | undefined {
  const has = (pattern: RegExp): boolean => attributes.some((attribute) => pattern.test(attribute));
  const isSecure = has(/^secure$/i);
  if (has(/^httponly$/i)) return 'a script may not set HttpOnly';
  if (has(/^samesite=none$/i) && !isSecure) return 'SameSite=None needs Secure';
  if (isSecure && !isSecureContext) return 'it is Secure, and the connection is not HTTPS';
  if (pair.length > MAX_LENGTH + 1) return `its name and value are over ${MAX_LENGTH} bytes`;
  const breaksHost = /^__Host-/i.test(pair) && (has(/^domain=/i) || !has(/^path=\/$/i));
  if (breaksHost || (/^__(?:Host|Secure)-/i.test(pair) && !isSecure))
    return 'its prefix needs Secure, and __Host- also Path=/ and no Domain';
  return undefined;
}

/** Writing a cookie that the browser refuses throws nothing. */
export function captureCookies(outbox: Outbox): void {
  const native = Object.getOwnPropertyDescriptor(Document.prototype, 'cookie');
  if (!native || window !== top) return;
  Object.defineProperty(Document.prototype, 'cookie', {
    ...native,
    set(this: Document, line: unknown) {
      native.set?.call(this, line);
      const [pair = '', ...attributes] = String(line)
        .split(';')
        .map((part) => part.trim());
      const [, name] = /^([^=]{1,100})=./.exec(pair) ?? [];
      const fault = name && faultOf(pair, attributes);
      if (!fault || this.cookie.split('; ').includes(pair)) return;
      const text = `The browser refused the cookie "${name}" from a script: ${fault}`;
      const entry = { type: 'console', time: epochTime(), level: 'error', text, stack: framesOf(new Error()) } as const;
      outbox.offer('error', text, false, () => () => ({ ...entry, count: 1 }));
    },
  });
}
