import type { App } from '../core/app.ts';
import { parseStack } from '../errors/frames/javascript.ts';
import { SourceLocator, type Trace } from '../errors/source-maps/source-locator.ts';
import { essenceOf, isEcho } from '../errors/timeline/messages.ts';
import type { ConsoleEvent, ExceptionEvent } from '../protocol/events.ts';
import { OWNERS_MARK, PARENTS_MARK } from '../protocol/runtime.ts';
import { traceParents } from './parent-stack.ts';

/** React marks what it replays from the server with the name of the phase. */
const REPLAY_BADGE = /^ (?:Server|Prerender|Prefetch(?:able)?|Cache) {2}/;
/** Nuxt and Vue Router catch an error, and warn with a code, advice, and then the error itself. */
const CAUGHT = /^\[[A-Z_]+\d+\] [^]*?╰▶[^]*? (\w*Error: [^]*)/;
/** Only warnings by their level: the page is wrong all the same. */
const GRAVE_WARNING =
  /^\[Vue warn\]:? (?:Hydration|Failed to resolve|Property .* was accessed during render|Missing required prop|Invalid vnode type|injection .* not found|Set operation on key)|^\[svelte\] hydration_|^No routes matched location/;

function textOfEvent(event: ConsoleEvent | ExceptionEvent): string {
  return event.type === 'console' ? event.text.replace(REPLAY_BADGE, '') : event.message;
}

/** The message as the console shows it, without its stack. */
export function messageOfEvent(event: ConsoleEvent | ExceptionEvent): string {
  const [lead = ''] = textOfEvent(event)
    .trim()
    .split(/\n\s+at |\n\s*The above error occurred/, 1);
  return event.type === 'exception' && event.kind === 'rejection' ? `Unhandled rejection: ${lead}` : lead;
}

/** What a message means for the app. Undefined for chatter, and for what only repeats another error. */
export function meaningOf(event: ConsoleEvent | ExceptionEvent): { error: string } | 'warning' | undefined {
  const message = messageOfEvent(event);
  const level = event.type === 'console' ? event.level : 'error';
  if ((level !== 'warn' && level !== 'error') || isEcho(message)) return undefined;
  const caught = CAUGHT.exec(message)?.[1];
  return level === 'error' || caught || GRAVE_WARNING.test(message)
    ? { error: essenceOf(caught ?? message) }
    : 'warning';
}

/** Where no frame is the user's, the element that was being rendered is the place. */
export async function traceInPage(app: App, stack = ''): Promise<Trace> {
  const [own = '', parents] = stack.split(PARENTS_MARK);
  const [frames, owners] = own.split(OWNERS_MARK);
  const thrown = await app.use(SourceLocator).trace(parseStack(frames));
  if (thrown.file) return thrown;
  const rendered = parents ? await traceParents(app, parents) : await app.use(SourceLocator).trace(parseStack(owners));
  return rendered.file ? rendered : thrown;
}
