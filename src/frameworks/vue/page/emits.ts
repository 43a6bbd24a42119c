import { instanceOf, type VueNode } from './instance.ts';

/** A function that does nothing but `$emit('name', …)` or `emit('name', …)`. */
const ONLY_EMITS =
  /^[^{=]*(?:=>\s*[({]?|\{)\s*(?:_ctx\.|\$setup\.)?(\$?)emit\(['"]([\w:-]+)['"](?:,[^()]*)?\)[\s;)}]*$/;

const plain = (name: string): string => name.replace(/-|Once$/g, '').toLowerCase();

export function unheardEvent(element: VueNode): string | undefined {
  const [handler, instance] = [element.__vnode?.props?.onClick, instanceOf(element)];
  if (typeof handler !== 'function' || !instance) return undefined;
  const [, isBuiltIn, name] = ONLY_EMITS.exec(Function.prototype.toString.call(handler)) ?? [];
  const given = instance.vnode.props ?? {};
  // A handler that was passed in emits for another component, and an undeclared `emit` may be that of an event bus.
  if (!name || Object.values(given).includes(handler)) return undefined;
  if (!isBuiltIn && !(name in (instance.emitsOptions ?? {}))) return undefined;
  return Object.keys(given).some((prop) => plain(prop) === plain(`on${name}`)) ? undefined : name;
}
