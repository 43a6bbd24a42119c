import { decodeText } from '../../../core/decode.ts';
import { isLocalUrl } from '../../../core/local-hosts.ts';
import { askServer } from '../../../core/local-http.ts';
import type { SheetMethods } from '../../../protocol/inspection.ts';
import type { PageDriver } from '../../browser/driver.ts';
import { isOwnBrowser } from '../own-browser.ts';
import type { PageModule } from '../page-module.ts';

const MAX_SHEETS = 20;
const MAX_BYTES = 4_000_000;

/** From the browser's memory, else from a server on this machine. Nothing is asked of the internet. */
async function textOf(driver: PageDriver, url: string): Promise<string | undefined> {
  if (isOwnBrowser(driver)) {
    const kept = await driver.cdp
      .send('Page.getFrameTree')
      .then(({ frameTree }) => driver.cdp.send('Page.getResourceContent', { frameId: frameTree.frame.id, url }))
      .catch(() => undefined);
    if (kept?.content) return kept.base64Encoded ? decodeText(Buffer.from(kept.content, 'base64')) : kept.content;
  }
  if (!isLocalUrl(url)) return undefined;
  const reply = await askServer(url, { timeoutMs: 5000, headers: { accept: 'text/css' }, maxBytes: MAX_BYTES });
  return reply?.status === 200 && reply.headers['content-type']?.startsWith('text/css') ? reply.body : undefined;
}

/** A page may not read stylesheets of another origin, such as Vite's beside Laravel. Gives those that stay unread. */
export async function supplyForeignSheets(
  module: PageModule<SheetMethods>,
  frame: { driver: PageDriver; ref?: string },
): Promise<string[]> {
  const urls = (await module.call(frame, 'unreadSheets')).slice(0, MAX_SHEETS);
  const texts = await Promise.all(urls.map(async (url) => [url, await textOf(frame.driver, url)] as const));
  return module.call(frame, 'supplySheets', Object.fromEntries(texts));
}
