import type { Field, FillPlan } from '../../protocol/dom.ts';
import { unlessGone } from '../action.ts';
import type { DialogAnswer, PageDriver, Screen, Surroundings } from '../driver.ts';
import type { Step, StepOutcome } from '../steps.ts';
import { toExpression } from './conditions.ts';

/** What the exported test needs in order to repeat an entry. */
export interface Replay {
  /** Absent for a condition. */
  step?: Step;
  outcome?: StepOutcome;
  /** Playwright's locators for what the step acts on. Absent if that was not on the page. */
  locators?: string[];
  plan?: FillPlan;
  /** What the step's value goes into. */
  field?: Field;
  /** For a condition or an `eval` step. */
  code?: string;
  timeoutMs?: number;
  dialog?: DialogAnswer;
  screen?: Screen;
  surroundings?: Surroundings;
}

async function refsOf({ action, selector, value }: Step, driver: PageDriver): Promise<string[]> {
  const selectors = [selector, action === 'drag' ? value : undefined].filter((each) => each !== undefined);
  const refs: string[] = [];
  for (const each of selectors) refs.push((await driver.call('locate', each)).ref);
  return refs;
}

async function locatorsOf(refs: string[] | undefined, driver: PageDriver): Promise<string[] | undefined> {
  if (!refs) return undefined;
  const locators = await Promise.all(refs.map(async (ref) => driver.locatorOf?.(ref)));
  return locators.every((locator) => locator !== undefined) ? locators : undefined;
}

/** Looks before the step is done, since what it acts on may be gone afterwards, and its ref means nothing in a test. */
export async function prepareReplay(step: Step, driver: PageDriver): Promise<Replay> {
  const { action, selector, value = '' } = step;
  if (action === 'eval') return { step, code: (await toExpression(value)).code };
  // What is waited for is not there yet, or is about to change, so only a ref needs another name.
  if (action === 'wait' && !/\be\d+\b/.test(selector ?? '')) return { step };
  const plan = action === 'fill' && selector ? await unlessGone(driver.call('planFill', selector, value)) : undefined;
  const refs = action === 'fill' ? plan?.refs : await unlessGone(refsOf(step, driver));
  const entersText = action === 'fill' || action === 'type';
  const field = entersText ? await unlessGone(driver.call('describeField', selector)) : undefined;
  return { step, plan, field, locators: await unlessGone(locatorsOf(refs, driver)) };
}
