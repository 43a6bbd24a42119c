import { stripVTControlCharacters, types } from 'node:util';
import facts from 'virtual:facts';
import type { Frame } from '../../../core/frame.ts';
import { matchesAny } from '../../../protocol/page-facts.ts';
import { reportedValues } from './caught/values.ts';
import { framesOf } from './frames.ts';
import { blamedFrames } from './origins.ts';
import { isObject, safely, type Fields } from './patch.ts';
import { classOf, cut, shortText } from './short-text.ts';
import { currentStory, recordIn, type Story } from './story.ts';

const COMPILERS =
  /^(?:Module(?:Build|Parse|NotFound)Error|Turbopack|Rol(?:lup|ldown)Error|TransformError|CssSyntaxError)/;
/** As Next begins a compiler's report: with the file. */
const COMPILERS_REPORT = /^\.\.?\/\S+\.\w+(?::\d+:\d+)?\s*\n|^Module (?:build failed|not found)/;
/** No status makes one of these a refusal. */
const FAULTS = /^(?:Type|Reference|Range)Error$/;
const MOST = { frames: 40, causes: 3, fields: 5, printed: 8000 };

interface Told {
  messages: Set<string>;
  /** They have reached the framework's error handling, and what it answers says what they are. */
  pending: Set<unknown>;
  /** A stack that was told as a logger printed it. */
  printed?: string;
}

const told = new WeakMap<Story, Told>();
const toldInBackground = new WeakSet<object>();

function toldOf(story: Story): Told {
  const known = told.get(story) ?? { messages: new Set(), pending: new Set() };
  told.set(story, known);
  return known;
}

export function isError(value: unknown): value is Error & Fields {
  return types.isNativeError(value) || (!types.isProxy(value) && value instanceof Error);
}

const textOf = (value: unknown): string => (typeof value === 'string' ? value : '');

function isNoException(error: Fields): boolean {
  const isCompilers = [textOf(error.name), classOf(error)].some((name) => COMPILERS.test(name));
  const isBundlers = error.code === 'VITE_ERROR' || 'pluginCode' in error || ('plugin' in error && 'id' in error);
  return (
    matchesAny(facts.controlFlow, textOf(error.digest)) ||
    isCompilers ||
    isBundlers ||
    COMPILERS_REPORT.test(textOf(error.message))
  );
}

/** As Node prints it, so that the log's entry is known for the same. */
function headOf(error: Fields): string {
  const [head = ''] = textOf(error.stack).split(/\n\s+at /, 1);
  const message = textOf(error.message);
  const named = message && head.endsWith(message) && /^\w+(?: \[\w+\])?: /.test(head);
  const text = named ? head : [textOf(error.name) || 'Error', message || textOf(error.code)].filter(Boolean).join(': ');
  return classOf(error).endsWith('Error') ? text.replace(/^error\b/i, classOf(error)) : text;
}

/** Drizzle's and h3's wrappers say less than what they hold, and Drizzle's lists the parameters unmasked. */
function unwrapped(error: unknown): unknown {
  if (!isObject(error) || !isError(error.cause)) return error;
  return error.unhandled === true || ('query' in error && 'params' in error) ? unwrapped(error.cause) : error;
}

function messageOf(error: unknown): string {
  if (!isObject(error) || (!isError(error) && !error.stack)) return `thrown: ${shortText(error)}`;
  const [first = '', ...rest] = headOf(error).split('\n');
  const cause = isError(error.cause) && error.cause.message !== error.message && headOf(error.cause).split('\n')[0];
  const whole = [cause ? `${first} (cause: ${cause})` : first, ...rest].join('\n');
  // A long message may give its reason last, as Prisma's do.
  return whole.length > 2000 ? `${cut(whole, 1300)}${whole.slice(-700)}` : whole;
}

function stackOf(error: unknown, causes = MOST.causes): Frame[] {
  const below = causes > 0 && isObject(error) && error.cause ? stackOf(error.cause, causes - 1) : [];
  return [...blamedFrames(error), ...framesOf(error), ...below].slice(0, MOST.frames);
}

