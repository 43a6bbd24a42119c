import { setTimeout as sleep } from 'node:timers/promises';
import type { App } from '../core/app.ts';
import { ToolError } from '../core/errors.ts';
import { statOf } from '../core/files.ts';
import { strings, tryParseJson } from '../core/json.ts';
import { clip, counted, duration } from '../core/text.ts';
import type { Evaluated } from '../protocol/commands.ts';
import { hasNoContent } from '../protocol/content-type.ts';
import { NOT_SUBMITTED, type Target } from '../protocol/dom.ts';
import type { Emulation, PageDriver } from './driver.ts';
import { learnTyped } from './typed-secrets.ts';

export const STEP_ACTIONS = [
  'click',
  'fill',
  'type',
  'press',
  'hover',
  'drag',
  'upload',
  'scroll',
  'wait',
  'back',
  'forward',
  'reload',
  'resize',
  'offline',
  'online',
] as const;

/** One thing to do in a page. Every browser tool that acts comes down to a list of these. */
export interface Step {
  action: (typeof STEP_ACTIONS)[number] | 'navigate' | 'submit' | 'eval';
  selector?: string;
  /** The text, key, drop target, file, size, URL or code. */
  value?: string;
  timeoutMs?: number;
  button?: 'left' | 'right' | 'middle';
  double?: boolean;
  /** For `wait`: until it has disappeared. */
  gone?: boolean;
  /** For `reload`: past the cache. */
  hard?: boolean;
  emulation?: Emulation;
}

export interface StepOutcome {
  /** In the past tense: `clicked button "Save"`. */
  text: string;
  target?: Target;
  /** For a step that loads a document. */
  status?: number;
  result?: Evaluated;
  /** The value is a password or a key. */
  secret?: boolean;
}

export interface StepContext {
  app: App;
  driver: PageDriver;
  signal: AbortSignal;
}

const NAVIGATION_TIMEOUT_MS = 60_000;
const WAIT_TIMEOUT_MS = 5000;
const LONGEST_WAIT_MS = 5 * 60_000;

function need(step: Step, what: 'selector' | 'value'): string {
  const given = step[what];
  if (given === undefined) throw new ToolError(`${step.action} needs a ${what}.`);
  return given;
}

const quoted = (text: string): string => JSON.stringify(clip(text, 80));
const on = (verb: string, target: Target): StepOutcome => ({ text: `${verb} ${target.label}`, target });

async function fill(step: Step, { app, driver }: StepContext): Promise<StepOutcome> {
  const wanted = need(step, 'value');
  // Before it is tried, since a refusal may quote it.
  learnTyped(app.redactor, wanted);
  const { value, accepted, names, ...target } = await driver.call('fill', need(step, 'selector'), wanted);
  const secret = learnTyped(app.redactor, wanted, { isPassword: value === undefined, names });
  const reading = secret ? '' : ` ${quoted(value ?? '')}`;
  const text = accepted
    ? `filled ${target.label}${reading && ` with${reading}`}`
    : `filled ${target.label}, but the page changed the value${reading && ` to${reading}`}`;
  return { text, target, secret };
}

/** An upload's value is one path, or several as JSON. */
export function uploadsIn(value: string): string[] {
  const several = strings(tryParseJson(value));
  return several.length > 0 ? several : [value];
}

/** The milliseconds that a wait is to last, if it is for a time and not for something on the page. */
export function pauseOf({ selector, value, timeoutMs }: Step): number | undefined {
  if (selector) return undefined;
  if (!value) return timeoutMs;
  const [, amount, unit] = /^(\d+)(ms|s)$/.exec(value) ?? [];
  return amount ? Number(amount) * (unit === 's' ? 1000 : 1) : undefined;
}

async function upload(step: Step, { app, driver }: StepContext): Promise<StepOutcome> {
  const files = uploadsIn(need(step, 'value')).map((name) => app.workspace.openable(name));
  for (const file of files) {
    if (app.workspace.isSensitive(file))
      throw new ToolError(`${file.relative} may hold secrets, so it is not uploaded.`);
    if (!statOf(file.absolute)?.isFile()) throw new ToolError(`There is no file ${file.relative} in the workspace.`);
  }
  const target = await driver.upload(
    need(step, 'selector'),
    files.map((file) => file.absolute),
  );
  return on(`uploaded ${files.map((file) => file.relative).join(', ')} to`, target);
}

