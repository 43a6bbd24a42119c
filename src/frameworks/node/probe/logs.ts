import { stripVTControlCharacters } from 'node:util';
import type { ProbeEvent } from '../../../project/abilities/probe.ts';
import { loggedFault } from './caught/values.ts';
import { isAwake } from './channel.ts';
import { hasPendingErrors, isError, settleErrors, tellError, tellPrinted } from './exceptions.ts';
import { before, isObject, safely, wrap, type Fields, type Method } from './patch.ts';
import { cut, fieldOf, shortText } from './short-text.ts';
import { currentStory } from './story.ts';

type Level = Extract<ProbeEvent, { kind: 'log' }>['level'];

const CONSOLE: Record<string, Level> = { debug: 'debug', log: 'info', info: 'info', warn: 'warn', error: 'error' };
const STACK = /^(\w*Error)\b:? ?([^]*?)\n\s+at /;

function lineOf([first, ...rest]: unknown[]): string {
  const plain = (value: unknown): string => (typeof value === 'string' ? value.slice(0, 1000) : shortText(value));
  const opening = plain(first).replace(/%[sdifjoOc]/g, (mark) => {
    if (rest.length === 0) return mark;
    const value = rest.shift();
    return mark === '%c' ? '' : plain(value);
  });
  return cut(stripVTControlCharacters([opening, ...rest.slice(0, 10).map(plain)].join(' ')).trim(), 500);
}

function log(level: Level, parts: unknown[]): void {
  const story = currentStory();
  const line = story?.endedAt === undefined && story?.takes('log') && parts.length > 0 && lineOf(parts);
  if (line) story?.add({ kind: 'log', level, text: line });
}

/** The error itself, one in a field such as `{ error }`, or in a request its printed stack. Below `error`, only a fault. */
function tellLogged(level: Level, values: unknown[]): void {
  const parts = values.flatMap((value) => [value, fieldOf(value, 'err'), fieldOf(value, 'error')]).filter(Boolean);
  const fault = loggedFault(parts);
  if (fault) return tellError(fault);
  if (level !== 'error') return;
  const story = currentStory();
  const held = parts.find(isError);
  if (held) return tellError(held);
  const stack = values.find((value) => typeof value === 'string' && STACK.test(value)) as string | undefined;
  if (!story || !stack) return;
  if (hasPendingErrors(story)) return settleErrors(story);
  const [, name, message] = STACK.exec(stack) ?? [];
  // What has been answered already was told with its answer.
  if (story.endedAt === undefined && !/^\w+ \[/.test(stack)) tellError({ name, message, stack });
}

/** What the console writes to a stream has been heard already. */
let isInConsole = false;

export function watchConsole(): void {
  for (const [name, level] of Object.entries(CONSOLE))
    wrap(
      console,
      name,
      (original) =>
        function (...args) {
          safely(() => {
            tellLogged(level, args);
            if (args.length > 0) log(level, args);
          });
          isInConsole = true;
          try {
            return original.apply(this, args);
          } finally {
            isInConsole = false;
          }
        },
    );
}

/** For loggers that pass the console by. */
export function watchOutput(): void {
  for (const stream of [process.stdout, process.stderr])
    before(stream, 'write', (_, [text]) => {
      if (!isInConsole && typeof text === 'string' && text.includes('  at ')) tellPrinted(text);
    });
}

/** Only the message is kept: the fields are pino's to redact. */
export function watchPino(makeLogger: Fields): void {
  const prototype = Object.getPrototypeOf((makeLogger as unknown as Method<void>)()) as object;
  const write = Object.getOwnPropertySymbols(prototype).find(({ description }) => description === 'pino.write');
  if (!write) return;
  before(prototype, write, (_, [fields, message, number]) => {
    if (!isAwake() || typeof number !== 'number') return;
    const level = number >= 50 ? 'error' : number >= 40 ? 'warn' : number >= 30 ? 'info' : 'debug';
    tellLogged(level, [fields, message]);
    const isAccessLog = isObject(fields) && ('req' in fields || 'res' in fields);
    if (typeof message === 'string' && !isAccessLog) log(level, [message]);
  });
}
