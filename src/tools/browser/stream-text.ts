import type { App } from '../../core/app.ts';
import { clip, counted, indent, lines } from '../../core/text.ts';
import type { StreamMessage, StreamMessages } from '../../protocol/events.ts';
import { MESSAGES_KEPT } from '../../protocol/streams.ts';

/** Characters for all messages together, and for one. */
const SHOWN = { all: 4500, each: 1500 };

/** Masked before they are cut, so that no half of a secret is left. */
export async function shownMessages(app: App, messages?: StreamMessages): Promise<StreamMessages | undefined> {
  if (!messages) return undefined;
  const masker = await app.redactor.quickMasker();
  const length = Math.min(SHOWN.each, Math.floor(SHOWN.all / messages.kept.length));
  return { ...messages, kept: messages.kept.map((one) => ({ ...one, data: clip(masker.text(one.data), length) })) };
}

function messageLine({ afterMs, direction, event, data }: StreamMessage): string {
  const text = `+${(afterMs / 1000).toFixed(2)} s ${direction}${event ? ` ${event}` : ''}: ${data}`;
  return text.replace(/\r\n?|\n/g, '\\n');
}

export function streamText(messages: StreamMessages | undefined): string {
  if (!messages) return '';
  const { kept, count, isUnobserved } = messages;
  if (isUnobserved) return 'its messages were not observed';
  const shown = kept.map(messageLine);
  if (count > kept.length)
    shown.splice(MESSAGES_KEPT.first, 0, `[${counted(count - kept.length, 'message')} not kept]`);
  return lines(counted(count, 'message'), indent(lines(shown)));
}
