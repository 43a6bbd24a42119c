import { isElement, lineage } from '../../../page/dom/tree.ts';
import { refOf } from '../../../page/inspect/host.ts';
import type { TreeBuilder } from '../../../page/inspect/tree-builder.ts';
import type { ComponentNode } from '../../../protocol/inspection.ts';
import { appsIn, instanceOf, vueStep, type Instance, type VNode } from './instance.ts';

/** `<script setup>` also exposes its imports and functions; state is what is reactive. */
function stateOf({ setupState, data, props }: Instance): [string, unknown][] {
  const raw = (Reflect.get(setupState, '__v_raw') ?? setupState) as Record<
    string,
    { __v_isRef?: boolean; __v_isReactive?: boolean } | null
  >;
  const reactive = Object.keys(raw).filter((name) => {
    const value = raw[name];
    return (
      (value?.__v_isRef ?? value?.__v_isReactive) &&
      Reflect.get(value ?? {}, '__v_raw') !== Reflect.get(props, '__v_raw')
    );
  });
  const read = (name: string): [string, unknown] => {
    try {
      return [name, Reflect.get(setupState, name)];
    } catch {
      return [name, '[unreadable]'];
    }
  };
  return [...reactive.map(read), ...Object.entries(data)];
}

function addInstance(instance: Instance, siblings: ComponentNode[], builder: TreeBuilder): void {
  const step = vueStep(instance);
  const node = builder.add(siblings, step.tag, () => {
    const { el } = instance.subTree;
    const first = el && (isElement(el) ? el : (el as Text).nextElementSibling);
    const { key } = instance.vnode;
    return {
      step,
      writes: { tag: '', file: instance.type.__file },
      key: typeof key === 'string' || typeof key === 'number' ? String(key) : undefined,
      props: builder.fields(Object.entries(instance.props)),
      state: builder.fields(stateOf(instance)),
      ref: first ? refOf(first) : undefined,
    };
  });
  if (node) walk(instance.subTree, node.children, builder);
}

function walk(vnode: VNode | null | undefined, siblings: ComponentNode[], builder: TreeBuilder): void {
  if (!vnode || builder.cut) return;
  if (vnode.component) return addInstance(vnode.component, siblings, builder);
  if (vnode.suspense) return walk(vnode.suspense.activeBranch, siblings, builder);
  if (Array.isArray(vnode.children)) for (const child of vnode.children) walk(child as VNode, siblings, builder);
}

export function vueTree(element: Element | undefined, builder: TreeBuilder): ComponentNode[] | undefined {
  const roots: ComponentNode[] = [];
  const instance = element && [...lineage(element)].map(instanceOf).find(Boolean);
  if (instance) addInstance(instance, roots, builder);
  else {
    for (const { root, provided } of appsIn(element ?? document)) {
      walk(root, roots, builder);
      builder.queriesIn(provided);
    }
  }
  return roots.length > 0 ? roots : undefined;
}
