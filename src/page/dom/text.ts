import { childrenOf, isElement, isForeign, isTag, isText } from './tree.ts';
import { hidesSubtree, isInvisible } from './visibility.ts';

const INLINE_TAGS = new Set('a abbr b bdi code em i label mark s small span strong sub sup time u'.split(' '));

export function collapse(text: string): string {
  return text.replaceAll(/[\s\u200b]+/g, ' ').trim();
}

/** Cuts between characters, never inside an emoji. */
export function clip(text: string, length: number): string {
  return text.length <= length
    ? text
    : `${text
        .slice(0, length - 1)
        .replace(/[\ud800-\udbff]$/, '')
        .trimEnd()}…`;
}

/** Clips so that the first match of `focus` stays in view. */
export function clipAround(text: string, length: number, focus: RegExp | undefined): string {
  const index = focus && text.length > length ? text.search(focus) : -1;
  if (index < length / 2) return clip(text, length);
  return clip(`…${text.slice(index - Math.floor(length / 3)).replace(/^[\udc00-\udfff]/, '')}`, length);
}

export function quote(text: string, length = 100): string {
  return JSON.stringify(clip(text, length));
}

export function formatCount(count: number): string {
  return count.toLocaleString('en-US');
}

/** Finds the text in any case and spacing, also where its words stand in neighbouring elements. */
export function textPattern(text: string): RegExp {
  const words = collapse(text).split(/ \| | /);
  return new RegExp(words.map((word) => word.replaceAll(/[$()*+.?[\\\]^{|}]/g, '\\$&')).join('[\\s|]*'), 'i');
}

/** Whether the element's text runs on with its neighbours'. A removed element has no style, so its tag decides. */
export function isInline(element: Element, style: CSSStyleDeclaration): boolean {
  if (element.localName === 'br') return false;
  return style.display
    ? style.display === 'inline' || style.display === 'contents'
    : INLINE_TAGS.has(element.localName);
}

interface Reading {
  /** Reading stops once this many characters are collected. */
  limit: number;
  /** Text that stands for an element in place of its content. */
  substitute?: (element: Element) => string | undefined;
}

/** The text a person sees in the element: a line for each block, a table row on one line. */
export function readLines(root: Element, { limit, substitute }: Reading): string[] {
  const lines: string[] = [];
  let line = '';
  let length = 0;
  const endLine = (): void => {
    const text = collapse(line);
    if (text) lines.push(text);
    length += text.length;
    line = '';
  };
  // A hidden root is read as if shown: it still needs a name in messages.
  const isRootInvisible = isInvisible(getComputedStyle(root));
  const read = (parent: Element, isMuted: boolean, inCell: boolean): void => {
    for (const node of childrenOf(parent)) {
      if (length + line.length > limit && length + collapse(line).length > limit) return;
      if (isText(node) && !isMuted) line += node.data;
      if (!isElement(node)) continue;
      const style = getComputedStyle(node);
      if (hidesSubtree(node, style) || isForeign(node)) continue;
      const isCell = isTag(node, 'td') || isTag(node, 'th');
      const separate = isCell || inCell || style.display.startsWith('inline-') ? () => (line += ' ') : endLine;
      const isBlock = !isInline(node, style);
      if (isCell && node.previousElementSibling && !substitute) line += ' |';
      if (isBlock) separate();
      const standIn = substitute?.(node);
      if (standIn !== undefined) line += standIn && ` ${standIn} `;
      else if (!node.matches('select,textarea')) {
        read(node, !isRootInvisible && isInvisible(style), inCell || (isCell && !node.querySelector('table')));
      }
      if (isBlock) separate();
    }
  };
  read(root, false, false);
  endLine();
  return lines;
}

export function visibleText(element: Element, limit = 300): string {
  return readLines(element, { limit }).join(' ');
}
