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

export default { name: 'svelte', trace } satisfies Inspector;
