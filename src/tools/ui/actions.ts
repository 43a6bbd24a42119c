import { z } from 'zod';
import type { ActionResult } from '../../browser/action.ts';
import { Recordings } from '../../browser/recording/recordings.ts';
import type { Step } from '../../browser/steps.ts';
import type { App } from '../../core/app.ts';
import type { Call } from '../../core/call.ts';
import { lines } from '../../core/text.ts';
import { flag, word } from '../../toolkit/arguments.ts';
import { defineTool } from '../../toolkit/tool.ts';
import { act, failed, navigate, tracedText } from '../browser/actions.ts';
import { lateText } from '../browser/effects-text.ts';
import { screenshotText, snapshotBudget, takeScreenshot } from '../browser/looking.ts';
import { dialogAnswer, emulation, explainedSelector, selector, trace } from '../browser/shared.ts';
import { sessionId } from './session.ts';

interface Common {
  sessionId?: string;
  dialog?: 'accept' | 'dismiss';
  dialogText?: string;
  trace?: boolean;
}

function record(app: App, call: Call, step: Step, { sessionId: id, ...answer }: Common): Promise<ActionResult> {
  const recording = app.use(Recordings).get(id, call.caller);
  return recording.attempt(step, () => act(app, call, [step], { ...answer, tab: recording.tab.name }));
}

export const uiNavigate = defineTool({
  name: 'ui_navigate',
  effect: 'read',
  description: 'In a recorded UI test, open a URL or a path on the dev server.',
  input: { url: word, ...emulation, trace, sessionId },
  async run({ sessionId: id, ...wanted }, app, call) {
    const recording = app.use(Recordings).get(id, call.caller);
    const open = (): Promise<ActionResult> => navigate(app, call, { ...wanted, tab: recording.tab.name });
    const result = await recording.attempt({ action: 'navigate', value: wanted.url }, open);
    return { ...result, status: result.page?.status, title: result.page?.title };
  },
  text: tracedText,
  failed,
});

export const uiClick = defineTool({
  name: 'ui_click',
  effect: 'execute',
  description: 'In a recorded UI test, click. A click that cannot be done fails the run.',
  input: { selector: explainedSelector, trace, ...dialogAnswer, sessionId },
  run: ({ selector: target, ...common }, app, call) => record(app, call, { action: 'click', selector: target }, common),
  text: tracedText,
  failed,
});

export const uiFill = defineTool({
  name: 'ui_fill',
  effect: 'execute',
  description: 'In a recorded UI test, set a field. Passwords stay out of the reports.',
  input: { selector: explainedSelector, value: z.string().max(100_000), trace, sessionId },
  run: ({ selector: target, value, ...common }, app, call) =>
    record(app, call, { action: 'fill', selector: target, value }, common),
  text: tracedText,
  failed,
});

export const uiGetPageState = defineTool({
  name: 'ui_get_page_state',
  effect: 'read',
  description: "The URL, title and visible elements of a recorded UI test's page.",
  input: { sessionId },
  run: ({ sessionId: id }, app, call) =>
    app
      .use(Recordings)
      .get(id, call.caller)
      .tab.look(call, async (driver) => {
        const { title } = await driver.call('about');
        const { text, cursor } = await driver.call('snapshot', { view: 'tree', budget: snapshotBudget(app) });
        return { title, elements: text, cursor };
      }),
  text: (data) =>
    lines(
      lateText(data),
      `${data.url} ${JSON.stringify(data.title)}`,
      data.elements || '(nothing is shown)',
      data.cursor && `[cut; continue with browser_snapshot {tab: "${data.tab}", cursor: "${data.cursor}"}]`,
    ),
});

export const uiTakeScreenshot = defineTool({
  name: 'ui_take_screenshot',
  effect: 'read',
  description: "An image of a recorded UI test's page, which also goes into its report.",
  input: { selector: selector.optional(), fullPage: flag, name: word.optional(), sessionId },
  run: ({ sessionId: id, ...wanted }, app, call) =>
    takeScreenshot(app, call, { ...wanted, tab: app.use(Recordings).get(id, call.caller).tab.name }),
  text: screenshotText,
});
