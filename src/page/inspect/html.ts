import { clip } from '../dom/text.ts';
import { isElement, isForeign, isText } from '../dom/tree.ts';

const VOID = /^(?:area|base|br|col|embed|hr|img|input|link|meta|source|track|wbr)$/;
const OPAQUE = /^(?:svg|script|style)$/;
/** What a framework adds for its own use. */
const BOOKKEEPING = /^data-v-/;

/** The attributes as the app wrote them. A framework may copy a typed password into `value`, so that is left out. */
export function attributesOf(element: Element, longest: number): [string, string][] {
  const isSecret = element.matches('input[type=password]');
  return [...element.attributes]
    .filter(({ name }) => !BOOKKEEPING.test(name) && !(isSecret && name === 'value'))
    .slice(0, 30)
    .map(({ name, value }) => [name, clip(value, longest)]);
}

/** The element's HTML, with an ellipsis for the content that the budget has no room for. */
export function htmlOf(element: Element, budget: number, longestValue = 200): string {
  const tag = element.localName;
  const attributes = attributesOf(element, longestValue).map(([name, value]) =>
    value ? ` ${name}="${value.replaceAll('"', '&quot;')}"` : ` ${name}`,
  );
  let html = `<${tag}${attributes.join('')}>`;
  if (VOID.test(tag)) return html;
  for (const child of element.childNodes) {
    const room = budget - html.length;
    if (room <= 0 || OPAQUE.test(tag)) return `${html}…</${tag}>`;
    if (isText(child)) html += clip(child.data.replaceAll(/\s+/g, ' '), Math.max(room, 20)).replaceAll('<', '&lt;');
    else if (isElement(child) && !isForeign(child)) html += htmlOf(child, room, 40);
  }
  return `${html}</${tag}>`;
}
