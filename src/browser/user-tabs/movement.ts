// Following a user's tab from document to document, with no word from the browser but what each document sends.
import { ToolError } from '../../core/errors.ts';
import type { Settled } from '../../protocol/commands.ts';
import type { TabCommands } from '../../protocol/user-tab.ts';
import { isDown } from '../broker/origins.ts';
import { ANSWER_MS, ifDocumentGone } from '../retries.ts';
import { shortUrl } from '../urls.ts';
import type { TabChannel } from './channel.ts';

type Destination = Parameters<TabCommands['go']>[0];

export async function moveTab(channel: TabChannel, to: Destination, limitMs: number): Promise<{ status?: number }> {
  // The browser's error page has no script of ours to come back by.
  if (await isDown(channel.url)) {
    const { origin } = new URL(channel.url);
    throw new ToolError(`Nothing is listening at ${origin}, so the user's tab stays as it is. Start the dev server.`);
  }
  await channel.until(() => channel.isConnected, limitMs);
  const { moves } = channel;
  if (!(await channel.perform('go', [to]).catch(ifDocumentGone(true)))) return {};
  const arrival = channel.until(() => channel.moves > moves && channel.leavingFor === undefined, limitMs);
  if (await arrival.finally(() => (channel.leavingFor = undefined))) return { status: channel.status };
  throw new ToolError(
    `No page arrived within ${limitMs / 1000} s: the server is slow or gave a download, or the browser is asking the person whether to leave.`,
  );
}

/** Waits until one document has come to rest without setting off for another. */
export async function settleTab(channel: TabChannel, ceilingMs: number): Promise<Settled> {
  const deadline = Date.now() + ceilingMs;
  const left = (): number => Math.max(deadline - Date.now(), 0);
  const isThere = (): boolean => channel.isConnected && channel.leavingFor === undefined;
  try {
    while (await channel.until(isThere, left())) {
      const resting = channel.perform('rest', [left()], { limitMs: left() + ANSWER_MS, signal: channel.signal });
      const settled = await resting.catch(ifDocumentGone(undefined));
      if (settled && isThere()) return settled;
      if (left() === 0) break;
    }
    const target = shortUrl(channel.leavingFor ?? 'another page', channel.url);
    return {
      pending: [
        `navigation to ${target}${channel.isConnected ? '' : ', where the tab has not reconnected (is it a page of the app?)'}`,
      ],
    };
  } finally {
    // The server may have answered with a download or with nothing, and a page is not told of either.
    channel.leavingFor = undefined;
    if (channel.isConnected) channel.run('endAction', []).catch(() => {});
  }
}
