import { counted, times } from '../../core/text.ts';

/** Something that went wrong in or behind the page. */
export interface RunError {
  kind: 'browser' | 'request' | 'server' | 'build';
  message: string;
  /** The place in the source with its line of code, or a request's bodies. */
  detail?: string;
  count: number;
}

export type ConditionKind = 'assert' | 'check' | 'wait';

/** One thing that was done or tested. */
export interface Entry {
  kind: 'action' | 'screenshot' | 'event' | ConditionKind;
  /** A plain sentence: `Clicked button "Save"`. */
  text: string;
  condition?: string;
  /** `unmet` is a check that was false, which does not fail the run. */
  status: 'passed' | 'failed' | 'unmet';
  reason?: string;
  url: string;
  /** From the start of the run. */
  atMs: number;
  durationMs: number;
  /** What changed on the page, and dialogs, popups and downloads. */
  notes: string[];
  /** Seen after this entry and before the next. */
  errors: RunError[];
  /** Relative to the report's folder. */
  screenshot?: string;
}

export interface RunStep {
  label: string;
  actions: Entry[];
}

/** A recorded run: what report.json holds, and what the other reports are made from. */
export interface Run {
  sessionId: string;
  target: string;
  status: 'passed' | 'failed';
  failOnErrors: boolean;
  /** Set when the run did not come to its `ui_end_session`: why not. */
  abandoned?: string;
  startedAt: string;
  durationMs: number;
  steps: RunStep[];
  errors: RunError[];
  /** What the limits on a run's size kept out of it. */
  omitted: string[];
}

export function entriesOf({ steps }: Pick<Run, 'steps'>): Entry[] {
  return steps.flatMap((step) => step.actions);
}

export const hasFailed = ({ status }: Entry): boolean => status === 'failed';

export function sentenceOf({ text, condition }: Entry): string {
  return condition === undefined ? text : `${text} ${condition}`;
}

export function failureText(entry: Entry): string {
  return [sentenceOf(entry), entry.reason].filter(Boolean).join(' → ');
}

export function errorText({ kind, message, detail, count }: RunError): string {
  const more = detail ? `\n${detail}`.replaceAll('\n', '\n  ') : '';
  return `${kind}: ${message}${times(count)}${more}`;
}

/** `1 browser error, 2 failed requests`, or that there were none. */
function errorsSummary({ errors }: Run): string {
  const nouns = { browser: 'browser error', server: 'server error', request: 'failed request', build: 'build error' };
  const counts = Object.entries(nouns).flatMap(([kind, noun]) => {
    const { length } = errors.filter((error) => error.kind === kind);
    return length > 0 ? counted(length, noun) : [];
  });
  return counts.join(', ') || 'no browser or server errors seen';
}

/** What was done and tested, and which errors were seen. */
export function summaryOf(run: Run): string {
  const entries = entriesOf(run);
  const actions = entries.filter(({ kind }) => kind === 'action');
  const assertions = entries.filter(({ kind }) => kind === 'assert' || kind === 'wait');
  const checks = entries.filter(({ kind }) => kind === 'check');
  const held = (some: Entry[], noun: string): string =>
    `${some.filter(({ status }) => status === 'passed').length} of ${counted(some.length, noun)} held`;
  const failedActions = actions.filter(hasFailed).length;
  const done = [
    counted(actions.length, 'action') + (failedActions > 0 ? ` (${failedActions} failed)` : ''),
    assertions.length > 0 ? held(assertions, 'assertion') : 'nothing asserted',
    checks.length > 0 && held(checks, 'check'),
  ];
  return `${done.filter(Boolean).join(', ')}; ${errorsSummary(run)}`;
}

/** Why a run failed, apart from its failed entries. */
export function otherFailures(run: Run): string[] {
  const failedOnErrors = run.failOnErrors && run.errors.length > 0;
  return [
    ...(run.abandoned ? [`The run was abandoned: ${run.abandoned}.`] : []),
    ...(failedOnErrors ? [`The run allows no errors (failOnErrors), and saw ${errorsSummary(run)}.`] : []),
  ];
}
