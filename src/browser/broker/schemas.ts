// Any script of a page can write to our sockets, so what comes from one is checked and bounded before it is used.
import { z } from 'zod';
import { clip } from '../../core/text.ts';
import type { TabToBroker } from '../../protocol/broker.ts';
import type { PageEvent } from '../../protocol/events.ts';
import type { PageToProxy } from '../../protocol/reports.ts';
import { BODY_LIMIT, URL_LIMIT } from '../../protocol/runtime.ts';
import { MESSAGES_KEPT } from '../../protocol/streams.ts';
import type { TabToAgent } from '../../protocol/user-tab.ts';

const text = (length: number): z.ZodType<string> => z.string().transform((given) => clip(given, length));
const url = text(URL_LIMIT).refine((given) => URL.canParse(given));
const title = text(200);
const id = z.string().max(100);
const time = z.number();
const count = z.int().min(0);
const message = text(5000);
const stack = text(60_000).optional();
const body = text(BODY_LIMIT + 1).optional();
const headers = z.record(z.string().max(200), text(4000)).refine((all) => Object.keys(all).length <= 200);
const milliseconds = z.number().optional();

const streamMessage = z.object({
  afterMs: z.number(),
  direction: z.enum(['sent', 'received']),
  event: text(100).optional(),
  data: text(MESSAGES_KEPT.length + 1),
});

const reply = z.object({
  type: z.literal('reply'),
  id: z.int(),
  reply: z.object({
    value: z.unknown().optional(),
    error: z.object({ message, expected: z.boolean(), busy: z.boolean() }).optional(),
    lastRef: count,
  }),
});

const event: z.ZodType<PageEvent> = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('console'),
    time,
    causedAt: time.optional(),
    level: z.enum(['debug', 'log', 'info', 'warn', 'error']),
    text: message,
    stack,
    count,
  }),
  z.object({
    type: z.literal('exception'),
    time,
    causedAt: time.optional(),
    kind: z.enum(['error', 'rejection']),
    message,
    stack,
    count,
  }),
  z.object({ type: z.literal('dropped'), time, count }),
  z.object({
    type: z.literal('request'),
    time,
    id,
    method: text(20),
    url,
    resource: z.enum(['document', 'fetch', 'script', 'stylesheet', 'image', 'font', 'stream', 'socket', 'other']),
    status: z.int().optional(),
    failure: message.optional(),
    operation: message.optional(),
    cancelled: z.boolean().optional(),
    durationMs: milliseconds,
    requestHeaders: headers,
    responseHeaders: headers,
    requestBody: body,
    responseBody: body,
    messages: z.object({ kept: z.array(streamMessage).max(MESSAGES_KEPT.all), count }).optional(),
    told: z.boolean().optional(),
    stack,
  }),
  z.object({ type: z.literal('navigation'), time, url, newDocument: z.literal(false) }),
  z.object({ type: z.literal('notice'), time, kind: z.enum(['dialog', 'popup', 'download', 'limit']), text: message }),
]);

export const tabToAgent: z.ZodType<TabToAgent> = z.discriminatedUnion('type', [
  z.object({ type: z.literal('document'), documentId: id, url, status: z.int().optional() }),
  z.object({ type: z.literal('leaving'), url: url.optional() }),
  z.object({
    type: z.literal('events'),
    events: z.array(z.unknown()).transform((all) => all.flatMap((each) => event.safeParse(each).data ?? [])),
  }),
  reply,
]);

export const tabToBroker: z.ZodType<TabToBroker<unknown>> = z.discriminatedUnion('type', [
  z.object({ type: z.literal('hello'), key: id, held: z.boolean(), url, title }),
  z.object({ type: z.literal('about'), url, title, focused: z.boolean() }),
  z.object({ type: z.literal('take-back') }),
  z.object({ type: z.literal('relay'), body: z.unknown() }),
]);

export const pageToProxy: z.ZodType<PageToProxy> = z.discriminatedUnion('type', [
  z.object({ type: z.literal('here'), pageId: id, url }),
  z.object({
    type: z.literal('error'),
    time,
    url,
    kind: z.enum(['error', 'rejection', 'console']),
    message,
    stack,
    count,
    driven: z.boolean(),
  }),
  z.object({
    type: z.literal('timing'),
    time,
    url,
    title,
    ttfbMs: milliseconds,
    domContentLoadedMs: milliseconds,
    loadMs: milliseconds,
    firstContentfulPaintMs: milliseconds,
    largestContentfulPaintMs: milliseconds,
  }),
  reply,
]);
