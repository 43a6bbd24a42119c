import inspectors from 'virtual:inspector';
import type { AuditFault } from '../../protocol/audit.ts';
import { visibleText } from '../dom/text.ts';
import { queryAll, scopesUnder } from '../dom/tree.ts';
import { isExposed, isVisible, openModal } from '../dom/visibility.ts';
import { subjectOf } from '../inspect/provenance.ts';
import { isInTooling } from './tooling.ts';

const FOCUSABLE =
  'a[href],button,input:not([type=hidden]),select,textarea,summary,iframe,[tabindex],[contenteditable=""],[contenteditable=true]';
/** The keyboard reaches these through the control that they belong to. */
const REACHED_OTHERWISE =
  'html,body,label,option,dialog,[role=option],[role=menuitem],[role=treeitem],[role=gridcell],[role=presentation]';
const MOST_MOUSE_ONLY = 5;

/** The elements that Tab stops at, in order. */
export function tabStops(): HTMLElement[] {
  const stops = (queryAll(FOCUSABLE, scopesUnder(openModal() ?? document)) as HTMLElement[]).filter(
    (element) =>
      element.tabIndex >= 0 &&
      !element.matches(':disabled') &&
      !element.closest('[inert]') &&
      isVisible(element) &&
      !isInTooling(element),
  );
  const isSkippedRadio = (element: Element): boolean => {
    if (!element.matches('[type=radio][name]')) return false;
    const group = stops.filter((other) => other.getAttribute('name') === element.getAttribute('name'));
    return element !== (group.find((other) => other.matches(':checked')) ?? group[0]);
  };
  const rank = ({ tabIndex }: HTMLElement): number => tabIndex || Number.MAX_SAFE_INTEGER;
  return stops.filter((element) => !isSkippedRadio(element)).sort((a, b) => rank(a) - rank(b));
}

function handlesClicks(element: Element): boolean {
  const known = inspectors.map(({ handlesClicks }) => handlesClicks?.(element)).find((said) => said !== undefined);
  return known ?? (Boolean((element as HTMLElement).onclick) || element.matches('[role=button],[role=link]'));
}

/** What can be clicked but not reached by Tab. A backdrop has no text, and a row that holds a link has its link. */
export function mouseOnlyFaults(): AuditFault[] {
  const found = queryAll('*').filter(
    (element) =>
      handlesClicks(element) &&
      !element.matches(REACHED_OTHERWISE) &&
      !element.closest(`:is(${FOCUSABLE}):not([tabindex^="-"]),label`) &&
      !element.matches(FOCUSABLE) &&
      !element.querySelector(FOCUSABLE) &&
      isExposed(element) &&
      !isInTooling(element) &&
      (element.matches('img,svg') || visibleText(element, 1) !== ''),
  );
  return found.slice(0, MOST_MOUSE_ONLY).map((element, index) => ({
    code: 'keyboard',
    message: 'It takes clicks, but Tab does not reach it',
    element: subjectOf(element),
    advice: 'make it a <button> or a link',
    more: index === 0 ? Math.max(found.length - MOST_MOUSE_ONLY, 0) : 0,
  }));
}
