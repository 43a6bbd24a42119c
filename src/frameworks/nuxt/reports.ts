import type { Frame } from '../../core/frame.ts';
import { isObject, stringEntries, tryParseJson, type JsonObject } from '../../core/json.ts';
import { askServer } from '../../core/local-http.ts';
import { sourceName } from '../../errors/frames/javascript.ts';
import type { LoggedError } from '../../project/abilities/log-format.ts';
import { number, objects } from '../../workflows/checks/reading/report-json.ts';
import { viteBuildError } from '../vite/log.ts';

export interface NuxtReport extends LoggedError {
  time: number;
}

const CHANNEL = '/__nuxt_dev__/error';
const TIMEOUT_MS = 10_000;
const REPORTS_READ = 10;

function frameOf({ file, line, column, function: name }: JsonObject): Frame {
  const shownName = typeof name === 'string' ? sourceName(name) : undefined;
  return { location: String(file), line: number(line), column: number(column), function: shownName };
}

function errorOf(report: JsonObject): LoggedError[] {
  const { kind, code, name, message = '' } = stringEntries(report);
  const frames = objects(report.frames).map(frameOf);
  // These two only follow from a compile error, which has a better report of its own.
  if (code === 'VITE_ERROR' || code === 'ERR_MODULE_NOT_FOUND') return [];
  if (kind === 'compile') return [viteBuildError(message, frames[0])];
  const isOfRequest = objects(report.sections).some(({ id }) => id === 'request');
  return [{ source: isOfRequest ? 'server' : 'browser', message: `${name}: ${message}`, frames }];
}

/** What Nuxt has told its error overlay after that time, newest first. Undefined if it has no such channel. */
export async function reportsSince(server: string, since: number): Promise<NuxtReport[] | undefined> {
  const url = server.replace(/\/$/, '');
  const stream = await askServer(`${url}${CHANNEL}/events`, { timeoutMs: TIMEOUT_MS, until: '\n\n' });
  const hello = tryParseJson(/^data: (.*)/m.exec(stream?.body ?? '')?.[1] ?? '');
  if (!isObject(hello)) return undefined;
  const recent = objects(hello.history).filter(({ timestamp }) => Number(timestamp) > since);
  const reports = recent.slice(-REPORTS_READ).map(async ({ id, timestamp }) => {
    const reply = await askServer(`${url}${CHANNEL}/history/${encodeURIComponent(String(id))}`, {
      timeoutMs: TIMEOUT_MS,
    });
    const report = tryParseJson(reply?.body ?? '');
    return (isObject(report) ? errorOf(report) : []).map((error) => ({ ...error, time: Number(timestamp) }));
  });
  return (await Promise.all(reports)).flat().toSorted((a, b) => b.time - a.time);
}
