import { unescaped } from '../../../core/markup.ts';

function withoutTags(html: string): string {
  return html.replace(/<[^<>]*>/g, '');
}

function flowText(html: string): string {
  const marked = html
    .replace(/\s+/g, ' ')
    .replace(/<span class="language-name">[^<]*<\/span>/g, '')
    .replace(/<\/?code\b[^<>]*>/g, '`')
    .replace(/<(?:li|dt)\b[^<>]*> ?(?:<p>)?/g, '\n- ')
    .replace(/ ?<dd\b[^<>]*> ?(?:<p>)?/g, ': ')
    .replace(/<\/t[dh]>/g, ' | ')
    .replace(/<(?:p|br|tr|h\d|div)\b[^<>]*>/g, '\n');
  const lines = withoutTags(marked).split('\n');
  return lines
    .map((line) => line.trim())
    .filter(Boolean)
    .join('\n');
}

/** The text of an HTML fragment, with its code blocks fenced. */
export function htmlText(html: string): string {
  const parts = html.split(/<\/?pre\b[^<>]*>/);
  const texts = parts.map((part, index) =>
    index % 2 === 0 ? flowText(part) : ['```', withoutTags(part).trimEnd(), '```'].join('\n'),
  );
  return unescaped(texts.filter(Boolean).join('\n\n'));
}
