import type { Inspector } from '../../../page/framework.ts';
import type { RenderStep } from '../../../protocol/inspection.ts';

/** What a development build puts on `window.ng`. */
interface Debugging {
  getOwningComponent(element: Element): object | null;
  getHostElement(component: object): Element;
}

interface Definition {
  debugInfo?: { filePath?: string };
}

const MAX_OWNERS = 30;

/** Angular knows whose template an element is in, but not the line. */
function trace(element: Element, holder: Element): { steps: RenderStep[] } | undefined {
  const ng = Reflect.get(window, 'ng') as Partial<Debugging> | undefined;
  if (holder !== element || !('__ngContext__' in element) || !ng?.getOwningComponent) return undefined;
  const steps: RenderStep[] = [];
  for (let at: Element | undefined = element; at && steps.length < MAX_OWNERS;) {
    const owner: object | null = ng.getOwningComponent(at);
    const definition = owner && (Reflect.get(owner.constructor, 'ɵcmp') as Definition | undefined);
    steps.push({ tag: at.localName, file: definition?.debugInfo?.filePath });
    at = owner ? ng.getHostElement?.(owner) : undefined;
  }
  return { steps };
}

export default { name: 'angular', trace } satisfies Inspector;
