import facts from 'virtual:facts';
import { shapeOf } from '../../protocol/runtime.ts';
import { ODD_VALUE, phraseOf, TITLE, type OddValue } from '../../protocol/symptoms.ts';
import { labelOf } from '../dom/names.ts';
import { refOf } from '../dom/refs.ts';
import { collapse } from '../dom/text.ts';
import { FOREIGN, isElement, isText, scopesUnder } from '../dom/tree.ts';
import { isVisible } from '../dom/visibility.ts';
import { hasOddWord, renewStacks, writerOf } from './writers.ts';

/** Code, what a person writes, and what is no part of the app. */
const NOT_SHOWN_VALUES = [
  'script,style,noscript,template,pre:has(*),code,kbd,samp,var,tt,textarea,[role=code]',
  '[contenteditable]:not([contenteditable=false]),.monaco-editor,.CodeMirror,.cm-editor,.xterm',
  FOREIGN,
  ...facts.debugBars,
].join();
const ADDRESSES = ['undefined', 'NaN', 'Object]'].map((word) => `a[href*="${word}"],img[src*="${word}"]`).join();
const FIELDS = 'input:not([type=password],[type=hidden],[type=checkbox],[type=radio]),textarea';
const EMPHASIS = 'a,b,i,em,strong,q,cite,dfn,mark,u';
const ERROR_MESSAGE =
  /\b(?:propert(?:y|ies)|convert)\b.* undefined|undefined (?:is not|has no|method|function|variable)/;
const MOST = { siblings: 20, elements: 500, told: 8, labelWords: 6, context: 60 };
/** On a larger page, looking for shadow roots and frames would take longer than the action. */
const SMALL_PAGE = 5000;

interface Shown {
  element: Element;
  /** An attribute, `value` or `title`. Undefined for its text. */
  part?: string;
  text: string;
  standing: OddValue['standing'];
}

let told = new WeakMap<Element, Map<string | undefined, string>>();

const wordCount = (text: string): number =>
  text
    .split(ODD_VALUE)
    .join(' ')
    .match(/\p{L}{2,}/gu)?.length ?? 0;
const ownTexts = (element: Element): string[] => [...element.childNodes].filter(isText).map(({ data }) => data);

