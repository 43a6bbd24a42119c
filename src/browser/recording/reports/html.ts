import { Markup, markup } from '../../../core/markup.ts';
import { counted, listed, times } from '../../../core/text.ts';
import {
  entriesOf,
  hasFailed,
  otherFailures,
  summaryOf,
  type Entry,
  type Run,
  type RunError,
  type RunStep,
} from '../run.ts';
import { STYLE } from './style.ts';

type Pictures = Map<string, Buffer>;

const MARKS = { passed: '✓', failed: '✕', unmet: '!' };
const ERROR_LABELS = { browser: 'Browser', request: 'Request', server: 'Server', build: 'Build' };

function timeText(ms: number): string {
  if (ms < 1000) return `${ms} ms`;
  return ms < 60_000 ? `${(ms / 1000).toFixed(1)} s` : `${Math.floor(ms / 60_000)} min ${Math.floor(ms / 1000) % 60} s`;
}

function mark(status: Entry['status']): Markup {
  return markup`<span class="mark ${status}" role="img" aria-label="${status}">${MARKS[status]}</span>`;
}

function sentence({ text, condition }: Entry): Markup {
  return markup`${text}${condition !== undefined && markup` <code>${condition}</code>`}`;
}

/** A click enlarges it, with no script. */
function picture({ screenshot = '', url }: Entry, pictures: Pictures): Markup | undefined {
  const data = pictures.get(screenshot)?.toString('base64');
  if (!data) return undefined;
  return markup`<details class="picture"><summary><img alt="Screenshot of ${url}" src="data:image/png;base64,${data}"></summary></details>`;
}

function errorList(errors: RunError[], withDetail: boolean): Markup | false {
  const items = errors.map(
    ({ kind, message, detail, count }) =>
      markup`<li><span class="tag">${ERROR_LABELS[kind]}</span> ${message}${times(count)}${
        withDetail && detail && markup`<pre>${detail}</pre>`
      }</li>`,
  );
  return errors.length > 0 && markup`<ul class="errors">${items}</ul>`;
}

function entryRow(entry: Entry, pictures: Pictures): Markup {
  const { status, reason, notes, errors, durationMs, atMs, kind } = entry;
  return markup`
<li class="entry ${status}">${mark(status)}
  <div><p>${sentence(entry)}</p>${reason && markup`<p class="reason">${reason}</p>`}${notes.map(
    (note) => markup`<p class="note">${note}</p>`,
  )}${errorList(errors, false)}</div>
  <span class="time" title="Began ${timeText(atMs)} into the run">${kind !== 'screenshot' && kind !== 'event' && timeText(durationMs)}</span>
  ${picture(entry, pictures)}
</li>`;
}

function stepSection({ label, actions }: RunStep, index: number, pictures: Pictures): Markup {
  const spent = actions.reduce((sum, { durationMs }) => sum + durationMs, 0);
  const rows = actions.map((entry) => entryRow(entry, pictures));
  return markup`
<section class="card ${actions.some(hasFailed) ? 'failed' : 'passed'}">
  <h3><span class="number">${index + 1}</span> ${label} <span class="time">${timeText(spent)}</span></h3>
  ${rows.length > 0 ? markup`<ol>${rows}</ol>` : markup`<p class="note body">Nothing was done in this step.</p>`}
</section>`;
}

/** The first failure, beside the page as it looked and the errors that led up to it. */
function failureSection(run: Run, pictures: Pictures): Markup | undefined {
  const entries = entriesOf(run);
  const [first, ...later] = entries.filter(hasFailed);
  if (!first) return undefined;
  const step = run.steps.findIndex(({ actions }) => actions.includes(first));
  const before = entries.slice(0, entries.indexOf(first) + 1).flatMap(({ errors }) => errors);
  const errors = run.errors.filter(({ message }) => before.some((error) => error.message === message));
  return markup`
<h2>What failed</h2>
<section class="card failure">
  <div>
    <p class="note">Step ${step + 1}, ${run.steps[step]?.label}${first.url && ` · ${first.url}`}</p>
    <p class="headline">${sentence(first)}</p>
    <p class="reason">${first.reason}</p>
    ${errors.length > 0 ? markup`<h4>Errors up to then</h4>${errorList(errors, true)}` : markup`<p class="note">No browser or server error was seen up to then.</p>`}
    ${later.length > 0 && markup`<p class="note">${counted(later.length, 'more failure')} below.</p>`}
  </div>
  ${picture(first, pictures)}
</section>`;
}

/** Every error, unless the failure has shown them all. */
function errorSection(run: Run): Markup | false {
  const entries = entriesOf(run);
  const failedAt = entries.findIndex(hasFailed);
  const isShown = failedAt >= 0 && entries.slice(failedAt + 1).every(({ errors }) => errors.length === 0);
  return (
    run.errors.length > 0 &&
    !isShown &&
    markup`<h2>All errors seen</h2><section class="card body">${errorList(run.errors, true)}</section>`
  );
}

/** One file that needs no other, and runs no script. */
export function htmlReport(run: Run, pictures: Pictures): string {
  const verdict = run.status === 'passed' ? 'Passed' : 'Failed';
  const remarks = [...otherFailures(run), ...(run.omitted.length > 0 ? [`Left out: ${listed(run.omitted)}.`] : [])];
  return markup`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<link rel="icon" href="data:,">
<title>${verdict}: ${run.target}</title>
<style>${new Markup(STYLE)}</style>
</head>
<body>
<main>
<header class="${run.status}">
  <h1><span class="verdict">${verdict}</span> ${run.target}</h1>
  <p class="summary">${summaryOf(run)}.</p>
  ${remarks.map((remark) => markup`<p class="reason">${remark}</p>`)}
  <p class="note">${run.startedAt.slice(0, 19).replace('T', ' ')} UTC · ${timeText(run.durationMs)} · ${run.sessionId}</p>
</header>
${failureSection(run, pictures)}
${errorSection(run)}
<h2>Steps</h2>
${run.steps.length > 0 ? run.steps.map((step, index) => stepSection(step, index, pictures)) : markup`<p class="note">Nothing was done.</p>`}
<footer class="note">Recorded with web-dev-mcp. Click a screenshot to enlarge it.</footer>
</main>
</body>
</html>
`.source;
}
