import { FORCE, forceOf, wordsOf } from '../../browser/addresses/words.ts';
import type { PageDriver } from '../../browser/driver.ts';
import { PlaywrightDriver } from '../../browser/playwright/playwright-driver.ts';
import { ignore } from '../../browser/playwright/session.ts';
import { withoutFragment } from '../../protocol/addresses.ts';

export interface HeldRequest {
  method: string;
  url: string;
  isDocument: boolean;
}

const WATCHED = ['Document', 'XHR', 'Fetch'] as const;
/** Pages also read with POST, and keep their components and their login fresh with it. */
const UPKEEP = /^(?:update|create|verify|store|renew)$/;

/** For what a page's script sends by itself. Paths that begin with `_` or `@` are a dev server's own. */
function mayChangeData(method: string, url: string): boolean {
  const { pathname } = new URL(url);
  if (/^\/[_@]/.test(pathname)) return false;
  if (/^(?:PUT|PATCH|DELETE)$/.test(method)) return true;
  const verbs = pathname.split('/').flatMap((segment) => {
    const words = wordsOf(segment);
    return words.length <= 3 && !segment.includes('.') ? words.slice(0, 1) : [];
  });
  const least = method === 'POST' ? FORCE.changing : FORCE.destructive;
  return verbs.some((verb) => forceOf(verb) >= least && !UPKEEP.test(verb));
}

/** Stops, before it is sent, what a page that was safe to open leads on to: a redirect, a frame, a script's request. */
export class RequestGuard {
  private held: HeldRequest[] = [];
  private expected = '';
  private driver?: PageDriver;

  constructor(private readonly mayOpen: (url: string) => boolean | undefined) {}

  /** Lets `url` through. A tab that has crashed has a new driver, so this is called for each page. */
  async admit(driver: PageDriver, url: string): Promise<void> {
    this.expected = withoutFragment(url);
    this.held = [];
    if (driver === this.driver || !(driver instanceof PlaywrightDriver)) return;
    this.driver = driver;
    const { cdp } = driver;
    cdp.on('Fetch.requestPaused', ({ requestId, request: { method, url: target }, resourceType }) => {
      const request = { method, url: target, isDocument: resourceType === 'Document' };
      if (this.allows(request)) return void cdp.send('Fetch.continueRequest', { requestId }).catch(ignore);
      this.held.push(request);
      cdp.send('Fetch.failRequest', { requestId, errorReason: 'Aborted' }).catch(ignore);
    });
    await cdp.send('Fetch.enable', { patterns: WATCHED.map((resourceType) => ({ resourceType })) });
  }

  /** Since the last `admit`. */
  get stopped(): HeldRequest[] {
    return this.held;
  }

  private allows({ method, url, isDocument }: HeldRequest): boolean {
    if (!isDocument) return !mayChangeData(method, url);
    return method === 'GET' && (url === this.expected || (this.mayOpen(url) ?? !mayChangeData(method, url)));
  }
}
