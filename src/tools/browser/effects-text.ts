import type { ActionResult } from '../../browser/action.ts';
import { hasEffects, type Effects, type SeenError } from '../../browser/effects.ts';
import type { FailedRequest } from '../../browser/failed-requests.ts';
import { variedFirst } from '../../core/crowded.ts';
import { diagnosticText, placeText, type Diagnostic } from '../../core/diagnostic.ts';
import { counted, indent, lines, times } from '../../core/text.ts';
import { isSameCause } from '../../errors/timeline/causes.ts';
import { shapeOf } from '../../protocol/runtime.ts';
import { buildErrorText, problemText } from '../diagnose/problem-text.ts';
import { notesText, notesUnder } from './notes-text.ts';

const SHOWN = { errors: 5, requests: 4, notices: 5, buildErrors: 3 };
const JOINS = {
  id: 'in this request',
  reply: 'logged during this request',
  time: 'logged during this request (matched by time)',
};
const MESSAGE_OPENING = 40;
/** A framework's own stack for a refusal, of which the note says more. */
const DEBUG_REPLY = /"exception": ?".*"file": ?"/;
const SHORT_OUTLINE = 200;

/** A reply that has `buildErrors` opens with them. */
type Told = Effects & { buildErrors?: Diagnostic[] };

function causeText({ serverError }: FailedRequest, { buildErrors = [] }: Told): string | undefined {
  if (!serverError) return undefined;
  if (buildErrors.slice(0, SHOWN.buildErrors).some((error) => isSameCause(error, serverError)))
    return 'because of that build error';
  const { service, joinedBy } = serverError;
  const how = service ? `[${service}] ${JOINS[joinedBy]}` : 'its reply holds';
  return `${how}: ${diagnosticText(serverError).replaceAll('\n  ', '\n')}`;
}

/** For a failure that neither an error nor a note explains. */
function leadsText({ answeredAt, handledAt, serverOutput: output }: FailedRequest): string {
  const places = [
    answeredAt && `answered at ${answeredAt}`,
    handledAt && handledAt !== answeredAt && `handled at ${handledAt}`,
  ];
  return lines(
    places.filter(Boolean).join(', '),
    output && `[${output.service}] printed during this request: ${output.lines.join(' | ')}`,
  );
}

/** A debug reply holds the message without the error's name, escaped, and with the paths in full. */
function repeats(body: string, cause: string): boolean {
  const opening = cause.replace(/^[\w\\]+: /, '').slice(0, MESSAGE_OPENING);
  const holdsOpening = opening.length === MESSAGE_OPENING && body.includes(opening);
  return holdsOpening || body.includes(cause) || cause.endsWith(`: ${body}`);
}

const labelOf = ({ method, url, status }: FailedRequest): string => [method, url, status].filter(Boolean).join(' ');

function failedRequestText(request: FailedRequest, effects: Told): string {
  const { method, url, status, failure, sentFrom, requestBody, responseBody, resource, serverError } = request;
  // A page's own body is in the outline, and an asset's or an error page's says nothing more than the cause.
  const cause = serverError?.message;
  const notes = notesUnder(labelOf(request), effects);
  const isRepeat =
    responseBody && (cause ? repeats(responseBody, cause) : notes.length > 0 && DEBUG_REPLY.test(responseBody));
  const got = resource === 'fetch' && !isRepeat && responseBody;
  const bodies = [requestBody && `sent ${requestBody}`, got && `got ${got}`].filter(Boolean).join('  ');
  const outcome = [status, failure].filter(Boolean).join(' ');
  return lines(
    `${method} ${url} ${outcome}${times(request.count)}${sentFrom ? `, sent from ${sentFrom}` : ''}`,
    indent(lines(bodies, causeText(request, effects), notes.length > 0 ? notes : leadsText(request))),
  );
}

function errorText(error: SeenError): string {
  const when = error.during ? `in ${error.during}` : 'logged meanwhile';
  return problemText(error.service ? { ...error, message: `${when}: ${error.message}` } : error);
}

function noticeLines(notices: string[]): string[] {
  const distinct = [...new Set(notices)];
  const shown = distinct
    .slice(0, SHOWN.notices)
    .map((text) => text + times(notices.filter((other) => other === text).length));
  return distinct.length > shown.length
    ? [...shown, `and ${counted(distinct.length - shown.length, 'more notice')}`]
    : shown;
}

