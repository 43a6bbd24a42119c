import type { App } from '../core/app.ts';
import { isObject, stringEntries, strings, tryParseJson } from '../core/json.ts';
import { unescaped } from '../core/markup.ts';
import { oneLine } from '../core/text.ts';
import { parseStack } from '../errors/frames/javascript.ts';
import { readErrors } from '../errors/logs/read-errors.ts';
import { Messages } from '../errors/messages.ts';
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

/** `email=a@b.c&plan=pro`, without the fields that a framework adds for itself. */
function fieldsOf(messages: Messages, multipart: string): string {
  const parts = multipart.matchAll(
    /; name="(?:_?\d+_)?([^"]*)"(?:; filename="([^"]*)")?[^]*?\r?\n\r?\n([^]*?)(?:\r?\n--|$)/g,
  );
  const own = [...parts].filter(([, name = '', , value = '']) => !messages.match('ownField', `${name}=${value}`));
  return own.map(([, name, filename, value]) => `${name}=${filename ?? value}`).join('&');
}

/** `{ message, stack }`, as Nitro and many hand-written handlers answer in development. */
function errorInJson(body: string): LoggedError | undefined {
  const reply = tryParseJson(body);
  const { message, stack } = stringEntries(reply);
  const frames = parseStack(stack ?? (isObject(reply) ? strings(reply.stack).join('\n') : ''));
  return message && frames.length > 0 ? { source: 'server', message, frames } : undefined;
}

function errorSaid(app: App, body: string): LoggedError | undefined {
  return app.use(Messages).ask((facts) => facts.errorInBody?.(body)) ?? errorInJson(body);
}

/** A body in one short line. Of an HTML page, what it says. */
export function gistOf(app: App, body: string | undefined): string | undefined {
  if (!body?.trim()) return undefined;
  if (/^--\S+\r?\nContent-Disposition/i.test(body))
    return oneLine(fieldsOf(app.use(Messages), body), GIST_LENGTH) || undefined;
  const said = errorSaid(app, body);
  if (said) return oneLine(said.message, GIST_LENGTH);
  const text = isHtml(body) ? textOfHtml(body).trim() || unescaped(/<title>([^<]*)/i.exec(body)?.[1] ?? '') : body;
  return oneLine(text.replace(/(?:\n|\\n)\s+at .*?(?="|$)/gs, ''), GIST_LENGTH) || undefined;
}

/** The stack trace in an error reply, as Express and PHP send one in development. */
export function errorInBody(app: App, { responseBody = '' }: RequestEvent): LoggedError | undefined {
  const text = isHtml(responseBody) ? textOfHtml(responseBody) : responseBody;
  return (
    errorSaid(app, text) ??
    readErrors(text.split('\n'), app.use(Frameworks).all).find(({ frames }) => frames.length > 0)
  );
}