function standingOf(text: string): OddValue['standing'] {
  const [before = '', after = ''] = text.split(ODD_VALUE);
  if (/["'`“‘«]$/.test(before)) return 'sentence';
  const isFigure = /[\p{Sc}#×]$/u.test(before) || /^ ?[\p{Sc}%°]/u.test(after);
  const isLabel = wordCount(text) <= MOST.labelWords;
  if (isFigure || wordCount(text) === 0 || (isLabel && /: ?$/.test(before) && !wordCount(after))) return 'value';
  return isLabel ? 'label' : 'sentence';
}

function textOf(element: Element): Shown | undefined {
  const pieces = ownTexts(element).map(collapse);
  // An app shows its output in a `pre` too. Code is full of the other two words.
  const word = element.localName === 'pre' ? /\[object Object\]|Invalid Date/ : ODD_VALUE;
  const odd = pieces.filter((piece) => word.test(piece));
  if (odd.length === 0) return undefined;
  const { parentElement: parent } = element;
  if (parent && element.matches(EMPHASIS) && wordCount(ownTexts(parent).join(' ')) > MOST.labelWords)
    return { element, text: collapse(parent.textContent), standing: 'sentence' };
  // A framework gives each value a text node of its own.
  const isAlone = odd.some((piece) => standingOf(piece) === 'value');
  const text = collapse(element.childElementCount > 0 ? ownTexts(element).join(' ') : element.textContent);
  return ERROR_MESSAGE.test(text) ? undefined : { element, text, standing: isAlone ? 'value' : standingOf(text) };
}

/** Goes down only where the text has such a word, which the browser tells far quicker than a walk would. */
function textsUnder(root: ParentNode): Shown[] {
  const queue: ParentNode[] = [root];
  for (const parent of queue) {
    const limit = Math.min(queue.length + MOST.siblings, MOST.elements);
    for (let child = parent.firstElementChild; child && queue.length < limit; child = child.nextElementSibling) {
      if (child.localName !== 'script' && hasOddWord(child.textContent) && !child.matches(NOT_SHOWN_VALUES))
        queue.push(child);
    }
  }
  return queue.flatMap((node) => (isElement(node) && textOf(node)) || []);
}

function fieldsUnder(root: ParentNode): Shown[] {
  return [...root.querySelectorAll<HTMLInputElement>(FIELDS)]
    .filter(({ value }) => hasOddWord(value) && ODD_VALUE.test(value))
    .slice(0, MOST.siblings)
    .map((element) => ({ element, part: 'value', text: element.value, standing: standingOf(element.value) }));
}

function addressesUnder(root: ParentNode): Shown[] {
  const wholePart = new RegExp(`(?:^|[/=:#-])(?:${ODD_VALUE.source})(?![\\w-])`, 'u');
  return [...root.querySelectorAll(ADDRESSES)].slice(0, MOST.siblings).flatMap((element) => {
    const part = element.localName === 'a' ? 'href' : 'src';
    const text = element.getAttribute(part) ?? '';
    // A link that is about the word has it in its text too.
    const isMeant = /^(?:data|javascript):/.test(text) || hasOddWord(element.textContent);
    return wholePart.test(text) && !isMeant ? [{ element, part, text, standing: 'value' }] : [];
  });
}

function titles(): Shown[] {
  const [element, text] = [document.head?.querySelector('title'), document.title];
  return element && ODD_VALUE.test(text) ? [{ element, part: 'title', text, standing: standingOf(text) }] : [];
}

function isNew({ element, part, text }: Shown): boolean {
  const known = told.get(element) ?? new Map<string | undefined, string>();
  const isKnown = known.get(part) === text;
  told.set(element, known.set(part, text));
  return !isKnown;
}

function pageData(): string {
  const inPage = Array.from(document.querySelectorAll<HTMLElement>('script:not([src]),[data-page]'), (holder) =>
    holder.localName === 'script' ? holder.textContent : (holder.dataset.page ?? ''),
  );
  try {
    return [...inPage, ...Object.values<string>(localStorage), ...Object.values<string>(sessionStorage)].join('\n');
  } catch {
    // A sandboxed document has no storage.
    return inPage.join('\n');
  }
}

function describe({ element, part, text, standing }: Shown): OddValue {
  const { 0: word = '', index = 0 } = ODD_VALUE.exec(text) ?? {};
  const before = text.slice(Math.max(0, index - MOST.context), index);
  const after = text.slice(index + word.length, index + word.length + MOST.context);
  return {
    ref: refOf(element),
    holder: part === 'title' ? TITLE : part ? `the ${part} of ${labelOf(element)}` : 'text',
    word,
    before: index > MOST.context ? before.replace(/^\S*/, '…') : before,
    after: text.endsWith(after) ? after : after.replace(/\S*$/, '…'),
    standing,
    isInData: standing === 'label' && phraseOf({ before, word, after })?.test(pageData()) === true,
    stack: writerOf(element),
  };
}

export function oddValuesShown(): Shown[] {
  if (!document.body) return [];
  const isSmall = !document.getElementsByTagName('*')[SMALL_PAGE];
  const roots = (isSmall ? scopesUnder(document) : [document]).map((scope) => (scope as Document).body ?? scope);
  const inBody = roots
    .flatMap((root) => [...textsUnder(root), ...fieldsUnder(root), ...addressesUnder(root)])
    .filter(({ element, part }) => !(part ? element.parentElement : element)?.closest(NOT_SHOWN_VALUES))
    .filter(({ element }) => isVisible(element));
  // A title mostly repeats a heading.
  return inBody.length > 0 ? inBody : titles();
}

/** The odd values that have come to show since the last call, or with `again` all that show. */
export function takeOddValues(again: boolean): OddValue[] {
  renewStacks();
  const shown = oddValuesShown();
  const news = shown.filter((one) => isNew(one) || again);
  // What has gone is news when it comes back.
  told = new WeakMap();
  for (const one of shown) isNew(one);
  const kindOf = ({ element, part, text }: Shown): string =>
    [element.localName, element.id, element.getAttribute('class'), part, shapeOf(text)].join();
  const kinds = news.map(kindOf);
  return news
    .filter((one, index) => kinds.indexOf(kindOf(one)) === index)
    .sort((a, b) => Number(a.standing === 'sentence') - Number(b.standing === 'sentence'))
    .slice(0, MOST.told)
    .map(describe);
}
