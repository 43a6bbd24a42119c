import { z } from 'zod';
import { tryParseJson } from '../../core/json.ts';
import { clip } from '../../core/text.ts';
import type { ProbeEvent, ProbeRecord } from '../../project/abilities/probe.ts';

// The app can write what it likes to its probe's file, so each record is checked and cut to size.

const MOST = { frames: 60, values: 30, events: 3000 };

const text = (length: number): z.ZodType<string> => z.string().transform((given) => clip(given, length));
/** Other languages have one word for null and absent. */
const maybe = <Value>(schema: z.ZodType<Value>): z.ZodOptional<z.ZodType<Value | undefined>> =>
  z.preprocess((given) => given ?? undefined, schema.optional()).optional();
const few = <Item>(item: z.ZodType<Item>, most: number): z.ZodType<Item[]> =>
  z.preprocess((given) => (Array.isArray(given) ? given.slice(0, most) : (given ?? [])), z.array(item));

const count = z.number().min(0);
const frame = z.object({
  location: z.string().max(2000),
  line: maybe(z.int().min(0)),
  column: maybe(z.int().min(0)),
  function: maybe(text(100)),
});
const frames = few(frame, MOST.frames).default([]);
/** PHP writes an empty map as a list. */
const values = maybe(
  z
    .union([z.record(z.string().max(200), text(200)), z.tuple([]).transform(() => ({}))])
    .transform((all) => Object.fromEntries(Object.entries(all).slice(0, MOST.values))),
);
const thrown = { message: text(2000), frames, values };

const event: z.ZodType<ProbeEvent> = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('exception'), ...thrown, wrapper: maybe(text(2000)) }),
  z.object({ kind: z.literal('swallowed'), ...thrown, caughtAt: maybe(frame), expected: maybe(z.boolean()) }),
  z.object({
    kind: z.enum(['refused']),
    message: text(400),
    frames,
    thrown: maybe(text(2000)),
    values,
    expected: maybe(z.boolean()),
  }),
  z.object({ kind: z.literal('announced'), message: text(300), frames }),
  z.object({ kind: z.literal('log'), level: z.enum(['debug', 'info', 'warn', 'error']), text: text(500) }),
  z.object({ kind: z.literal('printed'), text: text(8000) }),
  z.object({
    kind: z.literal('sql'),
    text: text(4000),
    params: maybe(few(text(200), 100)),
    rows: maybe(count),
    ms: count,
    error: maybe(text(500)),
    fault: maybe(text(200)),
    internal: maybe(z.boolean()),
    frames,
  }),
  z.object({
    kind: z.literal('outgoing'),
    method: text(20),
    url: text(1000),
    status: maybe(z.int()),
    failure: maybe(text(300)),
    ms: count,
    body: maybe(text(500)),
    timing: maybe(text(1000)),
    mocked: maybe(z.boolean()),
    frames,
  }),
  z.object({
    kind: z.literal('ran'),
    depth: z.int().min(0),
    args: values,
    result: maybe(text(200)),
    threw: maybe(text(200)),
    leftAt: maybe(frame),
    values,
    unfinished: maybe(z.boolean()),
    isRender: maybe(z.boolean()),
    ranOn: maybe(z.boolean()),
    isOld: maybe(z.boolean()),
    frames,
  }),
  z.object({ kind: z.literal('watched'), watch: text(40), values }),
  z.object({ kind: z.literal('unobserved'), what: text(200), passes: maybe(z.boolean()) }),
  z.object({ kind: z.literal('connection'), url: z.string().max(2000) }),
]);

const record = z.object({
  id: maybe(z.string().regex(/^[\w-]{1,40}$/)),
  time: count,
  method: maybe(text(20)),
  url: maybe(text(1000)),
  status: maybe(z.int()),
  ms: maybe(count),
  handler: maybe(frames),
  answeredAt: maybe(frames),
  events: few(z.unknown(), MOST.events).default([]),
  dropped: maybe(count),
});

/** Undefined for a line that is no record. An event that cannot be read is counted as dropped. */
export function parseRecord(line: string): ProbeRecord | undefined {
  const { data } = record.safeParse(tryParseJson(line));
  if (!data) return undefined;
  const events = data.events.flatMap((given) => event.safeParse(given).data ?? []);
  return { ...data, events, dropped: (data.dropped ?? 0) + data.events.length - events.length };
}
