import { placeText } from '../../core/diagnostic.ts';
import { clip, counted, duration, lines, listed } from '../../core/text.ts';
import { CurrentErrors, isCurrent, type CurrentError, type ErrorSurvey } from '../../errors/timeline/current-errors.ts';
import { DevServers } from '../../servers/dev-servers.ts';
import { since } from '../../toolkit/arguments.ts';
import { defineTool } from '../../toolkit/tool.ts';
import { problemText } from './problem-text.ts';

const SHOWN_IN_FULL = 10;
const SHOWN_IN_A_LINE = 5;
const REQUESTS_SHOWN = 3;
const RECENT_MS = 10_000;

function causeOf({ cause, causeAt }: CurrentError, all: CurrentError[]): CurrentError | undefined {
  const alike = all.filter(({ message }) => message === cause);
  return alike.find((error) => placeText(error) === causeAt) ?? alike[0];
}

function currentText(error: CurrentError, all: CurrentError[]): string {
  const { state, source, ageMs = 0 } = error;
  const requests = all.filter((request) => causeOf(request, all) === error).map(({ message }) => message);
  return lines(
    `${state} ${source}${ageMs > RECENT_MS ? `, last seen ${duration(ageMs)} ago` : ''}: ${problemText(error)}`,
    error.reason && `  ${error.reason}`,
    requests.length > 0 && `  with ${listed(requests, REQUESTS_SHOWN)}`,
  );
}

/** A failed request is told under its cause. */
function withoutExplained(errors: CurrentError[]): CurrentError[] {
  return errors.filter((error) => !causeOf(error, errors));
}

/** Many errors from one line must not push another line's out of the reply. */
function eachPlaceFirst(errors: CurrentError[]): CurrentError[] {
  const places = errors.map(placeText);
  const first = errors.filter((error, index) => places.indexOf(placeText(error)) === index);
  return errors.length > SHOWN_IN_FULL ? [...new Set([...first, ...errors])] : errors;
}

function briefText({ state, source, file, line, message, reason }: CurrentError): string {
  return [`${state} ${source}:`, placeText({ file, line }), clip(message, 100), reason && `(${reason})`]
    .filter(Boolean)
    .join(' ');
}

function verdict(current: CurrentError[], { observed, uncheckedBuilds }: ErrorSurvey, starting: string[]): string {
  if (current.some(({ source }) => source === 'build')) return `BUILD BROKEN, ${counted(current.length, 'error')}`;
  if (current.length > 0) return counted(current.length, 'error');
  if (starting.length > 0) return `No errors so far, but still starting: ${listed(starting)}`;
  if (uncheckedBuilds.length > 0)
    return `Nothing thrown or logged, but the build of ${listed(uncheckedBuilds)} is not checked (build_project does that)`;
  return observed.length > 0
    ? 'No current errors'
    : 'Nothing is being observed. Use start_dev_server, attach_log or browser_navigate first';
}

function surveyText(survey: ErrorSurvey & { starting: string[] }): string {
  const { errors, observed, dropped, cursor, starting } = survey;
  const current = withoutExplained(errors.filter(isCurrent));
  const past = withoutExplained(errors.filter((error) => !isCurrent(error)));
  // A broken build is what to fix next, so the rest get a line each until then.
  const ofBuild = current.filter(({ source }) => source === 'build');
  const inFull = eachPlaceFirst(ofBuild.length > 0 ? ofBuild : current);
  const others = [...current.filter((error) => !inFull.includes(error)), ...past];
  const inBrief = others.slice(0, SHOWN_IN_A_LINE);
  const unshown = Math.max(0, inFull.length - SHOWN_IN_FULL) + others.length - inBrief.length;
  const unproven = past.filter(({ state }) => state === 'stale').length;
  const noBrowser = observed.some((label) => label.startsWith('tab ')) ? '' : '; no page is open';
  return lines(
    verdict(current, survey, starting) +
      (current.length === 0 && unproven > 0 ? `; ${unproven} not known to be fixed` : ''),
    inFull.slice(0, SHOWN_IN_FULL).map((error) => currentText(error, errors.filter(isCurrent))),
    // Nothing can be retried on a broken build.
    inBrief.map((error) =>
      briefText(ofBuild.length > 0 && error.state === 'stale' ? { ...error, reason: undefined } : error),
    ),
    unshown > 0 && `and ${unshown} more; ${ofBuild.length > 0 ? 'fix the build first' : 'narrow with since'}`,
    inBrief.some(({ state, reason }) => state === 'stale' && !reason) &&
      'stale: not seen since an edit; repeat the action to know',
    dropped.length > 0 && `a flood, not kept: ${dropped.join(', ')}`,
    `${observed.length > 0 ? `observed: ${observed.join(', ')}${noBrowser}; ` : ''}cursor ${cursor}`,
  );
}

export const getErrors = defineTool({
  name: 'get_errors',
  effect: 'read',
  listed: true,
  description: 'What is broken now, at source lines: build, browser, network, server. Call it after an edit.',
  keywords: 'wrong failing crash exception compile blank page diagnose',
  input: { since },
  async run({ since: from }, app, call) {
    await app.use(DevServers).attachToRunning();
    const starting = app.use(DevServers).stillStarting();
    return { ...(await app.use(CurrentErrors).survey(call.caller, from)), starting };
  },
  text: surveyText,
});
