import { oneLine } from '../../core/text.ts';
import type { RequestEvent } from '../../protocol/events.ts';
import type { LoggedError } from '../timeline/formats/format.ts';
import { readErrors } from '../timeline/formats/index.ts';

const ENTITIES: Record<string, string> = {
  lt: '<',
  gt: '>',
  amp: '&',
  quot: '"',
  nbsp: ' ',
  '#39': "'",
  '#039': "'",
  '#x27': "'",
};
const GIST_LENGTH = 240;

const isHtml = (body: string): boolean => /^\s*<(?:!doctype|html|br|b>|!--)/i.test(body);

function textOfHtml(html: string): string {
  return html
    .replace(/<(script|style|title)\b[^]*?(?:<\/\1>|$)/gi, '')
    .replace(/<br ?\/?>|<\/(?:p|div|h\d|pre|li)>/gi, '\n')
    .replace(/<[^<>]*(?:>|$)/g, '')
    .replace(/&(#?\w+);/g, (entity, name: string) => ENTITIES[name] ?? entity);
}

/** A body in one short line. Of an HTML page, what it says. */
export function gistOf(body: string | undefined): string | undefined {
  if (!body?.trim()) return undefined;
  const text = isHtml(body) ? textOfHtml(body).trim() || (/<title>([^<]*)/i.exec(body)?.[1] ?? '') : body;
  return oneLine(text.replace(/(?:\n|\\n)\s+at .*?(?="|$)/gs, ''), GIST_LENGTH) || undefined;
}

/** The stack trace in an error reply, as Express and PHP send one in development. */
export function errorInBody({ responseBody = '' }: RequestEvent): LoggedError | undefined {
  const text = isHtml(responseBody) ? textOfHtml(responseBody) : responseBody;
  return readErrors(text.split('\n')).find(({ frames }) => frames.length > 0);
}
