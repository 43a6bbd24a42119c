import { NOT_YET, type Snapshot, type SnapshotRequest } from '../../protocol/dom.ts';
import { findElement } from './find.ts';
import { outline, type OutlineOptions } from './outline.ts';
import { PageError } from './page-error.ts';
import { linesOf, Printer, type Line } from './print.ts';
import { querySnapshot } from './query.ts';
import { mention, nodeNumbered, numberOf } from './refs.ts';
import { ariaRole, DIALOGS, FIELDS, LANDMARKS, TABLES } from './roles.ts';
import { startAwaits } from './starting.ts';
import { clip, quote, readLines } from './text.ts';
import { closest, contains, focusedElement, isElement, isTag, pageRoot } from './tree.ts';
import { hiddenBy, openModal } from './visibility.ts';

const VIEWS = {
  tree: { options: 8, empty: 'the page is blank' },
  overview: {
    options: 0,
    empty: 'no landmarks or headings',
    only: (_: Element, role: string) =>
      LANDMARKS.has(role) || DIALOGS.has(role) || TABLES.has(role) || ['heading', 'iframe', 'tablist'].includes(role),
  },
  forms: {
    options: 30,
    empty: 'no forms or fields',
    only: (element: Element, role: string) =>
      FIELDS.has(role) ||
      DIALOGS.has(role) ||
      ['form', 'search', 'group', 'radiogroup', 'option', 'iframe'].includes(role) ||
      (role === 'button' &&
        element.matches('form *,dialog *,[role=dialog] *,[form],input,:is(input,select,textarea) ~ *')),
  },
};

export function snapshot(request: SnapshotRequest): Snapshot {
  if (request.view === 'context') return { text: clip(pageContext(), request.budget), closedFrames: [] };
  const root = request.selector ? findElement(request.selector) : pageRoot();
  const query = request.query?.trim();
  if (query) return querySnapshot(root, query, request, offsetOf(request.cursor));
  const hidden = request.selector ? hiddenBy(root) : undefined;
  if (hidden) return { text: `${mention(root)} is hidden by ${hidden.how}`, closedFrames: [] };
  return request.view === 'text' ? textSnapshot(root, request) : outlineSnapshot(root, request, VIEWS[request.view]);
}

// A cursor is `n` and a count of what to skip (text, matches), or a letter and the number of the node to go on from:
// `c` to go on as before, `r` to show in full the run that the node is in.
function badCursor(cursor: string): PageError {
  return new PageError(
    `The cursor ${quote(cursor)} is from another kind of snapshot, or its place has left the page. Repeat the call that gave it with the same arguments, or start again without a cursor.`,
  );
}

function offsetOf(cursor: string | undefined): number {
  if (!cursor) return 0;
  if (!/^n\d+$/.test(cursor)) throw badCursor(cursor);
  return Number(cursor.slice(1));
}

function startOf(cursor: string | undefined, root: Element): Node | undefined {
  if (!cursor) return undefined;
  const node = /^[cr]\d+$/.test(cursor) ? nodeNumbered(Number(cursor.slice(1))) : undefined;
  if (!node || !contains(root, node)) throw badCursor(cursor);
  return node;
}

function emptyText(usual: string, loading: string | undefined): string {
  if (document.contentType === 'application/pdf') return 'a PDF, which a snapshot cannot read';
  const awaited = startAwaits(loading);
  return awaited ? `${NOT_YET}: the page is waiting for ${clip(awaited, 200)}` : usual;
}

function outlineSnapshot(
  root: Element,
  { budget, selector, cursor, loading }: SnapshotRequest,
  view: Pick<OutlineOptions, 'only' | 'options'> & { empty: string },
): Snapshot {
  const from = startOf(cursor, root);
  const isInRun = from !== undefined && cursor?.startsWith('r');
  const unfolds = (parent: Element): boolean => {
    if (isInRun && contains(parent, from)) return true;
    // Whoever asks for a list or table by name wants its items.
    return Boolean(selector) && closest(parent, (element) => element === root || !!ariaRole(element)) === root;
  };
  const walk = (element: Element, more: Partial<OutlineOptions>): Line[] =>
    linesOf(outline(element, { ...view, budget, unfolds, ...more }));

  const modal = selector ? undefined : openModal();
  let lines: Line[];
  if (modal && (!from || contains(modal, from))) {
    const behind = walk(root, { skip: modal });
    const divider = behind
      .slice(0, 1)
      .map((first) => ({ ...first, closedFrame: undefined, write: () => 'behind the dialog:' }));
    lines = [...walk(modal, { from }), ...divider, ...behind];
  } else {
    lines = walk(root, { from, skip: modal });
  }
  if (lines.length === 0)
    return { text: selector ? `${mention(root)}: nothing to show` : emptyText(view.empty, loading), closedFrames: [] };

  const printer = new Printer(budget);
  const isAroundStart = ({ node }: Line): boolean => !!from && node !== from && isElement(node) && contains(node, from);
  const cut = printer.print(lines, lines.findIndex((line) => !isAroundStart(line)) + 1);
  return {
    text: printer.lines.join('\n'),
    cursor: cut && `${isInRun ? 'r' : 'c'}${numberOf(cut.node)}`,
    closedFrames: printer.closedFrames,
  };
}

function textSnapshot(root: Element, { budget, cursor, selector, loading }: SnapshotRequest): Snapshot {
  const start = offsetOf(cursor);
  const modal = selector ? undefined : openModal();
  const read = (element: Element): string => readLines(element, { limit: start + budget }).join('\n');
  const whole = modal ? `${read(modal)}\nbehind the dialog:\n${read(root).replace(read(modal), '')}` : read(root);
  const rest = whole.slice(start);
  if (rest.length <= budget) return { text: rest.trim() || emptyText('no text', loading), closedFrames: [] };
  const breaks = ['\n', ' '].map((separator) => rest.lastIndexOf(separator, budget));
  const end = breaks.find((index) => index > budget / 2) ?? Math.max(1, clip(rest, budget).length - 1);
  return { text: rest.slice(0, end).trim(), cursor: `n${start + end}`, closedFrames: [] };
}

function pageContext(): string {
  const { clientWidth, clientHeight, scrollHeight, lang, dir } = document.documentElement;
  const focused = focusedElement();
  const modal = openModal();
  const description = document.querySelector('meta[name=description]')?.getAttribute('content');
  const scheme = matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light';
  return [
    `url ${clip(location.href, 500)}`,
    `title ${quote(document.title, 200)}`,
    description && `description ${quote(description, 200)}`,
    `locale ${clip(lang, 40) || 'not set'}${dir === 'rtl' ? ' (rtl)' : ''}, browser ${navigator.language}, ${scheme} scheme`,
    `viewport ${clientWidth}x${Math.min(clientHeight, innerHeight)}, scrolled to ${Math.round(scrollY)} of ${scrollHeight}`,
    modal && `open ${mention(modal)}`,
    focused && !isTag(focused, 'body') && `focus on ${mention(focused)}`,
  ]
    .filter(Boolean)
    .join('\n');
}
