import type { CDPSession, Page } from 'playwright-core';
import { BoundedMap } from '../../core/bounded-map.ts';
import { ToolError } from '../../core/errors.ts';
import { splitLogin, type HttpLogin } from '../urls.ts';
import { ignore } from './session.ts';

const MAX_ANSWERED = 1000;

/**
 * Answers a server's HTTP authentication with the login that its URL was given with. A document that is loaded from such
 * a URL keeps the login in its address, and `fetch` then refuses every relative one.
 */
export class BasicAuth {
  private readonly logins = new Map<string, HttpLogin>();
  private readonly answered = new BoundedMap<string, true>(MAX_ANSWERED);
  /** Its own, since a session has one set of patterns. */
  private cdp: CDPSession | undefined;

  constructor(private readonly page: Page) {}

  /** Gives the URL without its login. */
  async take(given: string): Promise<string> {
    const { url, login } = splitLogin(given);
    if (!login) return given;
    const { origin } = new URL(url);
    const earlier = this.logins.get(origin)?.username ?? login.username;
    if (earlier !== login.username)
      throw new ToolError(`This tab is "${earlier}" to ${origin}, and a browser keeps such a login. Name another tab.`);
    this.logins.set(origin, login);
    this.cdp ??= await this.listen();
    const patterns = [...this.logins.keys()].map((known) => ({ urlPattern: `${known}/*` }));
    await this.cdp.send('Fetch.enable', { patterns, handleAuthRequests: true });
    return url;
  }

  private async listen(): Promise<CDPSession> {
    const cdp = await this.page.context().newCDPSession(this.page);
    cdp.on(
      'Fetch.requestPaused',
      ({ requestId }) => void cdp.send('Fetch.continueRequest', { requestId }).catch(ignore),
    );
    cdp.on('Fetch.authRequired', ({ requestId, authChallenge: { source, origin } }) => {
      // A second challenge is the server's refusal.
      if (this.answered.has(requestId)) this.logins.delete(origin);
      this.answered.set(requestId, true);
      const login = source === 'Proxy' ? undefined : this.logins.get(origin);
      const response = login ? 'ProvideCredentials' : 'CancelAuth';
      cdp.send('Fetch.continueWithAuth', { requestId, authChallengeResponse: { response, ...login } }).catch(ignore);
    });
    return cdp;
  }
}
