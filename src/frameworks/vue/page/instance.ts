// What Vue 3's development build leaves on elements.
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

export interface Instance {
  type: { name?: string; __name?: string; __file?: string };
  parent: Instance | null;
  vnode: VNode;
  subTree: VNode;
  props: object;
  data: object;
  setupState: object;
}

export interface VueNode extends Node {
  __vnode?: VNode;
  __vueParentComponent?: Instance;
}

const MAX_OWNERS = 40;

export function instanceOf(node: VueNode | undefined): Instance | undefined {
  return node?.__vnode?.ctx ?? node?.__vueParentComponent;
}

function ownerOf(instance: Instance): Instance | undefined {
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
