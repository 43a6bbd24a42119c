import { hasClosedRoot } from './closed-roots.ts';
import { cssHint } from './names.ts';
import { paneNote } from './panes.ts';
import { WIDGETS } from './roles.ts';
import { isReadOnly, statesOf, valueOf } from './states.ts';
import { clip, clipAround, collapse, formatCount, quote } from './text.ts';
import { frameDocument, isTag } from './tree.ts';

const LONGEST_LINK = 40;
const LONGEST_NAME = 120;

export interface Detail {
  /** How many of a select's options to list. */
  options: number;
  /** What a query looks for: kept in view when text is clipped. */
  focus?: RegExp;
}

/** An element's line in a snapshot, less its ref: `textbox "Email" = "a@b.c" [required]`. */
export function describe(element: Element, role: string, name: string, detail: Detail): string {
  const shown = (text: string): string => JSON.stringify(clipAround(text, LONGEST_NAME, detail.focus));
  const parts = [role];
  const value = valueOf(element, role);
  if (name) parts.push(shown(name));
  if (value) parts.push(`= ${shown(value)}`);
  const states = statesOf(element, role);
  if (states.length > 0) parts.push(`[${states.join(', ')}]`);
  const note = noteOn(element, name, detail) ?? (!name && WIDGETS.has(role) ? telltale(element) : undefined);
  if (note) parts.push(`(${note})`);
  return parts.join(' ');
}

function noteOn(element: Element, name: string, detail: Detail): string | undefined {
  if (isTag(element, 'a')) return linkTarget(element);
  if (isTag(element, 'select')) return optionList(element, detail);
  if (isTag(element, 'iframe') && !frameDocument(element)) return `cross-origin ${clip(element.src, 60)}`;
  if (hasClosedRoot(element)) return `${cssHint(element)}, closed shadow root: only a screenshot shows its inside`;
  if (isReadOnly(element) && opensPicker(element)) return 'click it to choose';
  const placeholder = collapse(element.getAttribute('placeholder') ?? '');
  const isSought = placeholder !== name && detail.focus?.test(placeholder);
  return isSought ? `placeholder ${quote(placeholder)}` : paneNote(element);
}

function opensPicker(field: Element): boolean {
  const saysSo = field.matches('[aria-haspopup]:not([aria-haspopup=false]),[onclick],[class*=pick i]');
  return saysSo || getComputedStyle(field).cursor === 'pointer';
}

/** Something to tell an unnamed control by. */
function telltale(element: Element): string | undefined {
  const hint = cssHint(element);
  return hint === element.localName ? undefined : hint;
}

function linkTarget(link: HTMLAnchorElement): string | undefined {
  const href = link.getAttribute('href') ?? '';
  if (href === '#' || href.startsWith('javascript:')) return undefined;
  const isLocal = link.origin === location.origin && !href.startsWith('#');
  const target = isLocal ? link.pathname + link.search + link.hash : href.replace(/^https?:\/\//, '');
  return target.length <= LONGEST_LINK ? target : undefined;
}

function optionList(select: HTMLSelectElement, { options, focus }: Detail): string {
  const labels = [...select.options].filter((option) => !option.hidden).map((option) => collapse(option.label));
  const sought = labels.filter((label) => focus?.test(label));
  const listed = (sought.length > 0 ? sought : labels).slice(0, options).map((label) => clip(label, 40));
  const rest = labels.length - listed.length;
  return labels.length === 0
    ? 'no options'
    : `options: ${listed.join(' | ')}${rest ? ` | ${formatCount(rest)} more` : ''}`;
}
