import type { DomCommands, Target } from '../../protocol/dom.ts';
import { aim, aimDrop, aimThrough, assertEnabled, hiddenError } from './aim.ts';
import { takeChanges, watchChanges } from './changes.ts';
import { concealField, describeField, planFill } from './fill-plan.ts';
import { fill } from './fill.ts';
import { findElement } from './find.ts';
import { giveFocus } from './input-events.ts';
import { PageError } from './page-error.ts';
import { mention, targetOf } from './refs.ts';
import { scroll } from './scroll.ts';
import { snapshot } from './snapshot.ts';
import { submit } from './submit.ts';
import { contains, focusedElement, isTag } from './tree.ts';
import { isVisible } from './visibility.ts';
import { shows, stopWaiting, waitFor } from './wait.ts';

function focus(selector: string): Target {
  const element = findElement(selector);
  if (!isVisible(element)) throw hiddenError(element);
  assertEnabled(element);
  const control = (isTag(element, 'label') && element.control) || element;
  giveFocus(control);
  const focused = focusedElement();
  if (!focused || !contains(control, focused)) {
    throw new PageError(
      `${mention(element)} does not take the focus. Name a field, button or link, or click it first.`,
    );
  }
  return targetOf(control);
}

export const domCommands: DomCommands = {
  snapshot,
  locate: (selector) => targetOf(findElement(selector)),
  aim,
  aimThrough,
  aimDrop,
  focus,
  fill,
  planFill,
  describeField,
  concealField,
  submit,
  scroll,
  shows,
  waitFor,
  stopWaiting,
  watchChanges,
  takeChanges,
};
