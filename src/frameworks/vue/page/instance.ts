// What Vue 3's development build leaves on elements.
import { queryAll } from '../../../page/dom/tree.ts';
import type { RenderStep } from '../../../protocol/inspection.ts';

export interface VNode {
  key?: unknown;
  props?: { onClick?: unknown } | null;
  el?: Node | null;
  children?: unknown;
  component?: Instance | null;
  suspense?: { activeBranch?: VNode | null } | null;
  /** The component whose template holds it, which for slot content is not the one around it. */
  ctx?: Instance | null;
}

/** The write that made a component due to render. */
export interface Trigger {
  target?: object;
  key?: unknown;
}

export interface Instance {
  type: { name?: string; __name?: string; __file?: string };
  parent: Instance | null;
  vnode: VNode;
  subTree: VNode;
  props: object;
  data: object;
  setupState: object;
  emitsOptions: object | null;
  isMounted: boolean;
  render: ((...args: unknown[]) => unknown) | null;
  effect: { onTrigger?: (event: Trigger) => void } | null;
}

export interface VueNode extends Node {
  __vnode?: VNode;
  __vueParentComponent?: Instance;
}

const MAX_OWNERS = 40;

export function instanceOf(node: VueNode | undefined): Instance | undefined {
  return node?.__vnode?.ctx ?? node?.__vueParentComponent;
}

export function ownerOf(instance: Instance): Instance | undefined {
  return instance.vnode.ctx ?? instance.parent ?? undefined;
}

export function vueStep(instance: Instance): RenderStep {
  const { name, __name, __file } = instance.type;
  const tag = name ?? __name ?? /([^/\\]+)\.\w+$/.exec(__file ?? '')?.[1] ?? 'Anonymous';
  return { tag, file: ownerOf(instance)?.type.__file };
}

/** Long runs of static markup are set as HTML, and only the `holder` around them is known to Vue. */
export function vueSteps(element: Element, holder: Element): RenderStep[] | undefined {
  let instance = instanceOf(holder);
  if (!instance) return undefined;
  const steps: RenderStep[] = [{ tag: element.localName, file: instance.type.__file }];
  for (; instance && steps.length < MAX_OWNERS; instance = ownerOf(instance)) steps.push(vueStep(instance));
  return steps;
}

/** Without the proxy, through which a read would count as a dependency. */
export function rawOf<Value>(value: Value): Value {
  return (value as { __v_raw?: Value } | null | undefined)?.__v_raw ?? value;
}

/** The apps that are mounted in this scope, each with what it provides to all of its components. */
export function appsIn(scope: Element | Document): { root: VNode; provided: unknown[] }[] {
  return [scope, ...queryAll('*', [scope])].flatMap((node) => {
    const { __vue_app__: app, _vnode: root } = node as {
      __vue_app__?: { _context: { provides: object } };
      _vnode?: VNode;
    };
    return app && root ? [{ root, provided: Object.values(app._context.provides) }] : [];
  });
}

export function* instancesIn(vnode: VNode | null | undefined): Generator<Instance> {
  if (vnode?.component) yield vnode.component;
  const inner = vnode?.component?.subTree ?? vnode?.suspense?.activeBranch;
  const children = inner ? [inner] : Array.isArray(vnode?.children) ? (vnode.children as VNode[]) : [];
  for (const child of children) yield* instancesIn(child);
}
