import { changesIn, FIRST_RENDER, PARENT, type RenderTally } from '../../../page/inspect/render-tally.ts';
import {
  CLASS,
  COMPONENTS,
  HOOK,
  hooksOf,
  isFiber,
  isState,
  ownerOf,
  reactStep,
  type ContextRead,
  type Fiber,
} from './fiber.ts';
import { containersIn, writtenBy } from './tree.ts';

interface DevtoolsHook {
  isDisabled?: boolean;
  onCommitFiberRoot?: (renderer: unknown, root: { current: Fiber }, ...rest: unknown[]) => void;
}

const PERFORMED_WORK = 1;
const STATE_DECLARATION = /\[\s*([\w$]+)[^\]\n]*\]\s*=[^;\n]*?\buse(?:State|Reducer)\b/g;

const stateNames = new WeakMap<object, string[]>();

/** Hooks have no names. Those in the function's text fit only if no other hook has brought state of its own. */
function namesOfStates({ type }: Fiber, count: number): string[] {
  const render = (type as { render?: object }).render ?? (type as object);
  if (typeof render !== 'function') return [];
  const declared = (): string[] =>
    [...Function.prototype.toString.call(render).matchAll(STATE_DECLARATION)].map(([, name = '']) => name);
  const names = stateNames.get(render) ?? declared();
  stateNames.set(render, names);
  return names.length === count ? names : [];
}

function stateOf(fiber: Fiber): object {
  if (fiber.tag === CLASS) return fiber.memoizedState ?? {};
  const states = hooksOf(fiber).filter(isState);
  const names = namesOfStates(fiber, states.length);
  return Object.fromEntries(states.map((hook, index) => [names[index] ?? `#${index + 1}`, hook.memoizedState]));
}

function contextsOf(fiber: Fiber): object {
  const reads: ContextRead[] = [];
  for (let read = fiber.dependencies?.firstContext; read; read = read.next) reads.push(read);
  return Object.fromEntries(
    reads.map(({ context, memoizedValue }, index) => [context.displayName ?? `#${index + 1}`, memoizedValue]),
  );
}

function causesOf(fiber: Fiber, before: Fiber): string[] {
  const earlier = hooksOf(before);
  const isStoreChanged = hooksOf(fiber).some(
    ({ queue, memoizedState }, index) => queue?.getSnapshot && !Object.is(memoizedState, earlier[index]?.memoizedState),
  );
  const causes = [
    ...changesIn('state', stateOf(before), stateOf(fiber)),
    ...changesIn('prop', before.memoizedProps ?? {}, fiber.memoizedProps ?? {}),
    ...changesIn('context', contextsOf(before), contextsOf(fiber)),
    ...(isStoreChanged ? ['a store or query'] : []),
  ];
  if (causes.length > 0) return causes;
  return [fiber.memoizedProps === before.memoizedProps ? 'an update of its own' : PARENT];
}

/** Visits what a commit has touched: React leaves the children of all else as they were. */
function tallyCommit(root: Fiber, tally: RenderTally): void {
  const queue = [root];
  for (const fiber of queue) {
    const { alternate: before, flags = PERFORMED_WORK, selfBaseDuration = 0 } = fiber;
    if (COMPONENTS.has(fiber.tag) && (!before || flags & PERFORMED_WORK)) {
      const causes = before ? causesOf(fiber, before) : [FIRST_RENDER];
      const owner = ownerOf(fiber);
      tally.add([fiber.type, owner && isFiber(owner) ? owner.type : owner?.name], selfBaseDuration, causes, () => ({
        step: reactStep(fiber),
        writes: writtenBy(fiber, fiber),
      }));
    }
    if (fiber.child !== before?.child) for (let child = fiber.child; child; child = child.sibling) queue.push(child);
  }
}

/** React looks for the hook once, as it loads. Fast Refresh builds on one that is there. */
function hookOfPage(): DevtoolsHook | undefined {
  if (!Reflect.get(window, HOOK) && !document.body) {
    let renderers = 0;
    const hook = { renderers: new Map(), supportsFiber: true, inject: () => ++renderers, onCommitFiberUnmount() {} };
    Reflect.set(window, HOOK, hook);
  }
  return Reflect.get(window, HOOK) as DevtoolsHook | undefined;
}

export function recordRenders(tally: RenderTally): () => boolean {
  const hook = hookOfPage();
  if (!hook || hook.isDisabled) return () => false;
  const { onCommitFiberRoot: earlier } = hook;
  let isRecording = true;
  const record: DevtoolsHook['onCommitFiberRoot'] = (renderer, root, ...rest) => {
    earlier?.call(hook, renderer, root, ...rest);
    if (isRecording) tallyCommit(root.current, tally);
  };
  hook.onCommitFiberRoot = record;
  return () => {
    isRecording = false;
    if (hook.onCommitFiberRoot === record) hook.onCommitFiberRoot = earlier;
    return containersIn(document).some((container) => '_debugOwner' in container);
  };
}
