import type { Page } from 'playwright-core';
import { BoundedMap } from '../../core/bounded-map.ts';
import { decodeText } from '../../core/decode.ts';
import { within } from '../../core/waiting.ts';
import { isAsset, type Loaded } from '../../errors/source-maps/loaded-texts.ts';
import { withoutFragment } from '../../protocol/addresses.ts';
import { ignore, type Session } from './session.ts';

const KEPT_TYPES = new Set(['Document', 'Script', 'Stylesheet']);
const URLS_KEPT = 2000;
/** An inline script runs, and may throw, while the rest of its document is still on the way. */
const ARRIVAL_WAIT_MS = 500;
const READ_MS = 3000;
const MAX_CHUNKS = 100;

/**
 * Reads documents, scripts and stylesheets from the browser's memory. Not with `Page.getResourceContent` or
 * Playwright's `response.body()`: both load anew what the browser has not kept.
 */
export class KeptTexts {
  private readonly known = new BoundedMap<string, Loaded>(URLS_KEPT);
  private readonly arriving = new BoundedMap<string, () => void>(URLS_KEPT);

  private page: Page | undefined;

  constructor(private readonly session: Session) {
    const { cdp } = session;
    const expect = (requestId: string, url: string): void => {
      const arrival = new Promise<void>((arrived) => this.arriving.set(requestId, arrived));
      this.note(url, async () => {
        await within(ARRIVAL_WAIT_MS, arrival);
        return (await this.fromNetwork(requestId)) || (isAsset(url) ? undefined : this.fromScripts(url));
      });
    };
    cdp.on('Network.requestWillBeSent', ({ requestId, request: { url }, type = '' }) => {
      if (KEPT_TYPES.has(type)) expect(requestId, url);
    });
    // A new popup may close at any moment, and take its document along. The browser holds back what is asked during a
    // navigation until the document exists, so these come before its first timer.
    cdp.on('Network.requestWillBeSent', ({ requestId, request: { url }, type }) => {
      if (type !== 'Document' || !session.opener) return;
      const later = this.get(url);
      const early = cdp.send('Network.streamResourceContent', { requestId }).catch(ignore);
      const whole = this.fromNetwork(requestId);
      const chunks: string[] = [];
      const receive = ({ requestId: id, data }: { requestId: string; data?: string }): void => {
        if (id === requestId && data && chunks.length < MAX_CHUNKS) chunks.push(data);
      };
      cdp.on('Network.dataReceived', receive);
      this.note(url, async () => {
        const kept = (await whole) || (await later?.text());
        const parts = [(await early)?.bufferedData ?? '', ...chunks].map((part) => Buffer.from(part, 'base64'));
        return kept || decodeText(Buffer.concat(parts));
      });
    });
    const ended = ({ requestId }: { requestId: string }): void => {
      this.arriving.get(requestId)?.();
      this.arriving.delete(requestId);
    };
    cdp.on('Network.loadingFinished', ended);
    cdp.on('Network.loadingFailed', ended);
  }

  /** Playwright gives a popup's page only once it has a document. */
  belongTo(page: Page): void {
    this.page = page;
    const opened = page.url();
    if (!this.known.has(opened)) this.note(opened, () => this.fromScripts(opened));
  }

  get(url: string): Loaded | undefined {
    return this.known.get(url);
  }

  private note(url: string, read: () => Promise<string | undefined>): void {
    let text: Promise<string | undefined> | undefined;
    this.known.set(withoutFragment(url), { at: Date.now(), text: () => (text ??= within(READ_MS, read())) });
  }

  private async fromNetwork(requestId: string): Promise<string | undefined> {
    const reply = await this.session.cdp.send('Network.getResponseBody', { requestId }).catch(ignore);
    return reply?.base64Encoded ? decodeText(Buffer.from(reply.body, 'base64')) : reply?.body;
  }

  /** The scripts that the engine has from this address, each at its own line, with nothing between them. */
  private async fromScripts(address: string): Promise<string | undefined> {
    const cdp = await this.page?.context().newCDPSession(this.page).catch(ignore);
    if (!cdp) return undefined;
    try {
      const found: { scriptId: string; startLine: number }[] = [];
      cdp.on(
        'Debugger.scriptParsed',
        (script) => withoutFragment(script.url) === withoutFragment(address) && found.push(script),
      );
      await cdp.send('Debugger.enable');
      const lines: string[] = [];
      for (const { scriptId, startLine } of found) {
        const { scriptSource } = await cdp.send('Debugger.getScriptSource', { scriptId });
        for (const [index, line] of scriptSource.split('\n').entries()) lines[startLine + index] ||= line;
      }
      return lines.join('\n');
    } finally {
      await cdp.detach().catch(ignore);
    }
  }
}
