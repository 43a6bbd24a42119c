import type { Inspector } from '../../../page/framework.ts';
import type { RenderStep } from '../../../protocol/inspection.ts';

interface SveltePlace {
  file: string;
  line: number;
  column: number;
}

interface SvelteBlock extends SveltePlace {
  componentTag?: string;
  parent?: SvelteBlock | null;
}

function trace(element: Element, holder: Element): { steps: RenderStep[] } | undefined {
  const meta = Reflect.get(element, '__svelte_meta') as { loc: SveltePlace; parent?: SvelteBlock } | undefined;
  if (!meta || holder !== element) return undefined;
  // Svelte 4, known by `char`, counts lines from 0.
  const first = 'char' in meta.loc ? 1 : 0;
  const step = (tag: string, { file, line, column }: SveltePlace): RenderStep => ({
    tag,
    file,
    line: line + first,
    column: column + 1,
  });
  const steps = [step(element.localName, meta.loc)];
  for (let block: SvelteBlock | null | undefined = meta.parent; block; block = block.parent) {
    if (block.componentTag) steps.push(step(block.componentTag, block));
  }
  return { steps };
}

/** Svelte 5 keeps an element's handlers under a symbol, and in earlier releases under names such as `__click`. */
const delegation: Inspector['delegation'] = {
  isRelay: ({ name }) => name === 'handle_event_propagation',
  eventsAt: (element) =>
    Reflect.ownKeys(element).flatMap((key) => {
      const held = Reflect.get(element, key) as object | undefined;
      if (typeof key === 'symbol') return key.description === 'events' ? Object.keys(held ?? {}) : [];
      return held && /^__[a-z]+$/.test(key) ? key.slice(2) : [];
    }),
};

export default { name: 'svelte', trace, delegation } satisfies Inspector;
