import { hasClosedRoot, SEALED } from './closed-roots.ts';
import { describe, type Detail } from './describe.ts';
import { foldRuns, isCard, type Fold } from './fold.ts';
import { nameOf } from './names.ts';
import { isPane, PANE, paneNote } from './panes.ts';
import { CELLS, CLICKABLE, DIALOGS, isClickable, NAMED_BY_CONTENT, roleOf, WIDGETS } from './roles.ts';
import { isNativeToggle } from './states.ts';
import { clipAround, collapse, isInline } from './text.ts';
import { childrenOf, contains, isElement, isForeign, isTag, isText, lineage, parentOf } from './tree.ts';
import { hidesSubtree, isInvisible, isVisible } from './visibility.ts';

const LONGEST_TEXT = 300;
/** Their content is their value, or is not for reading. */
const OPAQUE =
  'input,select,textarea,img,svg,canvas,video,audio,progress,meter,[role=img],[role=slider],[role=textbox],[contenteditable]:not([contenteditable=false])';
/** Blocks only because their parent lays them out with flex or grid. */
const WORDS = 'span,b,strong,em,small,time,i';
const CONTROLS =
  'a[href],button,input,select,textarea,[role=button],[role=link],[role=checkbox],[role=group],[role=menu]';

export interface ElementEntry {
  kind: 'element';
  node: Element;
  role: string;
  name: string;
  /** The element's line, less its ref. */
  head: string;
  isActionable: boolean;
  children: Entry[];
}

export type Entry =
  | ElementEntry
  | { kind: 'text'; node: Node; text: string }
  | { kind: 'fold'; node: Element; fold: Fold }
  /** A repeated element that has no role, such as a product card. */
  | { kind: 'card'; node: Element; children: Entry[] }
  /** Where the walk ran out of budget. */
  | { kind: 'stop'; node: Node };

export interface OutlineOptions extends Detail {
  budget: number;
  /** Keeps only these elements, and no loose text. */
  only?: (element: Element, role: string) => boolean;
  /** Leaves out all that comes before this node, except the elements around it. */
  from?: Node;
  skip?: Element;
  /** Whether the runs among this element's children are to be shown in full. */
  unfolds?: (parent: Element) => boolean;
}

/** The entries under one printed element, and the text that is being gathered for the next of them. */
interface Level {
  entries: Entry[];
  text: string;
  textStart?: Node;
}

/** What of the element is worth printing. The walk stops soon after it has more than fits the budget. */
export function outline(root: Element, options: OutlineOptions): Entry[] {
  return new Walk(options).run(root);
}

class Walk {
  /** A low estimate of what printing will take, so that the printer usually cuts before the walk does. */
  private spent = 0;
  private stoppedAt: Node | undefined;
  private pathToStart: Set<Node> | undefined;

  constructor(private readonly options: OutlineOptions) {
    const { from } = options;
    if (from) this.pathToStart = new Set([from, ...lineage(parentOf(from))]);
  }

  run(root: Element): Entry[] {
    const level: Level = { entries: [], text: '' };
    this.visit(root, level, false);
    this.endText(level);
    if (this.stoppedAt) level.entries.push({ kind: 'stop', node: this.stoppedAt });
    return withoutEchoes(level.entries, '');
  }

  private visit(element: Element, level: Level, isLabelText: boolean): void {
    if (element === this.options.from) this.pathToStart = undefined;
    const style = getComputedStyle(element);
    if (element === this.options.skip || hidesSubtree(element, style) || isForeign(element)) return;
    if (element.getAttribute('aria-hidden') === 'true') return;
    const isHidden = isInvisible(style);
    const role = isHidden ? undefined : printedRole(element, style);
    if (role && (this.options.only?.(element, role) ?? true)) return this.add(element, role, level);

    const control = isTag(element, 'label') && !isHidden ? element.control : null;
    // A styled checkbox hides the real one, and is worked through its label.
    const standsIn = control && !isVisible(control) && (isNativeToggle(control) || control.matches('[type=file]'));
    const controlRole = standsIn ? roleOf(control) : undefined;
    if (control && controlRole && (this.options.only?.(control, controlRole) ?? true))
      this.add(control, controlRole, level);
    const namesControl = control !== null && (standsIn || isVisible(control)) && !control.hasAttribute('aria-label');

    const isBlock = !isInline(element, style);
    const runsOn = style.display.startsWith('inline-') || element.matches(WORDS);
    const separate = (): void => (runsOn ? void (level.text += ' ') : this.endText(level));
    if (isBlock) separate();
    const start = level.entries.length;
    this.visitChildren(element, level, isLabelText || namesControl, isHidden);
    if (isBlock) separate();
    if (isBlock && !runsOn && level.entries.length - start > 1 && isCard(element)) {
      level.entries.push({ kind: 'card', node: element, children: withoutEchoes(level.entries.splice(start), '') });
    }
  }

