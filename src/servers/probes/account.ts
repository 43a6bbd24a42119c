import type { App } from '../../core/app.ts';
import { placeText } from '../../core/diagnostic.ts';
import { clip, duration, oneLine } from '../../core/text.ts';
import type { ProbeEvent, Statement } from '../../project/abilities/probe.ts';
import { Revisions } from '../../source/revisions/revisions.ts';
import { outgoingText } from './notes.ts';
import { Probes } from './probes.ts';
import { alike, statementText } from './statements.ts';
import { eventsOf, handlerOf, placeIn, type Story } from './story.ts';

export interface Happening {
  kind: ProbeEvent['kind'];
  message: string;
  file?: string;
  line?: number;
  /** For a statement that ran several times with other values. Its time is their sum. */
  count?: number;
}

/** A story, in the order of its events and at the user's lines. */
export interface Account {
  service: string;
  method?: string;
  url?: string;
  status?: number;
  ms?: number;
  handledAt?: string;
  statements: number;
  events: Happening[];
  /** Events that a cap left out. */
  omitted: number;
  /** Code has been edited since, and a bundle's lines are traced through its latest source map. */
  isDated: boolean;
}

const EVENTS_SHOWN = 40;

function statementLine([first, ...rest]: [Statement, ...Statement[]]): string {
  const { error, rows } = first;
  const ms = rest.reduce((sum, one) => sum + one.ms, first.ms);
  const outcome = error
    ? `failed: ${oneLine(error, 200)}`
    : rest.length === 0 && rows !== undefined && `${rows} row${rows === 1 ? '' : 's'}`;
  return [statementText(first, 400), outcome, duration(ms)].filter(Boolean).join(', ');
}

export async function accountOf(app: App, story: Story): Promise<Account> {
  const statements = eventsOf(story, 'sql');
  const groups = new Map(
    [
      ...alike(statements.filter(({ error }) => !error)),
      ...statements.filter(({ error }) => error).map((one): [Statement] => [one]),
    ].map((all) => [all[0], all]),
  );
  const describe = async (event: ProbeEvent): Promise<Omit<Happening, 'kind'> | undefined> => {
    if (event.kind === 'log') return { message: `${event.level}: ${oneLine(event.text, 300)}` };
    if (!('frames' in event) || event.kind === 'ran') return undefined;
    const { file, line } = await placeIn(app, story, event.frames);
    if (event.kind === 'outgoing') return { message: `${outgoingText(event)}, ${duration(event.ms)}`, file, line };
    if (event.kind === 'exception')
      return { message: (await app.use(Probes).diagnose(story, event)).message, file, line };
    if (event.kind !== 'sql') return { message: clip(event.message, 300), file, line };
    const all = groups.get(event);
    return all && { message: statementLine(all), file, line, count: all.length };
  };
  const told = story.events.filter((event) =>
    event.kind === 'sql'
      ? groups.has(event)
      : !['ran', 'printed', 'watched', 'connection', 'unobserved'].includes(event.kind),
  );
  // What went wrong is shown however much came before it.
  const isGrave = (event: ProbeEvent): boolean =>
    event.kind === 'exception' || event.kind === 'refused' || ('error' in event && !!event.error);
  const shown = told.filter((event, index) => index < EVENTS_SHOWN || isGrave(event)).slice(0, 2 * EVENTS_SHOWN);
  const events: Happening[] = [];
  for (const event of shown) {
    const described = await describe(event);
    if (described) events.push({ kind: event.kind, ...described });
  }
  const { service, method, url, status, ms, dropped = 0 } = story;
  const handledAt = placeText((await handlerOf(app, story)) ?? {}) || undefined;
  return {
    service,
    method,
    url,
    status,
    ms,
    handledAt,
    statements: statements.length,
    events,
    omitted: dropped + told.length - shown.length,
    isDated: app.use(Revisions).lastEditAt.code > story.time && (!!handledAt || events.some(({ line }) => line)),
  };
}
