import { clip, oneLine } from '../../core/text.ts';
import type { Step, StepOutcome } from '../steps.ts';
import type { ConditionKind } from './run.ts';

export const CONDITION_SENTENCES: Record<ConditionKind, string> = {
  assert: 'Asserted that',
  check: 'Checked whether',
  wait: 'Waited until',
};

const VERBS: Partial<Record<Step['action'], string>> = {
  navigate: 'open',
  eval: 'run',
  wait: 'wait for',
  hover: 'hover over',
  type: 'type into',
  upload: 'upload to',
  back: 'go back',
  forward: 'go forward',
  offline: 'go offline',
  online: 'go online',
};

export function doneSentence({ action, value = '', emulation }: Step, { text, status }: StepOutcome): string {
  if (action === 'eval') return `Ran ${oneLine(value, 200)}`;
  if (action === 'submit' && text === 'submitted') return 'Submitted the form';
  if (action === 'wait' && !text.startsWith('waited')) return `Waited until ${text}`;
  if (action !== 'navigate') return text.charAt(0).toUpperCase() + text.slice(1);
  const device = emulation?.device ? ` as ${emulation.device}` : '';
  return `Opened ${clip(value, 200)}${device}${status && status >= 400 ? `, which answered ${status}` : ''}`;
}

/** Never holds what was to be entered: the field that was not found may be a password's. */
export function attemptSentence({ action, selector, value }: Step): string {
  const shownValue = action === 'fill' || action === 'type' ? undefined : value;
  const object = (action === 'press' ? shownValue : selector) ?? shownValue ?? '';
  return oneLine(`Could not ${VERBS[action] ?? action} ${object}`, 200);
}
