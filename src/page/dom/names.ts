import { computeAccessibleName } from 'dom-accessibility-api';
import { ariaRole, CLICKABLE, ITEMS, LIVE_REGIONS, NAMED_BY_CONTENT, roleOf } from './roles.ts';
import { collapse, quote, readLines, visibleText } from './text.ts';
import { isTag, rootOf, type Root } from './tree.ts';

const NAME_LIMIT = 300;
const LABELABLE = 'input,select,textarea,button,meter,progress,output';
/** What else can name an element; without any of these, the slow full computation is skipped. */
const NAMING_MARKUP =
  '[title],img,area,svg,fieldset,table,optgroup,input[type=submit],input[type=reset],input[type=button],input[type=image]';

// `control.labels` searches the whole document each time, which is quadratic over a table of checkboxes.
const labelIndexes = new Map<Root, Map<Element, HTMLLabelElement[]>>();

export function labelsOf(control: Element): HTMLLabelElement[] {
  const root = rootOf(control);
  let index = labelIndexes.get(root);
  if (!index) {
    index = new Map();
    for (const label of root.querySelectorAll('label')) {
      const labelled = label.control;
      if (labelled) index.set(labelled, [...(index.get(labelled) ?? []), label]);
    }
    labelIndexes.set(root, index);
    queueMicrotask(() => labelIndexes.delete(root));
  }
  return index.get(control) ?? [];
}

function standIn(element: Element): string | undefined {
  if (element.getAttribute('aria-hidden') === 'true' || element.matches('input,select,textarea')) return '';
  const label = element.getAttribute('aria-label');
  if (label) return label;
  if (isTag(element, 'img')) return element.alt;
  return element.localName === 'svg' ? element.querySelector(':scope > title')?.textContent : undefined;
}

function contentName(element: Element): string {
  const isPlain = element.childElementCount === 0 && !element.shadowRoot;
  if (isPlain) return collapse(element.textContent);
  return readLines(element, { limit: NAME_LIMIT, substitute: standIn }).join(' ');
}

function computedName(element: Element): string {
  if (!element.ownerDocument.defaultView) return '';
  const hidden = !element.checkVisibility();
  return collapse(computeAccessibleName(element, { hidden, computedStyleSupportsPseudoElements: true }));
}

function referencedName(element: Element): string {
  const ids = element.getAttribute('aria-labelledby');
  if (!ids) return '';
  if (element.isConnected) return computedName(element);
  // A dialog that has been removed still holds its title.
  return collapse(element.querySelector(`[id="${CSS.escape(ids)}"]`)?.textContent ?? '');
}

/** The accessible name. Common markup is read directly; the rest goes to the full algorithm. */
export function nameOf(element: Element, role: string | undefined): string {
  const given = referencedName(element) || collapse(element.getAttribute('aria-label') ?? '');
  if (given) return given;
  const labelled = element.matches(LABELABLE) ? collapse(labelsOf(element).map(contentName).join(' ')) : '';
  if (labelled) return labelled;
  if (isTag(element, 'option')) return collapse(element.label);
  if (role && NAMED_BY_CONTENT.has(role) && !isTag(element, 'input')) {
    return contentName(element) || computedName(element);
  }
  if (isTag(element, 'img') && element.alt) return collapse(element.alt);
  if (element.matches(NAMING_MARKUP)) return computedName(element) || collapse(element.getAttribute('title') ?? '');
  return collapse(element.getAttribute('placeholder') ?? element.getAttribute('aria-placeholder') ?? '');
}

/** The name, or for an element that is known by its content alone (a list item, an alert), its text. */
export function nameOrText(element: Element, role: string | undefined): string {
  const isKnownByText = !role || ITEMS.has(role) || LIVE_REGIONS.has(role);
  return nameOf(element, role) || (isKnownByText ? visibleText(element, 100) : '');
}

/** CSS that tells a developer which element this is: `div#toast`, `input[name=zip]`, `div.backdrop`. */
export function cssHint(element: Element): string {
  const tag = element.localName;
  // Generated ids (`:r1:`, `_r_1_`) cannot be found in the source.
  if (/^[a-z][\w-]*$/i.test(element.id)) return `${tag}#${element.id}`;
  for (const attribute of ['data-testid', 'name']) {
    const value = element.getAttribute(attribute);
    if (value) return `${tag}[${attribute}=${/^[a-z][\w-]*$/i.test(value) ? value : quote(value, 60)}]`;
  }
  const classes = [...element.classList].filter((name) => /^[a-z_][\w-]{0,39}$/i.test(name));
  return [tag, ...classes.slice(0, 2)].join('.');
}

/** `button "Save"`, or for an element without a role, `div.banner "We use cookies"`. */
export function labelOf(element: Element): string {
  const role = element.isConnected ? roleOf(element) : ariaRole(element);
  const name = nameOrText(element, role);
  if (name) return `${role ?? cssHint(element)} ${quote(name, 60)}`;
  return role && role !== CLICKABLE ? role : cssHint(element);
}
