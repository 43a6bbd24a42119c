import type { ElementEntry, Entry } from './outline.ts';
import { numberOf, refOf } from './refs.ts';
import { CELLS, DIALOGS, ITEMS, LANDMARKS, LIVE_REGIONS, TABLES } from './roles.ts';
import { clip, formatCount } from './text.ts';
import { frameDocument } from './tree.ts';

const LONGEST_LINE = 200;
const LONGEST_ROW = 700;
/** Worth a ref though nothing can be done to them: a snapshot, a scroll or a screenshot can be limited to one. */
const SCOPES = new Set([
  ...LANDMARKS,
  ...DIALOGS,
  ...TABLES,
  ...ITEMS,
  'list',
  'radiogroup',
  'iframe',
  'canvas',
  'video',
  'tabpanel',
  'menu',
  'tree',
]);

export interface Line {
  depth: number;
  /** Where a snapshot that is cut at this line goes on. */
  node: Node;
  /** Called only for lines that may be printed, so that no ref is spent on the others. */
  write: () => string;
  closedFrame?: Element;
  /** Not a line, but the place where the walk ran out of budget. */
  isStop?: boolean;
}

/** Says nothing that its content does not: an unnamed group, or a list of a few items that each show as such. */
function isWrapper(entry: ElementEntry): boolean {
  if (entry.head !== entry.role || entry.isActionable) return false;
  if (entry.role === 'list') return entry.children.every((child) => child.kind !== 'fold');
  if (entry.role === 'listitem') return entry.children.length === 1 && entry.children[0]?.kind === 'element';
  return entry.role === 'group' || entry.role === 'figure' || CELLS.has(entry.role);
}

function isEmpty(entry: ElementEntry): boolean {
  const isBare = entry.head === entry.role && entry.children.length === 0 && !entry.isActionable;
  return isBare && !['iframe', 'canvas', 'video', 'progressbar', 'dialog', 'main', 'table'].includes(entry.role);
}

function simplify(entries: Entry[]): Entry[] {
  return entries.flatMap((entry) => {
    if (entry.kind === 'card') {
      const children = simplify(entry.children);
      return children.length > 1 && flatLength(children, false) <= LONGEST_LINE ? [{ ...entry, children }] : children;
    }
    if (entry.kind !== 'element') return [entry];
    if (isWrapper(entry)) return simplify(entry.children);
    return isEmpty(entry) ? [] : [entry];
  });
}

function headOf(entry: ElementEntry): string {
  const hasRef = entry.isActionable || SCOPES.has(entry.role);
  return hasRef ? `${entry.head} ${refOf(entry.node)}` : entry.head;
}

/** How long the entries are on one line; infinite if one of them needs a line of its own. */
function flatLength(entries: Entry[], allowsNesting: boolean): number {
  let length = 0;
  for (const entry of entries) {
    if (entry.kind === 'text') length += entry.text.length;
    else if (entry.kind === 'card' && allowsNesting) length += flatLength(entry.children, true);
    else if (entry.kind !== 'element' || entry.role === 'iframe' || entry.role === 'row') return Infinity;
    else if (entry.children.length > 0 && !allowsNesting) return Infinity;
    else length += entry.head.length + flatLength(entry.children, allowsNesting);
  }
  return length;
}

function flatten(entries: Entry[], quotesText: boolean): string {
  const parts = simplify(entries).map((entry) => {
    if (entry.kind === 'text') return quotesText ? JSON.stringify(entry.text) : entry.text;
    if (entry.kind === 'card') return flatten(entry.children, quotesText);
    return entry.kind === 'element' ? `${headOf(entry)} ${flatten(entry.children, quotesText)}`.trim() : '';
  });
  return parts.join(quotesText ? ', ' : ' ');
}

function rowLine(row: ElementEntry): string {
  const head = headOf(row);
  const cells = row.children.map((cell) => flatten([cell], false));
  return `${head}: ${cells.join(' | ').trim()}`.trim();
}

export function linesOf(entries: Entry[], depth = 0): Line[] {
  return simplify(entries).flatMap((entry): Line[] => {
    const line = (write: () => string): Line => ({ depth, node: entry.node, write });
    if (entry.kind === 'text') return [line(() => JSON.stringify(entry.text))];
    if (entry.kind === 'stop') return [{ ...line(() => ''), isStop: true }];
    if (entry.kind === 'card') return [line(() => `- ${flatten(entry.children, true)}`)];
    if (entry.kind === 'fold') {
      const { count, noun } = entry.fold;
      return [
        line(
          () =>
            `… ${formatCount(count)} more ${noun}: find one with query, or read on with cursor "r${numberOf(entry.node)}"`,
        ),
      ];
    }
    if (entry.role === 'row' && flatLength(entry.children, true) <= LONGEST_ROW) return [line(() => rowLine(entry))];
    const children = simplify(entry.children);
    const mayJoin = ITEMS.has(entry.role) || (children.length === 1 && children[0]?.kind === 'text');
    if (children.length > 0 && mayJoin && flatLength(children, false) <= LONGEST_LINE) {
      const isKnownByText = entry.head === entry.role && children.length === 1 && children[0]?.kind === 'text';
      // `alert "Low stock"` reads like a name, and selects like one.
      if (isKnownByText && (entry.role === 'listitem' || LIVE_REGIONS.has(entry.role)) && !entry.isActionable) {
        return [line(() => `${entry.role} ${flatten(children, true)}`)];
      }
      return [line(() => `${headOf(entry)}: ${flatten(children, true)}`)];
    }
    const closedFrame = entry.role === 'iframe' && !frameDocument(entry.node) ? entry.node : undefined;
    return [{ ...line(() => headOf(entry)), closedFrame }, ...linesOf(children, depth + 1)];
  });
}

/** Collects lines up to a budget of characters. */
export class Printer {
  readonly lines: string[] = [];
  readonly closedFrames: string[] = [];
  private room: number;

  constructor(budget: number) {
    this.room = budget;
  }

  get roomLeft(): number {
    return this.room;
  }

  /** False, and nothing is written, when the text does not fit. A forced line is clipped instead. */
  private say(text: string, isForced: boolean): boolean {
    if (text.length > this.room && !isForced) return false;
    const line = clip(text, Math.max(this.room, 80));
    this.lines.push(line);
    this.room -= line.length + 1;
    return true;
  }

  /** Gives the first line that did not fit. The first `forced` lines always print, so that paging makes progress. */
  print(lines: Line[], forced = 0): Line | undefined {
    for (const [index, line] of lines.entries()) {
      if (line.isStop || !this.say('  '.repeat(line.depth) + line.write(), index < forced)) return line;
      if (line.closedFrame) this.closedFrames.push(refOf(line.closedFrame));
    }
    return undefined;
  }
}
