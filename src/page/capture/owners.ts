import { OWNERS_MARK, PARENTS_MARK } from '../../protocol/runtime.ts';
import { cut } from '../serialize.ts';

const HOOK = '__REACT_DEVTOOLS_GLOBAL_HOOK__';
const MAX_LENGTH = 3000;

interface Renderer {
  currentDispatcherRef?: { getCurrentStack?: (() => string) | null };
}

interface Hook {
  inject?: (renderer: Renderer) => unknown;
  renderers?: Map<unknown, Renderer>;
}

interface VueInstance {
  type?: { __file?: string };
  parent?: VueInstance | null;
}

interface VueNode {
  __vnode?: { ctx?: VueInstance };
  __vueParentComponent?: VueInstance;
}

const renderers = new Set<Renderer>();

function listenTo(hook: Hook | undefined): void {
  for (const renderer of hook?.renderers?.values() ?? []) renderers.add(renderer);
  const inject = hook?.inject;
  if (!inject) return;
  Reflect.set(hook, 'inject', (renderer: Renderer) => {
    renderers.add(renderer);
    return inject.call(hook, renderer);
  });
}

/** React shows its insides to the hook that Fast Refresh installs. A page without that hook is left without one. */
export function watchRenderers(): void {
  if (HOOK in window) return listenTo(Reflect.get(window, HOOK) as Hook | undefined);
  Object.defineProperty(window, HOOK, {
    configurable: true,
    get: () => undefined,
    set(hook: Hook | undefined) {
      Object.defineProperty(window, HOOK, { value: hook, configurable: true, writable: true, enumerable: true });
      listenTo(hook);
    },
  });
}

function reactOwners(): string | undefined {
  return [...renderers].map((renderer) => renderer.currentDispatcherRef?.getCurrentStack?.()).find(Boolean);
}

/** React 18 has no owner stack. With a warning it logs the element at fault and all that it stands in. */
function reactParents(logged: unknown[]): string {
  const stack = logged.find((value): value is string => typeof value === 'string' && value.startsWith('\n    at '));
  return stack ? PARENTS_MARK + cut(stack, MAX_LENGTH) : '';
}

/** Vue logs the node that it complains of, and in development a node knows its component. */
function vueOwners(logged: unknown[]): string | undefined {
  const node = logged.find((value) => value instanceof Node) as VueNode | undefined;
  const files: string[] = [];
  let instance: VueInstance | null | undefined = node?.__vnode?.ctx ?? node?.__vueParentComponent;
  for (; instance && files.length === 0; instance = instance.parent) {
    const file = instance.type?.__file;
    if (file && !file.includes('node_modules')) files.push(file);
  }
  return files[0] && `    at ${files[0]}:0`;
}

/** The components being rendered now, as a stack's sequel. They place an error whose own frames are all a library's. */
export function currentOwners(logged: unknown[] = []): string {
  try {
    const owners = reactOwners() ?? vueOwners(logged);
    return owners ? OWNERS_MARK + cut(owners, MAX_LENGTH) : reactParents(logged);
  } catch {
    return '';
  }
}
