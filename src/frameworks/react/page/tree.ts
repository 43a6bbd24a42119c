import { closest, isElement, isInForeign } from '../../../page/dom/tree.ts';
import { refOf } from '../../../page/inspect/host.ts';
import type { TreeBuilder } from '../../../page/inspect/tree-builder.ts';
import type { ComponentNode, RenderStep } from '../../../protocol/inspection.ts';
import {
  CLASS,
  COMPONENTS,
  fiberOf,
  hooksOf,
  isFiber,
  isState,
  ownerOf,
  propertyStarting,
  reactStep,
  type Fiber,
  type Owner,
} from './fiber.ts';

const FIBERS_SEARCHED = 60;

function* subtree(fiber: Fiber): Generator<Fiber> {
  yield fiber;
  for (let child = fiber.child; child; child = child.sibling) yield* subtree(child);
}

function firstUnder(fiber: Fiber, test: (candidate: Fiber) => boolean): Fiber | undefined {
  let searched = 0;
  for (const candidate of subtree(fiber)) {
    if (test(candidate)) return candidate;
    if (++searched > FIBERS_SEARCHED) break;
  }
  return undefined;
}

/** React keeps two fibers for each component and swaps them at every render. */
function isSame(a: Owner | undefined, b: Owner): boolean {
  return a === b || (isFiber(b) && a === b.alternate);
}

function isReactElement(value: unknown): boolean {
  return Array.isArray(value)
    ? value.some(isReactElement)
    : typeof value === 'object' && value !== null && '$$typeof' in value;
}

function standIn(value: unknown): string | undefined {
  if (typeof value === 'string' && value.startsWith('This object has been omitted by React')) return '(not sent)';
  return isReactElement(value) ? '<…>' : undefined;
}

/** After an action, `useActionState` and `useTransition` keep their value in a thenable of React's own. */
function settled(state: unknown): unknown {
  if (typeof state !== 'object' || !state || !Object.hasOwn(state, 'then') || !('status' in state)) return state;
  return state.status === 'fulfilled' ? Reflect.get(state, 'value') : `(${String(state.status)})`;
}

function stateOf(fiber: Fiber, builder: TreeBuilder): string | undefined {
  if (fiber.tag === CLASS) return builder.fields(Object.entries(fiber.memoizedState ?? {}), standIn);
  const values = hooksOf(fiber)
    .filter((hook) => isState(hook) && !builder.holdsQuery(hook.memoizedState))
    .map(({ memoizedState }) => builder.value(settled(memoizedState), standIn));
  return values.length > 0 ? `[${values.slice(0, 12).join(',')}]` : undefined;
}

/** A tag that the component itself writes, at or under its fiber. */
export function writtenBy(component: Owner, fiber: Fiber): RenderStep | undefined {
  const written = firstUnder(fiber, (candidate) => isSame(ownerOf(candidate), component));
  return written && reactStep(written);
}

function describe(component: Owner, fiber: Fiber, builder: TreeBuilder): Omit<ComponentNode, 'children'> {
  const host = firstUnder(fiber, ({ type }) => typeof type === 'string')?.stateNode as Node | undefined;
  const props = Object.entries((isFiber(component) ? component.memoizedProps : component.props) ?? {});
  return {
    step: reactStep(component),
    writes: writtenBy(component, fiber),
    key: component.key ?? undefined,
    props: builder.fields(
      props.filter(([name, value]) => name !== 'children' || !isReactElement(value)),
      standIn,
    ),
    state: isFiber(component) ? stateOf(component, builder) : undefined,
    queries: isFiber(component) ? builder.queriesIn(hooksOf(component).map((hook) => hook.memoizedState)) : undefined,
    ref: host && isElement(host) ? refOf(host) : undefined,
  };
}

/** The components that a fiber stands for, outermost first: server components have no fiber of their own. */
function componentsAt(fiber: Fiber): Owner[] {
  const onServer = fiber._debugInfo?.filter((info) => typeof info.name === 'string') ?? [];
  return COMPONENTS.has(fiber.tag) ? [...onServer, fiber] : onServer;
}

function walk(fiber: Fiber, siblings: ComponentNode[], builder: TreeBuilder, components = componentsAt(fiber)): void {
  let level: ComponentNode[] | undefined = siblings;
  for (const component of components) {
    level = builder.add(level, reactStep(component).tag, () => describe(component, fiber, builder))?.children;
    if (!level) return;
  }
  for (let child = fiber.child; child && !builder.cut; child = child.sibling) walk(child, level, builder);
}

function currentRoot(fiber: Fiber): Fiber {
  let top = fiber;
  while (top.return) top = top.return;
  return (top.stateNode as { current: Fiber }).current;
}

/** The fiber's place in the tree that is on screen: an element may still point at that of an earlier render. */
function pathTo(fiber: Fiber): Fiber[] {
  if (!fiber.return) return [currentRoot(fiber)];
  const above = pathTo(fiber.return);
  let child = above.at(-1)?.child;
  while (child && !isSame(child, fiber)) child = child.sibling;
  return [...above, child ?? fiber];
}

/** The root fibers of the app's trees. */
export function containersIn(scope: Element | Document): Fiber[] {
  return [scope, ...scope.querySelectorAll('*')].flatMap((node) => {
    const fiber = propertyStarting(node, '__reactContainer$') as Fiber | undefined;
    return fiber && !(isElement(node) && isInForeign(node)) ? [fiber] : [];
  });
}

export function reactTree(element: Element | undefined, builder: TreeBuilder): ComponentNode[] | undefined {
  const roots: ComponentNode[] = [];
  const rendered = element && closest(element, (candidate) => fiberOf(candidate) !== undefined);
  const own = rendered && fiberOf(rendered);
  if (own) {
    const path = pathTo(own);
    const owner = ownerOf(own);
    const isOwner = (component: Owner): boolean => isSame(owner, component);
    const start =
      path.findLast((fiber) => componentsAt(fiber).some(isOwner)) ??
      path.findLast((fiber) => componentsAt(fiber).length > 0) ??
      own;
    const components = componentsAt(start);
    walk(start, roots, builder, components.slice(Math.max(components.findIndex(isOwner), 0)));
    return roots;
  }
  const containers = containersIn(element ?? document);
  for (const container of containers) walk(currentRoot(container), roots, builder);
  return containers.length > 0 ? roots : undefined;
}
