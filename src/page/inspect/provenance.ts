import type { Markup, PageAddress, Provenance, RenderStep, Subject } from '../../protocol/inspection.ts';
import { cssHint } from '../dom/names.ts';
import { clip, collapse } from '../dom/text.ts';
import { closest, isInForeign } from '../dom/tree.ts';
import { fiberOf, reactSteps } from './components/react-fiber.ts';
import { vueSteps } from './components/vue-instance.ts';
import { targetOf } from './host.ts';
import { attributesOf } from './html.ts';

interface SveltePlace {
  file: string;
  line: number;
  column: number;
}

interface SvelteBlock extends SveltePlace {
  componentTag?: string;
  parent?: SvelteBlock | null;
}

function svelteSteps(element: Element): RenderStep[] | undefined {
  const meta = Reflect.get(element, '__svelte_meta') as { loc: SveltePlace; parent?: SvelteBlock } | undefined;
  if (!meta) return undefined;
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
  return steps;
}

function firstText(element: Element): string {
  const walker = element.ownerDocument.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    const text = collapse(node.nodeValue?.slice(0, 500) ?? '');
    if (text) return clip(text, 30).replace(/…$/, '');
  }
  return '';
}

function markupOf(element: Element): Markup {
  const tag = element.localName;
  const alike = [...element.ownerDocument.getElementsByTagName(tag)].filter((other) => !isInForeign(other));
  const attributes = Object.fromEntries(attributesOf(element, 500));
  return { tag, attributes, text: firstText(element), index: alike.indexOf(element), count: alike.length };
}

export function addressOf(page: Document): PageAddress {
  const client = page.querySelector<HTMLScriptElement>('script[src$="/@vite/client"]');
  return { url: page.URL, vite: client?.src.replace(/@vite\/client$/, '') };
}

const READERS = [
  ['react', reactSteps],
  ['svelte', svelteSteps],
  ['vue', vueSteps],
] as const;

/** All that the page knows about where an element comes from. */
export function provenanceOf(element: Element): Provenance {
  const known = { markup: markupOf(element), page: addressOf(element.ownerDocument) };
  for (const [framework, read] of READERS) {
    const steps = read(element);
    if (steps) return { framework, steps, ...known };
  }
  const around = closest(element, (ancestor) => !ancestor.matches('html,body') && fiberOf(ancestor) !== undefined);
  const steps = around && reactSteps(around);
  return steps ? { framework: 'react', steps, borrowedFrom: cssHint(around), ...known } : { steps: [], ...known };
}

export function subjectOf(element: Element): Subject {
  const { ref, label } = targetOf(element);
  const hint = cssHint(element);
  const addsNothing = hint === element.localName || label.startsWith(hint);
  return { ref, label: addsNothing ? label : `${label} (${hint})`, provenance: provenanceOf(element) };
}
