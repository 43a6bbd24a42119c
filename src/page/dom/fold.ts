import { ariaRole } from './roles.ts';
import { isElement } from './tree.ts';
import { isVisible } from './visibility.ts';

const SHOWN = 10;
const LONG_RUN = 25;
/** Menus, form fields and prose look alike yet each differs in meaning, so only a very long run of them folds. */
const LONG_DISTINCT_RUN = 100;
const SHORTEST_FOLD = 3;
const MENUS = 'nav,[role=navigation],[role=menu],[role=menubar],[role=tablist],[role=toolbar]';
const FIELD = 'input:not([type=checkbox],[type=radio],[type=hidden]),select,textarea';

export interface Fold {
  first: Element;
  count: number;
  /** What was folded, in the plural. */
  noun: string;
}

/** Equal for siblings that one template made. */
function shapeOf(element: Element): string {
  const tag = element.localName;
  if (tag === 'tr' || tag === 'li') return tag;
  return (
    element.getAttribute('role') ?? `${tag}.${element.classList[0] ?? ''}>${element.firstElementChild?.localName ?? ''}`
  );
}

/** Whether the element has parts, and a neighbour of the same make. */
export function isCard(element: Element): boolean {
  const twins = [element.previousElementSibling, element.nextElementSibling];
  return element.childElementCount > 1 && twins.some((twin) => twin && shapeOf(twin) === shapeOf(element));
}

function longRunOf(sample: Element): number {
  const isField = sample.matches(`${FIELD},label`) || sample.querySelector(FIELD) !== null;
  const isFormField = isField && (ariaRole(sample) !== 'row' || sample.querySelector('label') !== null);
  const isDistinct = isFormField || sample.matches('p,h1,h2,h3,h4,h5,h6,section,br') || sample.closest(MENUS);
  return isDistinct ? LONG_DISTINCT_RUN : LONG_RUN;
}

/** The children, with a Fold in place of each long run of look-alikes after its first few. */
export function foldRuns(children: Node[]): (Node | Fold)[] {
  if (children.length <= LONG_RUN) return children;
  const shapes = new Map<Node, string>();
  const groups = new Map<string, Element[]>();
  for (const child of children) {
    if (!isElement(child) || !(child.checkVisibility() || isVisible(child))) continue;
    const shape = shapeOf(child);
    shapes.set(child, shape);
    if (!groups.get(shape)?.push(child)) groups.set(shape, [child]);
  }
  const surplus = new Set<Node>();
  for (const group of groups.values()) {
    if (group[0] && group.length > longRunOf(group[0])) for (const element of group.slice(SHOWN)) surplus.add(element);
  }
  if (surplus.size === 0) return children;

  const result: (Node | Fold)[] = [];
  let run: Node[] = [];
  const endRun = (): void => {
    const first = run[0] as Element | undefined;
    const count = first ? run.filter((node) => shapes.get(node) === shapes.get(first)).length : 0;
    if (first && count >= SHORTEST_FOLD) result.push({ first, count, noun: nounFor(first) });
    else for (const node of run) result.push(node);
    run = [];
  };
  for (const child of children) {
    if (surplus.has(child) || (run.length > 0 && !shapes.has(child) && isFiller(child))) run.push(child);
    else {
      endRun();
      result.push(child);
    }
  }
  endRun();
  return result;
}

/** Blank text, comments and hidden elements do not break a run. */
function isFiller(node: Node): boolean {
  return node.nodeType !== Node.TEXT_NODE || (node.nodeValue ?? '').trim().length <= 1;
}

function nounFor(element: Element): string {
  const role = ariaRole(element);
  return role && ['row', 'option', 'link', 'button', 'article'].includes(role) ? `${role}s` : 'items';
}
