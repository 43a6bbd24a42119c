import type { App } from '../core/app.ts';
import type { Diagnostic } from '../core/diagnostic.ts';
import { statOf } from '../core/files.ts';
import type { Note } from '../core/note.ts';
import { parseStack } from '../errors/frames/javascript.ts';
import { leadOf, Messages } from '../errors/messages.ts';
import { SourceLocator, type Trace } from '../errors/source-maps/source-locator.ts';
import { withValues } from '../errors/values.ts';
import type { ConsoleEvent, ExceptionEvent, NoteEvent } from '../protocol/events.ts';
import { OWNERS_MARK, PARENTS_MARK } from '../protocol/runtime.ts';

/** The message as the console shows it, without its stack. */
export function messageOfEvent(app: App, event: ConsoleEvent | ExceptionEvent): string {
  if (event.type === 'console')
    return leadOf(event.text.slice(app.use(Messages).match('relayed', event.text)?.[0].length));
  return (event.kind === 'rejection' ? 'Unhandled rejection: ' : '') + leadOf(event.message);
}

/** What a message means for the app. Undefined for chatter, and for what only repeats another error. */
export function meaningOf(app: App, event: ConsoleEvent | ExceptionEvent): { error: string } | 'warning' | undefined {
  const level = event.type === 'console' && !event.isFault ? event.level : 'error';
  if (level !== 'warn' && level !== 'error') return undefined;
  const [messages, message] = [app.use(Messages), messageOfEvent(app, event)];
  if (messages.match('echo', message) || messages.match('toolingError', `${message}\n${event.stack}`)) return undefined;
  const caught = messages.match('caught', message)?.[1];
  return level === 'error' || caught || messages.match('graveWarning', message)
    ? { error: messages.essenceOf(caught ?? message) }
    : 'warning';
}

/** `isRendered`: no frame was the user's, so this is the element that was being rendered. */
export type PageTrace = Trace & { isRendered?: boolean };

export function pageError(app: App, message: string, { isRendered, ...trace }: PageTrace): Diagnostic {
  // A warning is about the element itself, but an exception only surfaced there.
  const isThrown =
    isRendered && /^(?:Unhandled rejection: )?\w*(?:error|Error|Exception)\b/.test(message) && !/hydrat/i.test(message);
  const note = isThrown ? 'it surfaced at this element; where it was thrown is not known' : undefined;
  const found: Diagnostic = { source: 'browser', severity: 'error', message, ...trace, ...(note && { note }) };
  return app.use(Messages).facts.reduce((error, facts) => facts.placeInFile?.(app, error) ?? error, found);
}

/** Says so if the page threw this from code that has been edited since, and what to do. `loadedAt` counts hot updates. */
export function oldCodeNote({ workspace }: App, trace: Trace, loadedAt: number): string | undefined {
  for (const { file, ran } of [trace, ...(trace.callers ?? [])]) {
    const editedAt = (ran && statOf(workspace.find(file ?? '')?.absolute ?? '')?.ctimeMs) || 0;
    const runs = `the page runs old code, ${file} from before your edit`;
    if (editedAt > loadedAt) return `${runs}: reload it`;
    if (ran === 'earlier')
      return `${runs}, although it was loaded since: a service worker, a cache or the server holds that. Try a hard reload`;
  }
  return undefined;
}

/** Where no frame is the user's, the element that was being rendered is the place. */
export async function traceInPage(app: App, stack = ''): Promise<PageTrace> {
  const [own = '', parents] = stack.split(PARENTS_MARK);
  const [frames, owners] = own.split(OWNERS_MARK);
  const thrown = await app.use(SourceLocator).trace(parseStack(frames));
  if (thrown.file) return thrown;
  const rendered = await ((parents && app.use(Messages).ask((facts) => facts.placeByParents?.(app, parents))) ||
    app.use(SourceLocator).trace(parseStack(owners)));
  return rendered.file ? { ...rendered, isRendered: true } : thrown;
}

/** Undefined for what a library has caught for itself, and for a task that ran none of the user's code. */
export async function pageNote(app: App, event: NoteEvent): Promise<Note | undefined> {
  const { kind, stack, caughtStack, values, expected } = event;
  const [catcher] = parseStack(caughtStack ?? '');
  const caughtAt = catcher && (await app.use(SourceLocator).locate(catcher));
  const found = await traceInPage(app, stack);
  const { file, line, excerpt, ran } = found.file ? found : (caughtAt ?? {});
  if (catcher ? !caughtAt : kind !== 'value' && !file) return undefined;
  const message = app.use(Messages).essenceOf(event.message);
  return withValues({ kind, message, file, line, excerpt, ran, caughtAt, expected }, values);
}
