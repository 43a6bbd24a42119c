// What Vue 3's development build leaves on elements.
import type { RenderStep } from '../../../protocol/inspection.ts';
import { lineage } from '../../dom/tree.ts';

export interface VNode {
  key?: unknown;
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

interface VueElement extends Element {
  __vnode?: VNode;
  __vueParentComponent?: Instance;
}

const MAX_OWNERS = 40;

export function instanceAround(element: Element): Instance | undefined {
  // Long runs of static markup are set as HTML, and only the element around them is known to Vue.
  for (const current of lineage(element) as Iterable<VueElement>) {
    const instance = current.__vnode?.ctx ?? current.__vueParentComponent;
    if (instance) return instance;
  }
  return undefined;
}

function ownerOf(instance: Instance): Instance | undefined {
  return instance.vnode.ctx ?? instance.parent ?? undefined;
}

export function vueStep(instance: Instance): RenderStep {
  const { name, __name, __file } = instance.type;
  const tag = name ?? __name ?? /([^/\\]+)\.\w+$/.exec(__file ?? '')?.[1] ?? 'Anonymous';
  return { tag, file: ownerOf(instance)?.type.__file };
}

export function vueSteps(element: Element): RenderStep[] | undefined {
  let instance = instanceAround(element);
  if (!instance) return undefined;
  const steps: RenderStep[] = [{ tag: element.localName, file: instance.type.__file }];
  for (; instance && steps.length < MAX_OWNERS; instance = ownerOf(instance)) steps.push(vueStep(instance));
  return steps;
}
