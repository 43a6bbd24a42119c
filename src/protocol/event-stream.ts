import { createParser, type EventSourceMessage } from 'eventsource-parser';

const LONGEST_EVENT = 4_000_000;

/** Gives a function that takes the bytes of a `text/event-stream` body, piece by piece. */
export function eventReader(onEvent: (event: EventSourceMessage) => void): (bytes: Uint8Array) => void {
  const decoder = new TextDecoder();
  const parser = createParser({
    onEvent,
    maxBufferSize: LONGEST_EVENT,
    onError({ type }) {
      if (type !== 'max-buffer-size-exceeded') return;
      onEvent({ data: '(an event too large to keep)' });
      parser.reset();
    },
  });
  return (bytes) => parser.feed(decoder.decode(bytes, { stream: true }));
}
