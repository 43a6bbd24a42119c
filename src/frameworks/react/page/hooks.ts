import type { Hooks } from '../../../page/framework.ts';
import { OWNERS_MARK, PARENTS_MARK } from '../../../protocol/runtime.ts';
import { HOOK } from './fiber.ts';
import { formErrors } from './forms.ts';

interface Renderer {
  currentDispatcherRef?: { getCurrentStack?: (() => string) | null };
}

interface Hook {
  inject?: (renderer: Renderer) => unknown;
  renderers?: Map<unknown, Renderer>;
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
function watchRenderers(): void {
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

function owners(logged: unknown[]): string | undefined {
  const stack = [...renderers].map((renderer) => renderer.currentDispatcherRef?.getCurrentStack?.()).find(Boolean);
  if (stack) return OWNERS_MARK + stack;
  // React 18 has no owner stack. With a warning it logs the element at fault and all that it stands in.
  const parents = logged.find((value): value is string => typeof value === 'string' && value.startsWith('\n    at '));
  return parents && PARENTS_MARK + parents;
}

export default {
  install: watchRenderers,
  owners,
  formErrors,
  // React sets `onclick` wherever there is an onClick, and also on the element that it mounts into.
  ownsOnclick: (element) => Object.keys(element).some((key) => key.startsWith('__reactContainer')),
} satisfies Hooks;
