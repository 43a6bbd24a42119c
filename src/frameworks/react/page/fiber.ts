// React's development build keeps on each fiber who made it and where. None of this is public API.
import type { RenderStep } from '../../../protocol/inspection.ts';

/** What React 19 knows in the browser of a server component. */
export interface ServerComponent {
  name?: string;
  key?: string | null;
  props?: unknown;
  owner?: Owner | null;
  debugStack?: Error | null;
}

export interface Fiber {
  tag: number;
  type: unknown;
  key: string | null;
  stateNode: unknown;
  return: Fiber | null;
  child: Fiber | null;
  sibling: Fiber | null;
  alternate: Fiber | null;
  memoizedProps: unknown;
  memoizedState: unknown;
  flags?: number;
  selfBaseDuration?: number;
  dependencies?: { firstContext: ContextRead | null } | null;
  _debugOwner?: Owner | null;
  _debugStack?: Error | string | null;
  _debugSource?: { fileName: string; lineNumber: number; columnNumber?: number } | null;
  _debugInfo?: ServerComponent[] | null;
}

export interface ContextRead {
  context: { displayName?: string };
  memoizedValue: unknown;
  next: ContextRead | null;
}

export interface Hook {
  memoizedState: unknown;
  queue?: { lastRenderedReducer?: unknown; getSnapshot?: unknown } | null;
  next: Hook | null;
}

export type Owner = Fiber | ServerComponent;

interface ComponentType {
  displayName?: string;
  name?: string;
  render?: ComponentType;
  type?: ComponentType;
}

export const HOOK = '__REACT_DEVTOOLS_GLOBAL_HOOK__';
export const CLASS = 1;
/** Function, class, forwardRef and memo components. */
export const COMPONENTS = new Set([0, CLASS, 11, 15]);
const MEMO = 14;
const FRAMES_KEPT = 4;
const MAX_OWNERS = 40;
const LOST = 'React keeps no source for elements after the first 10,000 of a render';

export function isFiber(owner: Owner): owner is Fiber {
  return 'tag' in owner;
}

export function hooksOf({ tag, memoizedState }: Fiber): Hook[] {
  const hooks: Hook[] = [];
  for (let hook = tag === CLASS ? null : (memoizedState as Hook | null); hook; hook = hook.next) hooks.push(hook);
  return hooks;
}

/** `useState` or `useReducer`. */
export function isState(hook: Hook): boolean {
  return Boolean(hook.queue?.lastRenderedReducer);
}

export function propertyStarting(element: Node, prefix: string): unknown {
  const key = Object.keys(element).find((name) => name.startsWith(prefix));
  return key && Reflect.get(element, key);
}

export function fiberOf(element: Element): Fiber | undefined {
  return propertyStarting(element, '__reactFiber$') as Fiber | undefined;
}

function nameOfType(type: ComponentType | string | null | undefined): string {
  if (typeof type === 'string') return type;
  return type?.displayName || type?.name || (type ? nameOfType(type.render ?? type.type) : 'Anonymous');
}

/** The frames between the JSX call and React's call of the component. */
function creationOf(error: Error | string | null | undefined): Pick<RenderStep, 'stack' | 'lost'> {
  const stack = typeof error === 'string' ? error : error?.stack;
  if (typeof stack !== 'string') return {};
  if (stack.includes('UnknownOwner')) return { lost: LOST };
  const frames = stack.split('\n').filter((line) => /:\d+:\d+\)?$/.test(line));
  const bottom = frames.findIndex((line) => /react.stack.bottom.frame/.test(line));
  return {
    stack: frames
      .slice(0, bottom < 0 ? undefined : bottom)
      .slice(0, FRAMES_KEPT)
      .join('\n'),
  };
}

/** Under `memo` with a comparison, the tag that was written is that of the wrapping fiber. */
function written(fiber: Fiber): Fiber {
  return fiber.return?.tag === MEMO ? fiber.return : fiber;
}

export function reactStep(owner: Owner): RenderStep {
  if (!isFiber(owner)) return { tag: owner.name || 'Anonymous', server: true, ...creationOf(owner.debugStack) };
  const { _debugSource: source, _debugStack: stack } = written(owner);
  const place = source && { file: source.fileName, line: source.lineNumber, column: source.columnNumber };
  return { tag: nameOfType(owner.type as ComponentType), ...(place ?? creationOf(stack)) };
}

export function ownerOf(owner: Owner): Owner | undefined {
  return (isFiber(owner) ? written(owner)._debugOwner : owner.owner) ?? undefined;
}

export function reactSteps(element: Element): RenderStep[] | undefined {
  const steps: RenderStep[] = [];
  let owner: Owner | undefined = fiberOf(element);
  for (; owner && steps.length < MAX_OWNERS; owner = ownerOf(owner)) steps.push(reactStep(owner));
  return steps.length > 0 ? steps : undefined;
}
