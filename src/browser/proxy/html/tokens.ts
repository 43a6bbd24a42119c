/** A piece of the start of an HTML document, as a browser's tokenizer would cut it. */
export interface Token {
  /** `blank` is white space, a comment or an XML declaration. */
  kind: 'blank' | 'doctype' | 'tag' | 'text';
  /** Of a tag, in lower case: `head`, `/head`. */
  name?: string;
  end: number;
}

const SPACE = /[\t\n\f\r ]+/y;
const COMMENT = /<!--(?:-?>|[^]*?--!?>)/y;
const DECLARATION = /<(?:\?|!(?!--))[^>]*>/y;
const TAG = /<(\/?[a-z][^\s/>]*)(?=[\s/>])(?:[^>=]|=\s*(?:"[^"]*"|'[^']*'|[^\s"'>][^\s>]*(?=[\s>])|(?=>)))*>/iy;
const MARKUP_BEGUN = /<(?:[!?a-z]|\/[a-z]|\/?$)/iy;

function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

/** Undefined when more text is needed to tell. */
export function tokenAt(text: string, at: number): Token | undefined {
  const blank = matchAt(SPACE, text, at) ?? matchAt(COMMENT, text, at) ?? matchAt(DECLARATION, text, at);
  if (blank) return { kind: /^<!doctype\s*html/i.test(blank[0]) ? 'doctype' : 'blank', end: at + blank[0].length };
  const tag = matchAt(TAG, text, at);
  if (tag) return { kind: 'tag', name: tag[1]?.toLowerCase(), end: at + tag[0].length };
  return at >= text.length || matchAt(MARKUP_BEGUN, text, at) ? undefined : { kind: 'text', end: at + 1 };
}

export interface Opening {
  /** Whether it announces itself as a document: by a doctype, or an html, head or body tag. */
  isWhole: boolean;
  /** Where a script would be the first thing in the head. */
  scriptAt: number;
}

const BOM = /^\xEF\xBB\xBF/;

/** How a text begins. Undefined when more is needed to tell, unless this is all of it. */
export function openingOf(text: string, isAll: boolean): Opening | undefined {
  let isWhole = false;
  let at = BOM.exec(text)?.[0].length ?? 0;
  for (let token = tokenAt(text, at); token; token = tokenAt(text, at)) {
    if (token.name === 'head') return { isWhole: true, scriptAt: token.end };
    if (token.kind === 'doctype' || token.name === 'html') isWhole = true;
    else if (token.kind !== 'blank') return { isWhole: isWhole || token.name === 'body', scriptAt: at };
    at = token.end;
  }
  return isAll ? { isWhole, scriptAt: at } : undefined;
}
