import type { App } from '../../core/app.ts';
import { placeText, type Place } from '../../core/diagnostic.ts';
import { grouped } from '../../core/grouped.ts';
import type { RequestEvent } from '../../protocol/events.ts';
import { outgoingText } from '../../servers/probes/notes.ts';
import { alike, statementText } from '../../servers/probes/statements.ts';
import { eventsOf, handlerOf, idsIn, placeIn, type Story } from '../../servers/probes/story.ts';
import { storiesOf } from '../server-side.ts';
import { shortUrl } from '../urls.ts';
import { sumOf } from './own-time.ts';

/** A statement with all its like, or a call to another server. */
export interface ServerCost extends Partial<Place> {
  text: string;
  count: number;
  ms: number;
}

export interface RequestTime {
  /** `GET /api/orders 200` */
  request: string;
  count: number;
  /** As the page saw it, for all of them together. */
  ms: number;
  /** Absent where no probe told of it. `costs` has the costliest first. */
  server?: { ms: number; handledAt?: string; statements: number; sqlMs: number; costs: ServerCost[] };
}

const costliestFirst = (a: { ms: number }, b: { ms: number }): number => b.ms - a.ms;

/** A front end's time includes that of the server to which it passes the request on. */
function timeCovered(stories: Story[]): number {
  let [covered, until] = [0, 0];
  for (const { time, ms = 0 } of stories.toSorted((a, b) => a.time - b.time)) {
    covered += Math.max(0, time + ms - Math.max(time, until));
    until = Math.max(until, time + ms);
  }
  return covered;
}

async function serverTime(app: App, stories: Story[]): Promise<RequestTime['server']> {
  const [first] = stories;
  if (!first) return undefined;
  const statements = stories.flatMap((story) => eventsOf(story, 'sql'));
  const calls = stories.flatMap((story) => eventsOf(story, 'outgoing'));
  const groups = [...alike(statements), ...grouped(calls, outgoingText).map(([, all]) => all)];
  const costs = groups.map(async (all): Promise<ServerCost[]> => {
    const [event] = all;
    const story = stories.find(({ events }) => events.includes(event)) ?? first;
    const { file, line } = await placeIn(app, story, event.frames);
    // A dev server's proxy made it, and none of the user's code.
    if (event.kind === 'outgoing' && !file && idsIn(event.timing).length > 0) return [];
    const text = event.kind === 'sql' ? statementText(event) : outgoingText(event);
    const isMixed = all.some((other) => other.kind === 'sql' && statementText(other) !== text);
    return [{ text: isMixed ? `like ${text}` : text, count: all.length, ms: Math.round(sumOf(all)), file, line }];
  });
  return {
    ms: Math.round(timeCovered(stories)),
    handledAt: placeText((await handlerOf(app, first)) ?? {}) || undefined,
    statements: statements.length,
    sqlMs: Math.round(sumOf(statements)),
    costs: (await Promise.all(costs)).flat().toSorted(costliestFirst),
  };
}

/** The page's requests for documents and data that have ended, the longest first. */
export async function requestTimes(app: App, events: RequestEvent[], pageUrl: string): Promise<RequestTime[]> {
  const ended = events.filter(
    ({ tooling, resource, durationMs }) =>
      !tooling && durationMs !== undefined && /^(?:document|fetch)$/.test(resource),
  );
  const labelOf = ({ method, url, status }: RequestEvent): string =>
    [method, shortUrl(url, pageUrl), status ?? 'failed'].join(' ');
  const times = grouped(ended, labelOf).map(async ([request, all]) => ({
    request,
    count: all.length,
    ms: Math.round(sumOf(all.map(({ durationMs: ms = 0 }) => ({ ms })))),
    server: await serverTime(app, [...new Set(all.flatMap((event) => storiesOf(app, event)))]),
  }));
  return (await Promise.all(times)).toSorted(costliestFirst);
}
