import type { App } from '../core/app.ts';
import type { Diagnostic } from '../core/diagnostic.ts';
import { parseStack } from '../errors/frames/javascript.ts';
import { leadOf, Messages } from '../errors/messages.ts';
import { SourceLocator, type Trace } from '../errors/source-maps/source-locator.ts';
import type { ConsoleEvent, ExceptionEvent } from '../protocol/events.ts';
import { OWNERS_MARK, PARENTS_MARK } from '../protocol/runtime.ts';

/** The message as the console shows it, without its stack. */
export function messageOfEvent(app: App, event: ConsoleEvent | ExceptionEvent): string {
  if (event.type === 'console')
    return leadOf(event.text.slice(app.use(Messages).match('relayed', event.text)?.[0].length));
  return (event.kind === 'rejection' ? 'Unhandled rejection: ' : '') + leadOf(event.message);
}

/** What a message means for the app. Undefined for chatter, and for what only repeats another error. */
export function meaningOf(app: App, event: ConsoleEvent | ExceptionEvent): { error: string } | 'warning' | undefined {
  const level = event.type === 'console' ? event.level : 'error';
  if (level !== 'warn' && level !== 'error') return undefined;
  const [messages, message] = [app.use(Messages), messageOfEvent(app, event)];
  if (messages.match('echo', message)) return undefined;
  const caught = messages.match('caught', message)?.[1];
  return level === 'error' || caught || messages.match('graveWarning', message)
    ? { error: messages.essenceOf(caught ?? message) }
    : 'warning';
}

export function pageError(app: App, message: string, trace: Trace): Diagnostic {
  const found: Diagnostic = { source: 'browser', severity: 'error', message, ...trace };
  return app.use(Messages).facts.reduce((error, facts) => facts.placeInFile?.(app, error) ?? error, found);
}

/** Where no frame is the user's, the element that was being rendered is the place. */
export async function traceInPage(app: App, stack = ''): Promise<Trace> {
  const [own = '', parents] = stack.split(PARENTS_MARK);
  const [frames, owners] = own.split(OWNERS_MARK);
  const thrown = await app.use(SourceLocator).trace(parseStack(frames));
  if (thrown.file) return thrown;
  const rendered = await ((parents && app.use(Messages).ask((facts) => facts.placeByParents?.(app, parents))) ||
    app.use(SourceLocator).trace(parseStack(owners)));
  return rendered.file ? rendered : thrown;
}
