import { isLocalUrl } from '../../../core/local-hosts.ts';
import { askServer } from '../../../core/local-http.ts';
import { isAsset } from '../../../errors/source-maps/loaded-texts.ts';
import type { SheetMethods } from '../../../protocol/inspection.ts';
import type { PageDriver } from '../../driver.ts';
import type { PageModule } from '../page-module.ts';

const MAX_SHEETS = 20;
const MAX_BYTES = 4_000_000;

/** From the browser's memory, else a plain file from a server on this machine. The internet is not asked. */
async function textOf(driver: PageDriver, url: string): Promise<string | undefined> {
  const kept = await driver
    .loaded?.(url)
    ?.text()
    .catch(() => undefined);
  if (kept) return kept;
  if (!isLocalUrl(url) || !isAsset(url)) return undefined;
  const reply = await askServer(url, { timeoutMs: 5000, headers: { accept: 'text/css' }, maxBytes: MAX_BYTES });
  return reply?.status === 200 && reply.headers['content-type']?.startsWith('text/css') ? reply.body : undefined;
}

/** A page may not read stylesheets of another origin, such as an asset server's. Gives those that stay unread. */
export async function supplyForeignSheets(
  module: PageModule<SheetMethods>,
  frame: { driver: PageDriver; ref?: string },
): Promise<string[]> {
  const urls = (await module.call(frame, 'unreadSheets')).slice(0, MAX_SHEETS);
  const texts = await Promise.all(urls.map(async (url) => [url, await textOf(frame.driver, url)] as const));
  return module.call(frame, 'supplySheets', Object.fromEntries(texts));
}
