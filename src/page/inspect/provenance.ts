import facts from 'virtual:facts';
import inspectors from 'virtual:inspector';
import type { Markup, PageAddress, Provenance, Subject } from '../../protocol/inspection.ts';
import { matchesAny } from '../../protocol/page-facts.ts';
import { cssHint } from '../dom/names.ts';
import { clip, collapse } from '../dom/text.ts';
import { isInForeign, lineage } from '../dom/tree.ts';
import { targetOf } from './host.ts';
import { attributesOf } from './html.ts';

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
  return {
    url: page.URL,
    devClients: [...page.scripts].map(({ src }) => src).filter((src) => matchesAny(facts.devClients, src)),
  };
}

/** All that the page knows about where an element comes from. */
export function provenanceOf(element: Element): Provenance {
  const known = { markup: markupOf(element), page: addressOf(element.ownerDocument) };
  for (const holder of lineage(element)) {
    for (const inspector of inspectors) {
      const traced = inspector.trace(element, holder);
      if (traced) return { framework: inspector.name, ...traced, ...known };
    }
  }
  return { steps: [], ...known };
}

export function subjectOf(element: Element): Subject {
  const { ref, label } = targetOf(element);
  const hint = cssHint(element);
  const addsNothing = hint === element.localName || label.startsWith(hint);
  return { ref, label: addsNothing ? label : `${label} (${hint})`, provenance: provenanceOf(element) };
}