/** An HTTP client's error carries the status that another server gave. */
function statusOf(error: unknown): number | undefined {
  if (!isObject(error) || 'response' in error || 'rawType' in error) return undefined;
  return [error.statusCode, error.status].find((status) => typeof status === 'number');
}

function refusalOf(error: unknown, status: number): string {
  const { issues, validation, type, message, statusMessage } = isObject(error) ? error : ({} as Fields);
  const reason = textOf(message) || textOf(statusMessage) || shortText(error);
  if (Array.isArray(issues)) {
    const fields = (issues as { path?: unknown[]; message?: string }[]).slice(0, MOST.fields);
    return `validation refused ${fields.map((one) => `${one.path?.join('.') || 'the input'} (${one.message})`).join(', ')}`;
  }
  if (validation) return `validation refused: ${reason}`;
  return /^(?:entity|encoding|charset|parameters)\./.test(textOf(type))
    ? `the body was refused: ${reason}`
    : `refused with ${status}: ${reason}`;
}

/** `status` is what the request was answered with, or else what the error asks for. */
export function tellError(thrown: unknown, story = currentStory(), status = statusOf(thrown)): void {
  safely(() => {
    if (story) toldOf(story).pending.delete(thrown);
    const error = unwrapped(thrown);
    if (isObject(error) && isNoException(error)) return;
    const values = reportedValues(error);
    const isFault = isError(error) && (FAULTS.test(error.name) || blamedFrames(error).length > 0);
    const isAnswer = story && status !== undefined && status >= 300 && status < 500 && (!isFault || statusOf(error));
    if (isAnswer && status < 400) return;
    const message = messageOf(error);
    if (story) {
      const { messages, printed } = toldOf(story);
      if (printed?.includes(message)) return;
      if (messages.has(message) || (isAnswer && messages.has(`refused ${message}`))) return;
      if (messages.size < 100) messages.add(isAnswer ? `refused ${message}` : message);
    } else if (isObject(error)) {
      if (toldInBackground.has(error)) return;
      toldInBackground.add(error);
    }
    const frames = stackOf(error);
    const wrapper = thrown === error ? undefined : cut(headOf(thrown as Fields).split('\n')[0] ?? '', 1000);
    if (!isAnswer) return recordIn(story, { kind: 'exception', message, frames, values, wrapper });
    const schema = isObject(error) && isObject(error.data) && error.data.issues ? error.data : error;
    recordIn(story, { kind: 'refused', message: cut(refusalOf(schema, status), 400), frames });
  });
}

/** Only the reader of logs knows a logger's forms, so it gets the text. The error itself, once told, says more. */
export function tellPrinted(text: string): void {
  const story = currentStory();
  const known = story && toldOf(story);
  if (!known || known.messages.size + known.pending.size > 0) return;
  known.printed = cut(stripVTControlCharacters(text), MOST.printed);
  story.add({ kind: 'printed', text: known.printed });
}

/** For an error that the app's own handler may yet turn into a 4xx. It is told before any log can have it. */
export function holdError(error: unknown, story: Story | undefined): void {
  if (!story || story.endedAt !== undefined) return tellError(error, story);
  toldOf(story).pending.add(error);
  setImmediate(() => settleErrors(story));
}

export function hasPendingErrors(story: Story): boolean {
  return (told.get(story)?.pending.size ?? 0) > 0;
}

export function settleErrors(story: Story, status?: number): void {
  for (const error of told.get(story)?.pending ?? []) tellError(error, story, status);
}

/** The request whose listener has just thrown. Its context is gone by the time that the process hears of it. */
export const escaping: { story?: Story } = {};

export function watchUncaught(): void {
  process.on('uncaughtExceptionMonitor', (error) => {
    const story = escaping.story ?? currentStory();
    escaping.story = undefined;
    tellError(error, story, 500);
  });
}

export function describeThrown(thrown: unknown): { message: string; frames: Frame[] } {
  const error = unwrapped(thrown);
  return { message: messageOf(error), frames: stackOf(error) };
}
