import type { App } from '../core/app.ts';
import type { Frame } from '../core/frame.ts';
import { isObject, stringEntries, strings, tryParseJson } from '../core/json.ts';
import { unescaped } from '../core/markup.ts';
import { oneLine } from '../core/text.ts';
import { parseStack } from '../errors/frames/javascript.ts';
import { readErrors } from '../errors/logs/read-errors.ts';
import type { LoggedError } from '../project/abilities/log-format.ts';
import { Frameworks } from '../project/framework.ts';
import type { RequestEvent } from '../protocol/events.ts';

const GIST_LENGTH = 240;

const isHtml = (body: string): boolean => /^\s*<(?:!doctype|html|br|b>|!--)/i.test(body);

function textOfHtml(html: string): string {
  const text = html
    .replace(/<(script|style|title)\b[^]*?(?:<\/\1>|$)/gi, '')
    .replace(/<br ?\/?>|<\/(?:p|div|h\d|pre|li)>/gi, '\n')
    .replace(/<[^<>]*(?:>|$)/g, '');
  return unescaped(text);
}

/** `email=a@b.c&plan=pro`, without the fields by which React addresses a Server Action. */
function fieldsOf(multipart: string): string {
  const parts = multipart.matchAll(
    /; name="(?:_?\d+_)?([^"]*)"(?:; filename="([^"]*)")?[^]*?\r?\n\r?\n([^]*?)(?:\r?\n--|$)/g,
  );
  const own = [...parts].filter(([, name = '', , value = '']) => !name.startsWith('$ACTION') && !value.includes('"$K'));
  return own.map(([, name, filename, value]) => `${name}=${filename ?? value}`).join('&');
}

/** The error row of a React Server Components stream. Its frames are arrays. */
function errorInFlight(body: string): LoggedError | undefined {
  const row = tryParseJson(/^[\da-f]+:E(\{.*)/m.exec(body)?.[1] ?? '');
  if (!isObject(row) || !Array.isArray(row.stack)) return undefined;
  const frames = row.stack.flatMap((frame: unknown): Frame[] => {
    const [name, location, line, column] = Array.isArray(frame) ? (frame as unknown[]) : [];
    return typeof location === 'string'
      ? [{ location, line: Number(line), column: Number(column), function: String(name) || undefined }]
      : [];
  });
  const { name = 'Error', message } = stringEntries(row);
  return { source: 'server', message: `${name}: ${message}`, frames };
}

/** `{ message, stack }`, as Nitro and many hand-written handlers answer in development. */
function errorInJson(body: string): LoggedError | undefined {
  const reply = tryParseJson(body);
  const { message, stack } = stringEntries(reply);
  const frames = parseStack(stack ?? (isObject(reply) ? strings(reply.stack).join('\n') : ''));
  return message && frames.length > 0 ? { source: 'server', message, frames } : undefined;
}

/** A body in one short line. Of an HTML page, what it says. */
export function gistOf(body: string | undefined): string | undefined {
  if (!body?.trim()) return undefined;
  if (/^--\S+\r?\nContent-Disposition/i.test(body)) return oneLine(fieldsOf(body), GIST_LENGTH) || undefined;
  const said = errorInFlight(body) ?? errorInJson(body);
  if (said) return oneLine(said.message, GIST_LENGTH);
  const text = isHtml(body) ? textOfHtml(body).trim() || (/<title>([^<]*)/i.exec(body)?.[1] ?? '') : body;
  return oneLine(text.replace(/(?:\n|\\n)\s+at .*?(?="|$)/gs, ''), GIST_LENGTH) || undefined;
}

/** The stack trace in an error reply, as Express and PHP send one in development. */
export function errorInBody(app: App, { responseBody = '' }: RequestEvent): LoggedError | undefined {
  const text = isHtml(responseBody) ? textOfHtml(responseBody) : responseBody;
  return (
    errorInFlight(text) ??
    errorInJson(text) ??
    readErrors(text.split('\n'), app.use(Frameworks).all).find(({ frames }) => frames.length > 0)
  );
}
