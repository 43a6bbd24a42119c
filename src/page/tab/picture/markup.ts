import { isPassword } from '../../dom/states.ts';
import { childrenOf, frameDocument, isElement, isInOurUi, isTag, isText } from '../../dom/tree.ts';
import type { Resources } from './resources.ts';
import { Styles } from './styles.ts';

const XHTML = 'http://www.w3.org/1999/xhtml';
const SVG = 'http://www.w3.org/2000/svg';
const NEVER_DRAWN = new Set(['head', 'script', 'style', 'link', 'template', 'noscript', 'source']);
const KEPT_ATTRIBUTES =
  /^(?:type|colspan|rowspan|span|open|start|reversed|min|max|step|placeholder|disabled|multiple|size|label|lang|dir|alt)$/;
/** Drawn where they are used, with the styles of that place. */
const DEFINITIONS = new Set(['defs', 'symbol']);
const LAYOUT = 'flex-flow:inherit;grid:inherit;gap:inherit;place-items:inherit;place-content:inherit;';

export function escapeXml(text: string): string {
  // XML allows neither control characters nor half of a surrogate pair.
  return text
    .replace(/[&<>"]/g, (mark) => `&#${mark.charCodeAt(0)};`)
    .replace(/[\0-\b\v\f\x0e-\x1f\ufffe\uffff\p{Cs}]/gu, '');
}

const attribute = (name: string, value: string): string => ` ${name}="${escapeXml(value)}"`;

/** Writes the page as XHTML that needs nothing outside itself. It is text throughout, so no copy loads or runs anything. */
export class Markup {
  readonly styles = new Styles();
  readonly documents = new Set<Document>();
  /** The files that `<use>` elements point into. */
  readonly sprites = new Set<string>();

  /** Whatever lies wholly below `bottom` in the viewport is left empty. */
  constructor(
    private readonly resources: Resources,
    private readonly bottom: number,
  ) {}

  /** The document as a viewport of this size shows it when scrolled to that point. */
  viewport(page: Document, { x, y, width, height }: DOMRectReadOnly): string {
    this.documents.add(page);
    const { documentElement: root, body } = page;
    const isBare = ({ backgroundColor, backgroundImage }: CSSStyleDeclaration): boolean =>
      backgroundColor === 'rgba(0, 0, 0, 0)' && backgroundImage === 'none';
    const rootStyle = getComputedStyle(root);
    const { backgroundColor } = body && isBare(rootStyle) ? getComputedStyle(body) : rootStyle;
    const paper = `color-scheme:${rootStyle.colorScheme};background:linear-gradient(${backgroundColor} 0 0) Canvas`;
    const frame = `width:${width}px;height:${height}px;overflow:hidden;contain:paint;${paper}`;
    // A margin moves the page as scrolling does: fixed elements stay, and sticky ones stick.
    const scrolled = `display:flow-root;position:relative;overflow:visible;margin:${-y}px 0 0 ${-x}px;`;
    return `<div xmlns="${XHTML}"${attribute('style', frame)}>${this.#element(root, scrolled)}</div>`;
  }

  #node(node: Node): string {
    if (isText(node)) return escapeXml(node.data);
    return isElement(node) && !NEVER_DRAWN.has(node.localName) ? this.#element(node) : '';
  }

  #element(element: Element, extra = ''): string {
    if (element.localName.includes('-') && isInOurUi(element)) return '';
    const isSvg = element.namespaceURI === SVG;
    if (isSvg && DEFINITIONS.has(element.localName)) return new XMLSerializer().serializeToString(element);
    const style = getComputedStyle(element);
    if (style.display === 'none' && !isSvg) return this.#definitionsIn(element);

    const isPixels = element.matches('img,canvas,video');
    const isPlain =
      /^[a-z][a-z\d]*$/i.test(element.localName) && !element.matches('html,body,iframe,object,embed,slot');
    const tag = isPixels ? 'img' : isPlain ? element.localName : 'div';
    let attributes = isSvg ? this.#svgAttributes(element) : this.#htmlAttributes(element);
    if (isPixels) attributes += attribute('src', this.resources.pixelsOf(element as HTMLImageElement) ?? 'data:,');
    const own = this.styles.ownOf(style) + adjustments(element, style) + extra;
    attributes += attribute('class', this.styles.classesOf(element, style)) + attribute('style', own);
    return `<${tag} xmlns="${element.namespaceURI}"${attributes}>${isPixels ? '' : this.#content(element, style)}</${tag}>`;
  }

  #content(element: Element, style: CSSStyleDeclaration): string {
    if (isTag(element, 'textarea')) return escapeXml(element.value);
    if (element.matches('iframe,object,embed')) return this.#frame(element);
    if (this.#isBelow(element, style)) return this.#definitionsIn(element);
    const content = [...childrenOf(element)].map((child) => this.#node(child)).join('');
    if (!isScrolled(element)) return content;
    const [across, down] = [
      style.paddingLeft + ' - ' + style.paddingRight,
      style.paddingTop + ' - ' + style.paddingBottom,
    ];
    const size = `width:calc(${element.clientWidth}px - ${across});height:calc(${element.scrollHeight}px - ${down});`;
    const shift = `margin:${-element.scrollTop}px 0 0 ${-element.scrollLeft}px;`;
    const position = style.position === 'static' ? '' : 'position:relative;';
    return `<div style="display:${style.display};${LAYOUT}${size}${shift}${position}">${content}</div>`;
  }

  #frame(element: Element): string {
    const page = frameDocument(element);
    const view = page?.defaultView;
    if (view) return this.viewport(page, new DOMRect(view.scrollX, view.scrollY, view.innerWidth, view.innerHeight));
    this.resources.missing.add(element);
    return '';
  }

  /** Its box keeps its size without its content; an inline element's would not, nor would a table's parts line up. */
  #isBelow(element: Element, { display }: CSSStyleDeclaration): boolean {
    if (element.ownerDocument !== document || !/^(?:block|flex|grid|list-item|table-row)$/.test(display)) return false;
    const isOut = (each: Element): boolean => {
      const { top, width, height } = each.getBoundingClientRect();
      return top > this.bottom || (each !== element && width + height === 0);
    };
    return isOut(element) && [...element.querySelectorAll('*')].every(isOut);
  }

  /** Icons are often defined in a part of the page that is not shown. */
  #definitionsIn(element: Element): string {
    const found = [...element.querySelectorAll('svg > defs,svg > symbol')].map((each) => this.#element(each));
    return found.length > 0
      ? `<svg xmlns="${SVG}" style="position:absolute;width:0;height:0">${found.join('')}</svg>`
      : '';
  }

  #htmlAttributes(element: Element): string {
    const kept = [...element.attributes].filter(({ name }) => KEPT_ATTRIBUTES.test(name));
    const { value, checked, selected } = element as Partial<HTMLInputElement & HTMLOptionElement>;
    const hasValue = element.matches('input,progress[value],meter,li[value]');
    const shown = isPassword(element) ? '•'.repeat(value?.length ?? 0) : String(value);
    return (
      kept.map((each) => attribute(each.name, each.value)).join('') +
      (hasValue ? attribute('value', shown) : '') +
      (checked ? ' checked=""' : '') +
      (selected ? ' selected=""' : '')
    );
  }

  #svgAttributes(element: Element): string {
    const href = element.getAttribute('href') ?? element.getAttribute('xlink:href');
    const [file, id] = element.localName === 'use' ? (href?.split('#') ?? []) : [];
    if (file) this.sprites.add(new URL(file, element.baseURI).href);
    else if (element.localName === 'image' && !href?.startsWith('data:')) this.resources.missing.add(element);
    const kept = [...element.attributes].filter(({ name }) =>
      /^(?!on|xmlns$|class$|style$|href$)[a-z][\w-]*$/i.test(name),
    );
    const link = href === null ? '' : attribute('href', id === undefined ? href : `#${id}`);
    return kept.map(({ name, value }) => attribute(name, value)).join('') + link;
  }
}

function isScrolled(element: Element): boolean {
  const isBox = element !== element.ownerDocument.scrollingElement && !element.matches('input,select,textarea');
  return isBox && (element.scrollTop !== 0 || element.scrollLeft !== 0);
}

/** For what a copy lacks: a scroll position, the top layer, the viewport's claim on the body's overflow. */
function adjustments(element: Element, style: CSSStyleDeclaration): string {
  let css = isScrolled(element) ? 'display:flow-root;overflow:hidden;' : '';
  if (isTag(element, 'iframe') && style.display === 'inline') css += 'display:inline-block;';
  if (isTag(element, 'body') && getComputedStyle(element.ownerDocument.documentElement).overflow === 'visible')
    css += 'overflow:visible;';
  if (element.matches(':modal,:popover-open')) {
    const backdrop = `0 0 0 200vmax ${getComputedStyle(element, '::backdrop').backgroundColor}`;
    css += `z-index:2147483647;box-shadow:${style.boxShadow === 'none' ? '' : `${style.boxShadow},`}${backdrop};`;
  }
  return css;
}
