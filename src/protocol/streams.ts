/** What is kept of the messages of a WebSocket or an event stream, whichever driver hears them. */
import type { RequestEvent, StreamMessage, StreamMessages } from './events.ts';
import { matchesAny, type PageFacts } from './page-facts.ts';
import { RESERVED_PREFIX } from './reports.ts';

/** The first say how it logged in and what it subscribed to, so they outlast any number of later ones. */
export const MESSAGES_KEPT = { first: 5, all: 30, length: 2000 };

export function noMessages(): StreamMessages {
  return { kept: [], count: 0 };
}

export function keepMessage(messages: StreamMessages, message: StreamMessage): void {
  const { first, all, length } = MESSAGES_KEPT;
  // Joined anew, because a slice would keep the whole of a large message in memory.
  const data = message.data.length > length ? [message.data.slice(0, length), '…'].join('') : message.data;
  const event = message.event === 'message' ? undefined : message.event?.slice(0, 100);
  messages.count += 1;
  if (messages.kept.push({ ...message, event, data }) > all) messages.kept.splice(first, 1);
}

export function binaryText(bytes: number): string {
  return `(binary, ${bytes} bytes)`;
}

/** A dev server's hot reload, or a proxied page's line to us. */
export function isToolingSocket({ resource, url, stack = '' }: RequestEvent, { toolingSockets }: PageFacts): boolean {
  if (resource !== 'socket') return false;
  return url.includes(RESERVED_PREFIX) || matchesAny(toolingSockets, `${url}\n${stack}`);
}
