import { z } from 'zod';
import type { ActionResult } from '../../browser/action.ts';
import { STEP_ACTIONS, type Step } from '../../browser/steps.ts';
import { Tabs } from '../../browser/tabs.ts';
import type { App } from '../../core/app.ts';
import type { Call } from '../../core/call.ts';
import { ToolError } from '../../core/errors.ts';
import { lines } from '../../core/text.ts';
import { flag, milliseconds, word } from '../../toolkit/arguments.ts';
import { defineTool, type Parted } from '../../toolkit/tool.ts';
import { actionText, lateText, outcomeText } from './effects-text.ts';
import { dialogAnswer, emulation, explainedSelector, selector, TAB_SCOPE, tabScope, trace } from './shared.ts';
import { withTrace } from './trace-text.ts';

interface Common {
  tab?: string;
  message?: string;
  dialog?: 'accept' | 'dismiss';
  dialogText?: string;
  trace?: boolean;
}

const text = z.string().max(1_000_000);
export const failed = ({ failure }: ActionResult): boolean => failure !== undefined;
export const tracedText = (result: ActionResult): string | Parted => withTrace(actionText(result), result.trace);

export function act(
  app: App,
  call: Call,
  steps: Step[],
  { tab, dialog, dialogText, message, trace: traces }: Common,
): Promise<ActionResult> {
  const answer = { accept: dialog ? dialog === 'accept' : dialogText !== undefined, text: dialogText };
  return app.use(Tabs).get(tab, call.caller).act(steps, call, { message, dialog: answer, trace: traces });
}

export async function navigate(
  app: App,
  call: Call,
  { url, tab: name, message, trace: traces, ...screen }: Common & Step['emulation'] & { url: string },
): Promise<ActionResult> {
  const tabs = app.use(Tabs);
  const target = await tabs.resolveUrl(url, call, name);
  return tabs
    .getOrAdd(name, call.caller)
    .act([{ action: 'navigate', value: target, emulation: screen }], call, { message, trace: traces });
}

export const browserNavigate = defineTool({
  name: 'browser_navigate',
  effect: 'read',
  listed: true,
  description: 'Open a URL, or a path on the dev server. Gives errors at source lines, and an outline with refs.',
  keywords: 'go visit load page mobile phone dark mode language location permission',
  input: {
    url: word,
    ...emulation,
    trace,
    ...tabScope,
  },
  unlistedInput: ['message'],
  aliases: { navigate: {} },
  async run(args, app, call) {
    const result = await navigate(app, call, args);
    return { ...result, status: result.page?.status, title: result.page?.title };
  },
  text: tracedText,
  failed,
});

export const browserClick = defineTool({
  name: 'browser_click',
  effect: 'execute',
  listed: true,
  description: 'Click. Gives what changed, and errors at source lines (browser, network, server).',
  keywords: 'press button link tap',
  input: {
    selector: explainedSelector,
    button: z.enum(['left', 'right', 'middle']).optional(),
    double: flag,
    trace,
    ...dialogAnswer,
    ...tabScope,
  },
  unlistedInput: [...TAB_SCOPE, 'dialogText'],
  aliases: { click: {} },
  run: ({ selector: target, button, double, ...common }, app, call) =>
    act(app, call, [{ action: 'click', selector: target, button, double }], common),
  text: tracedText,
  failed,
});

export const browserFill = defineTool({
  name: 'browser_fill',
  effect: 'execute',
  listed: true,
  description: 'Set one field or several: text, select, checkbox, radio, date, combobox.',
  keywords: 'form input enter type choose option log in',
  input: {
    selector: selector.optional(),
    value: text.optional(),
    fields: z
      .array(z.object({ selector, value: text }))
      .min(1)
      .max(100)
      .optional(),
    submit: flag,
    trace,
    ...dialogAnswer,
    ...tabScope,
  },
  unlistedInput: [...TAB_SCOPE, 'dialog', 'dialogText'],
  aliases: { fill: {}, fill_form: {}, select_option: {}, set_field: {} },
  run({ selector: one, value, fields = [], submit, ...common }, app, call) {
    if ((one === undefined) !== (value === undefined) || (one === undefined && fields.length === 0)) {
      throw new ToolError('browser_fill needs selector and value, or fields: [{selector, value}].');
    }
    const all = one === undefined ? fields : [{ selector: one, value }, ...fields];
    const steps: Step[] = all.map((field) => ({ action: 'fill', ...field }));
    return act(app, call, submit ? [...steps, { action: 'submit', selector: all.at(-1)?.selector }] : steps, common);
  },
  text: tracedText,
  failed,
});

export const step = z.object({
  action: z.enum(STEP_ACTIONS),
  selector: selector.optional(),
  value: text.optional().describe('Text, key, drop target, file or 375x667'),
  timeoutMs: milliseconds.optional(),
  gone: flag,
  hard: flag,
});

export const browserAct = defineTool({
  name: 'browser_act',
  effect: 'execute',
  listed: true,
  description: 'Several steps in one call; stops at the first failure.',
  keywords: 'keyboard key hover drag drop upload file scroll wait until refresh history viewport size',
  input: { steps: z.array(step).min(1).max(100), trace, ...dialogAnswer, ...tabScope },
  unlistedInput: [...TAB_SCOPE, 'dialog', 'dialogText'],
  aliases: {
    wait_for: {
      supplies: ['steps'],
      input: { selector: selector.optional(), text: word.optional(), gone: flag, timeoutMs: milliseconds.optional() },
      map: ({ selector: target, text: value, gone, timeoutMs, ...rest }) => ({
        ...rest,
        steps: [{ action: 'wait', selector: target, value, gone, timeoutMs }],
      }),
    },
    reload: {
      supplies: ['steps'],
      input: { hard: flag },
      map: ({ hard, ...rest }) => ({ ...rest, steps: [{ action: 'reload', hard }] }),
    },
  },
  run: ({ steps, ...common }, app, call) => act(app, call, steps, common),
  text: tracedText,
  failed,
});

export const browserEval = defineTool({
  name: 'browser_eval',
  effect: 'execute',
  listed: true,
  description: 'Run a JavaScript expression or function in the page.',
  keywords: 'execute evaluate script value variable',
  input: { code: text.min(1), trace, ...tabScope },
  unlistedInput: [...TAB_SCOPE, 'trace'],
  aliases: { eval: {} },
  async run({ code, ...common }, app, call) {
    const action = await act(app, call, [{ action: 'eval', value: code }], common);
    const { text: result, omitted, thrown = false } = action.steps[0]?.result ?? {};
    return { ...action, result, omitted, thrown };
  },
  text: ({ result, omitted, thrown, ...action }) =>
    withTrace(
      lines(
        lateText(action),
        thrown ? `The code threw ${result}` : result,
        omitted && `[cut: ${omitted}; return less]`,
        outcomeText(action),
      ),
      action.trace,
    ),
  failed: (data) => data.thrown || failed(data),
});