async function wait(step: Step, { driver, signal }: StepContext): Promise<StepOutcome> {
  const { selector, value, gone, timeoutMs } = step;
  const pause = pauseOf(step);
  if (pause !== undefined) {
    await sleep(Math.min(pause, LONGEST_WAIT_MS), undefined, { signal });
    return { text: `waited ${duration(Math.min(pause, LONGEST_WAIT_MS))}` };
  }
  if (!selector && !value) throw new ToolError('wait needs a selector, a text, or a time such as "500ms".');
  await driver.call('waitFor', {
    selector,
    text: value,
    gone,
    timeoutMs: Math.min(timeoutMs ?? WAIT_TIMEOUT_MS, LONGEST_WAIT_MS),
  });
  return {
    text: `${[value && quoted(value), selector].filter(Boolean).join(' in ')} ${gone ? 'is gone' : 'is shown'}`,
  };
}

async function resize(step: Step, { driver }: StepContext): Promise<StepOutcome> {
  const [, width, height] = /^(\d{2,4}) ?[x×] ?(\d{2,4})$/i.exec(need(step, 'value')) ?? [];
  if (!width) throw new ToolError('resize needs a value such as 375x667.');
  await driver.emulate({ width: Number(width), height: Number(height) });
  return { text: `resized to ${width}x${height}` };
}

const PERFORMERS: Record<Step['action'], (step: Step, context: StepContext) => Promise<StepOutcome>> = {
  fill,
  upload,
  wait,
  resize,
  async click(step, { driver }) {
    const verb = step.double
      ? 'double-clicked'
      : step.button && step.button !== 'left'
        ? `${step.button}-clicked`
        : 'clicked';
    return on(verb, await driver.click(need(step, 'selector'), step));
  },
  async type(step, { app, driver }) {
    const text = need(step, 'value');
    // One that cannot be described is for `type` to refuse.
    const field = await driver.call('describeField', step.selector).catch(() => undefined);
    learnTyped(app.redactor, text, field);
    const target = await driver.type(step.selector, text);
    return { text: `typed ${counted(text.length, 'character')}${target ? ` into ${target.label}` : ''}`, target };
  },
  async press(step, { driver }) {
    const target = await driver.press(step.selector, need(step, 'value'));
    return { text: `pressed ${step.value}${target ? ` in ${target.label}` : ''}`, target };
  },
  hover: async (step, { driver }) => on('hovered over', await driver.hover(need(step, 'selector'))),
  async drag(step, { driver }) {
    const [target, onto] = await driver.drag(need(step, 'selector'), need(step, 'value'));
    return { text: `dragged ${target.label} onto ${onto.label}`, target };
  },
  scroll: async ({ selector, value }, { driver }) => ({ text: await driver.call('scroll', selector, value) }),
  async submit(step, { driver }) {
    const { invalid } = await driver.call('submit', need(step, 'selector'));
    return { text: invalid.length > 0 ? `${NOT_SUBMITTED}: ${invalid.join('; ')}` : 'submitted' };
  },
  back: async (_step, { driver }) => ({ text: 'went back', ...(await driver.travel('back')) }),
  forward: async (_step, { driver }) => ({ text: 'went forward', ...(await driver.travel('forward')) }),
  reload: async ({ hard }, { driver }) => ({
    text: 'reloaded',
    ...(await driver.travel(hard ? 'hard-reload' : 'reload')),
  }),
  offline: (_step, { driver }) => driver.emulate({ offline: true }).then(() => ({ text: 'went offline' })),
  online: (_step, { driver }) => driver.emulate({ offline: false }).then(() => ({ text: 'went online' })),
  async navigate(step, { driver }) {
    if (Object.values(step.emulation ?? {}).some((given) => given !== undefined))
      await driver.emulate(step.emulation ?? {});
    const { status } = await driver.navigate(need(step, 'value'), step.timeoutMs ?? NAVIGATION_TIMEOUT_MS);
    return { text: hasNoContent(status) ? `answered ${status}, no content, so the page stays` : 'opened', status };
  },
  async eval(step, { app, driver }) {
    const result = await driver.evaluate(need(step, 'value'), Math.floor(app.settings.maxOutputChars * 0.6));
    return { text: 'evaluated', result };
  },
};

export function performStep(step: Step, context: StepContext): Promise<StepOutcome> {
  return PERFORMERS[step.action](step, context);
}

export function loadsDocument({ action }: Step): boolean {
  return ['navigate', 'reload', 'back', 'forward'].includes(action);
}
