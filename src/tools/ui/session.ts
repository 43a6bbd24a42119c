import { z } from 'zod';
import { Recordings } from '../../browser/recording/recordings.ts';
import { entriesOf, errorText, failureText, otherFailures, summaryOf } from '../../browser/recording/run.ts';
import { counted, indent, lines, listed } from '../../core/text.ts';
import { flag, word } from '../../toolkit/arguments.ts';
import { defineTool } from '../../toolkit/tool.ts';

const SHOWN = 4;

export const sessionId = word.optional().describe('Needed only while several runs are open');
const label = z.string().trim().min(1).max(300);

function firstFew(items: string[], noun: string): string[] {
  const rest = items.length - SHOWN;
  return rest > 0 ? [...items.slice(0, SHOWN), `and ${counted(rest, `more ${noun}`)}, in the reports`] : items;
}

export const uiStartSession = defineTool({
  name: 'ui_start_session',
  effect: 'write',
  description:
    'Start a recorded UI test in a fresh browser context. It ends in HTML, JSON and JUnit reports and a Playwright test.',
  keywords: 'record e2e end-to-end run scenario qa',
  input: {
    target: label.describe('A label for what is tested'),
    failOnErrors: flag.describe('Browser and server errors fail the run'),
  },
  async run({ target, failOnErrors = false }, app, call) {
    const { tab } = await app.use(Recordings).start(target, failOnErrors, call);
    return { sessionId: tab.name, tab: tab.name, target };
  },
  text: ({ sessionId: id, target }) =>
    `Recording ${JSON.stringify(target)}, sessionId "${id}". Next: ui_navigate. browser_* calls with tab "${id}" are recorded too.`,
});

export const uiStep = defineTool({
  name: 'ui_step',
  effect: 'write',
  description: 'Name the next step of a recorded UI test. It groups the actions that follow.',
  input: { label, sessionId },
  run({ label: name, sessionId: id }, app, call) {
    const { journal } = app.use(Recordings).get(id, call.caller);
    journal.beginStep(name);
    return { step: journal.steps.length, label: name };
  },
  text: ({ step, label: name }) => `step ${step}: ${name}`,
});

export const uiEndSession = defineTool({
  name: 'ui_end_session',
  effect: 'write',
  description: 'End a recorded UI test. Writes an HTML page, JSON, JUnit XML, and a Playwright test that replays it.',
  keywords: 'finish report export verdict',
  input: { sessionId },
  async run({ sessionId: id }, app, call) {
    const { run, reports, variables } = await app.use(Recordings).end(id, call);
    const withStatus = (wanted: string): string[] =>
      entriesOf(run)
        .filter(({ status }) => status === wanted)
        .map(failureText);
    const { status, target, errors, omitted, durationMs } = run;
    const failures = [...otherFailures(run), ...withStatus('failed')];
    const outcome = { status, summary: summaryOf(run), failures, falseChecks: withStatus('unmet'), errors, omitted };
    return { sessionId: run.sessionId, target, durationMs, ...outcome, reports, variables };
  },
  text: ({ status, target, summary, failures, falseChecks, errors, omitted, reports, variables }) =>
    lines(
      `${status === 'passed' ? 'PASS' : 'FAIL'} ${JSON.stringify(target)}: ${summary}`,
      indent(
        lines(
          firstFew(failures, 'failure'),
          firstFew(falseChecks, 'false check'),
          firstFew(errors.map(errorText), 'error'),
        ),
      ),
      omitted.length > 0 && `left out of the reports: ${listed(omitted)}`,
      Object.entries(reports).map(([kind, path]) => `${kind}: ${path}`),
      variables.length > 0 && `The Playwright test reads ${listed(variables)} from the environment.`,
    ),
});
