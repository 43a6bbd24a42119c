import { getRole } from 'dom-accessibility-api';
import hooks from 'virtual:hooks';
import { isTag, parentOf } from './tree.ts';

const words = (list: string): Set<string> => new Set(list.split(' '));

/** Not an ARIA role: an element that has none, yet answers to the mouse. */
export const CLICKABLE = 'clickable';

export const FIELDS = words('textbox searchbox spinbutton slider combobox listbox checkbox radio switch');
export const WIDGETS = new Set([
  ...FIELDS,
  ...words(`button link tab option menuitem menuitemcheckbox menuitemradio treeitem ${CLICKABLE}`),
]);
export const LANDMARKS = words('banner navigation main complementary contentinfo region search form');
export const DIALOGS = words('dialog alertdialog');
export const LIVE_REGIONS = words('status alert log timer');
export const CELLS = words('cell gridcell columnheader rowheader');
export const TABLES = words('table grid treegrid');
export const ITEMS = words('row listitem article');
export const NAMED_BY_CONTENT = new Set([
  ...CELLS,
  ...words('button link tab option menuitem menuitemcheckbox menuitemradio treeitem checkbox radio switch'),
  ...words(`heading tooltip row ${CLICKABLE}`),
]);

/** Roles that tell an agent nothing: their elements are read as plain wrappers. */
const SILENT = words(
  'generic none presentation document rowgroup paragraph separator legend caption term definition ' +
    'code emphasis strong time subscript superscript insertion deletion mark blockquote',
);

/** Where to look for each role, beside `[role]`. */
const TAGS: Record<string, string> = {
  article: 'article',
  banner: 'header',
  button: 'button,input,summary',
  canvas: 'canvas',
  cell: 'td',
  checkbox: 'input',
  [CLICKABLE]: 'body *,:host *',
  columnheader: 'th',
  combobox: 'select,input',
  complementary: 'aside',
  contentinfo: 'footer',
  dialog: 'dialog',
  figure: 'figure',
  form: 'form',
  group: 'fieldset,details,optgroup',
  heading: 'h1,h2,h3,h4,h5,h6',
  iframe: 'iframe',
  img: 'img,svg',
  link: 'a,area',
  list: 'ul,ol,menu',
  listbox: 'select',
  listitem: 'li',
  main: 'main',
  meter: 'meter',
  navigation: 'nav',
  option: 'option',
  progressbar: 'progress',
  radio: 'input',
  region: 'section',
  row: 'tr',
  rowheader: 'th',
  search: 'search',
  searchbox: 'input',
  slider: 'input',
  spinbutton: 'input',
  status: 'output',
  table: 'table',
  textbox: 'input,textarea,[contenteditable]',
  video: 'video',
  audio: 'audio',
};
const OTHER_ROLES = words('menu menubar tablist tabpanel toolbar tree radiogroup feed note application');
const NAMED_AFTER_TAG = words('iframe canvas video audio meter search');

export function isRole(word: string): boolean {
  const groups = [WIDGETS, NAMED_BY_CONTENT, DIALOGS, LIVE_REGIONS, TABLES, OTHER_ROLES];
  return Object.hasOwn(TAGS, word) || groups.some((group) => group.has(word));
}

/** CSS that matches at least every element with the role. */
export function cssForRole(role: string): string {
  const explicit = `[role~="${CSS.escape(role)}"]`;
  return Object.hasOwn(TAGS, role) ? `${TAGS[role]},${explicit}` : explicit;
}

export function isEditingHost(element: Element): boolean {
  return element.hasAttribute('contenteditable') && (element as HTMLElement).isContentEditable;
}

/** The element's ARIA role, where it has one worth printing. */
export function ariaRole(element: Element): string | undefined {
  const role = element.hasAttribute('role') ? getRole(element) : implicitRole(element);
  if (role === 'image') return 'img';
  return role && !SILENT.has(role) ? role : undefined;
}

/** The library leaves out the roles that depend on context, and inputs that ARIA has no word for. */
function implicitRole(element: Element): string | null {
  if (isTag(element, 'input')) {
    if (element.type === 'hidden') return null;
    return getRole(element) ?? (element.type === 'file' ? 'button' : 'textbox');
  }
  if (isEditingHost(element)) return 'textbox';
  if (NAMED_AFTER_TAG.has(element.localName)) return element.localName;
  switch (element.localName) {
    case 'header':
    case 'footer':
      return element.parentElement?.closest('article,aside,main,nav,section,dialog,[role=dialog]')
        ? null
        : getRole(element);
    case 'section':
      return element.matches('[aria-label],[aria-labelledby]') ? 'region' : null;
    case 'svg':
      return element.matches('[aria-label],:has(> title)') ? 'img' : null;
    case 'th':
      return element.matches('[scope=row],:not([scope=col],thead *):has(~ td)') ? 'rowheader' : 'columnheader';
    case 'tr':
    case 'td':
      return element.closest('table')?.matches('[role=presentation],[role=none]') ? null : getRole(element);
    default:
      return getRole(element);
  }
}

export function roleOf(element: Element, style?: CSSStyleDeclaration): string | undefined {
  return ariaRole(element) ?? (isClickable(element, style) ? CLICKABLE : undefined);
}

export function isClickable(element: Element, style = getComputedStyle(element)): boolean {
  if (isTag(element, 'body') || (isTag(element, 'label') && element.control)) return false;
  if ((element as HTMLElement).onclick) return !hooks.some(({ ownsOnclick }) => ownsOnclick?.(element));
  if (element.matches('[tabindex]:not([tabindex^="-"]),[draggable=true]')) return true;
  if (style.cursor !== 'pointer') return false;
  const parent = parentOf(element);
  return !parent || getComputedStyle(parent).cursor !== 'pointer';
}