  private visitChildren(parent: Element, level: Level, isLabelText: boolean, isHidden = false): void {
    let nodes = [...childrenOf(parent)];
    const path = this.pathToStart;
    if (path)
      nodes = nodes.slice(
        Math.max(
          0,
          nodes.findIndex((node) => path.has(node)),
        ),
      );
    const before = level.entries.length;
    for (const child of this.options.unfolds?.(parent) ? nodes : foldRuns(nodes)) {
      if (this.spent > this.options.budget) {
        this.stoppedAt ??= 'nodeType' in child ? child : child.first;
        return;
      }
      if (!('nodeType' in child)) {
        this.endText(level);
        if (level.entries.length > before) level.entries.push({ kind: 'fold', node: child.first, fold: child });
      } else if (isElement(child)) {
        this.visit(child, level, isLabelText);
        this.pathToStart = undefined;
      } else if (isText(child)) {
        if (child === this.options.from) this.pathToStart = undefined;
        if (isLabelText || isHidden || this.options.only) continue;
        level.textStart ??= child;
        level.text += child.data;
      }
    }
  }

  private endText(level: Level): void {
    const text = clipAround(collapse(level.text), LONGEST_TEXT, this.options.focus);
    if (level.textStart && text && !/^[|·•/,.]$/.test(text)) {
      level.entries.push({ kind: 'text', node: level.textStart, text });
      this.spent += text.length;
    }
    level.text = '';
    level.textStart = undefined;
  }

  private add(element: Element, role: string, level: Level): void {
    this.endText(level);
    const isAroundStart = this.pathToStart !== undefined;
    const isByContent = NAMED_BY_CONTENT.has(role);
    const isLeaf =
      element.matches(OPAQUE) || (isByContent || role === 'combobox' ? this.isOnePiece(element, role) : false);
    const hasOwnName = isLeaf || !isByContent || element.matches('[aria-label],[aria-labelledby]');
    let name = hasOwnName ? nameOf(element, role) : '';
    const inner: Level = { entries: [], text: '' };
    if (isLeaf) this.pathToStart = undefined;
    else this.visitChildren(element, inner, false);
    this.endText(inner);
    let children = withoutEchoes(inner.entries, name);
    const { skip } = this.options;
    if (role === PANE && children.length === 0) return;
    if (role === CLICKABLE && !name && (isMereFrame(element, children) || (skip && contains(element, skip)))) {
      level.entries.push(...children);
      return;
    }
    if (role === CLICKABLE && !name && children.length <= 2 && children.every((child) => child.kind === 'text')) {
      name = nameOf(element, role);
      children = [];
    }
    const isActionable =
      WIDGETS.has(role) || hasClosedRoot(element) || (!isLeaf && (isClickable(element) || isPane(element)));
    const head = describe(element, role, name, this.options);
    if (!isAroundStart) this.spent += head.length - (isLeaf ? 0 : role.length);
    level.entries.push({ kind: 'element', node: element, role, name, head, isActionable, children });
  }

  /** Whether the name says all there is to say about the element's content. */
  private isOnePiece(element: Element, role: string): boolean {
    if (role === 'row' || role === CLICKABLE || CELLS.has(role)) return false;
    return (role === 'heading' && this.options.only !== undefined) || !element.querySelector(CONTROLS);
  }
}

function printedRole(element: Element, style: CSSStyleDeclaration): string | undefined {
  const role = roleOf(element, style);
  if (role && role !== CLICKABLE) return role;
  if (hasClosedRoot(element)) return SEALED;
  return paneNote(element, style) ? PANE : role;
}

/** Component libraries put click handlers on the frame around a control or dialog, and on sizeless focus guards. */
function isMereFrame(element: Element, children: Entry[]): boolean {
  if (children.length > 0)
    return children.every(
      (child) => child.kind === 'element' && (child.isActionable || DIALOGS.has(child.role) || child.role === 'menu'),
    );
  const { width, height } = element.getBoundingClientRect();
  return width * height <= 1;
}

/** Drops text that only repeats the name of its parent or of the element next to it: a legend, a caption, a label. */
function withoutEchoes(entries: Entry[], parentName: string): Entry[] {
  const nameAt = (index: number): string | undefined => {
    const entry = entries[index];
    return entry?.kind === 'element' ? entry.name : undefined;
  };
  return entries.filter(
    (entry, index) => entry.kind !== 'text' || ![parentName, nameAt(index - 1), nameAt(index + 1)].includes(entry.text),
  );
}