export function effectsText(effects: Told): string {
  const { errors, failedRequests, notices } = effects;
  const unshown = Math.max(0, errors.length - SHOWN.errors) + Math.max(0, failedRequests.length - SHOWN.requests);
  const byMessage = variedFirst(errors, ({ message }) => shapeOf(message));
  const worstFirst = failedRequests.toSorted((a, b) => (b.status ?? 500) - (a.status ?? 500));
  const requests = variedFirst(worstFirst, ({ url, status }) => `${status} ${shapeOf(url)}`).slice(0, SHOWN.requests);
  return lines(
    noticeLines(notices),
    requests.map((request) => failedRequestText(request, effects)),
    variedFirst(byMessage, ({ file, line }) => `${file}:${line}`)
      .slice(0, SHOWN.errors)
      .map(errorText),
    unshown > 0 && `and ${counted(unshown, 'more error')}: browser_get_console_logs`,
    notesText(effects, requests.map(labelOf)),
    effects.watched,
    effects.oldCode,
  );
}

/** Opens a reply with what arrived after the previous one had gone. */
export function lateText({ late }: { late: Effects }): string {
  if (!hasEffects(late)) return '';
  return `late, since the last reply:\n${indent(lines(effectsText(late), consoleText({ ...late, warnings: 0 })))}`;
}

export function buildText(buildErrors: Diagnostic[], caveat: string): string {
  if (buildErrors.length === 0) return '';
  return lines(`BUILD BROKEN${caveat}`, buildErrors.slice(0, SHOWN.buildErrors).map(buildErrorText));
}

function noChangeText({ noChange }: ActionResult): string {
  return noChange
    ? [`no change seen: ${noChange.reason}`, placeText(noChange)].filter(Boolean).join(', ')
    : 'no change seen';
}

function headline(result: ActionResult): string {
  const { steps, page, url, changes, failure } = result;
  const done = steps.filter((step) => !step.result).map((step) => step.text);
  if (page) {
    const where = [page.status, url, page.title && JSON.stringify(page.title)].filter(Boolean).join(' ');
    return done.join() === 'opened' ? where : `${done.join('; ')}${done.length > 0 ? ': ' : ''}now at ${where}`;
  }
  if (done.length === 0) return lines(changes.length === 1 && changes);
  const isSilent =
    changes.length + result.pending.length === 0 &&
    !failure &&
    !hasEffects({ ...result, notes: [] }) &&
    /^(?:\S*clicked|pressed|submitted)/.test(done.at(-1) ?? '');
  const outcome = changes.length === 1 ? changes[0] : isSilent && noChangeText(result);
  return [done.join('; '), outcome].filter(Boolean).join(': ');
}

function consoleText({ warnings, dropped, unread = [] }: Effects): string {
  const notes = [
    warnings > 0 && counted(warnings, 'warning'),
    dropped > 0 && `a flood, ${counted(dropped, 'message')} not kept`,
  ];
  return lines(
    notes.some(Boolean) && `console: ${notes.filter(Boolean).join('; ')}`,
    unread.length > 0 && `a flood, not kept: ${unread.join(', ')}`,
  );
}

/** A long debug page, as Laravel's is, only repeats at length an error that the reply has placed already. */
function outlineText(page: NonNullable<ActionResult['page']>, { failedRequests }: Effects): string {
  const isPlaced = failedRequests.some(
    ({ resource, status = 0, serverError }) =>
      resource === 'document' && status >= 500 && status === page.status && serverError?.line,
  );
  if (isPlaced && page.outline.length > SHORT_OUTLINE) return 'an error page is shown: browser_snapshot';
  return lines(page.outline, page.cut && '… more: browser_snapshot');
}

/** The reply to every action: what was done, what broke, what changed. */
export function actionText(result: ActionResult): string {
  return lines(lateText(result), outcomeText(result));
}

export function outcomeText(result: ActionResult): string {
  const { steps, failure, page, changes, pending, tab, buildErrors, uncheckedBuild } = result;
  const isClean = page && !hasEffects(result) && buildErrors.length === 0 && pending.length === 0;
  const allClear = uncheckedBuild ? `nothing thrown, but the build of ${uncheckedBuild} is not checked` : 'no errors';
  return lines(
    buildText(buildErrors, page ? '' : ', the page may be showing old code'),
    failure && (steps.length > 0 ? `Stopped after ${counted(steps.length, 'step')}: ${failure}` : failure),
    headline(result) + (isClean ? `, ${allClear}` : ''),
    page && tab.startsWith('tab-') && `tab: "${tab}" (name it in later calls)`,
    effectsText(result),
    consoleText(result),
    changes.length > 1 && changes,
    pending.length > 0 && `still going on: ${pending.join(', ')}`,
    page && outlineText(page, result),
  );
}
