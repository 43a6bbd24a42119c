import type { App } from '../../core/app.ts';
import type { Place } from '../../core/diagnostic.ts';
import type { Frame } from '../../core/frame.ts';
import { distinct } from '../../core/grouped.ts';
import type { WorkspacePath } from '../../core/workspace.ts';
import { SourceLocator, type Trace } from '../../errors/source-maps/source-locator.ts';
import { STORY_ID, type ProbeEvent, type ProbeRecord } from '../../project/abilities/probe.ts';

/** What a server did for one request, or a piece of its background work. It grows as records come. */
export interface Story extends ProbeRecord {
  service: string;
  /** Where its relative paths start. */
  base: WorkspacePath;
  /** Of a server that does not restart by itself: says so, with the way out, if it runs this file as it was before an edit. */
  oldCode?: (file: string) => string | undefined;
  events: ProbeEvent[];
}

export type EventOf<Kind extends ProbeEvent['kind']> = Extract<ProbeEvent, { kind: Kind }>;

export function eventsOf<Kind extends ProbeEvent['kind']>(story: Story, kind: Kind): EventOf<Kind>[] {
  return story.events.filter((event): event is EventOf<Kind> => event.kind === kind);
}

const TURNED_DOWN = /^(?:validation|authorisation|(?:the )?CSRF|sent back|refused with|before_action)/;

/** By a check of the whole request, as opposed to an attribute that was dropped on the way. */
export function wasTurnedDown(story: Story): boolean {
  return eventsOf(story, 'refused').some(({ message }) => TURNED_DOWN.test(message));
}

/** The stories that a `Server-Timing` header names. */
export function idsIn(timing = ''): string[] {
  return [...timing.matchAll(STORY_ID)].flatMap(([, id]) => id ?? []);
}

const traced = new WeakMap<Story, Map<string, Promise<Trace>>>();

/** Where a stack of this story leads in the user's source. A loop gives one stack many times, and it is traced once. */
export function placeIn(app: App, story: Story, frames: Frame[]): Promise<Trace> {
  const known = traced.get(story) ?? new Map<string, Promise<Trace>>();
  const key = JSON.stringify(frames);
  const trace = known.get(key) ?? traceOf(app, story, frames);
  traced.set(story, known.set(key, trace));
  return trace;
}

/** The line of an edited file is not the one that ran. */
async function traceOf(app: App, story: Story, frames: Frame[]): Promise<Trace> {
  const trace = await app.use(SourceLocator).trace(frames, story.base);
  return trace.file && story.oldCode?.(trace.file) ? { ...trace, excerpt: undefined } : trace;
}

/** Judged by the files that the story shows to have run. */
export async function oldCodeIn(app: App, story: Story): Promise<string | undefined> {
  if (!story.oldCode) return undefined;
  const stacks = [story.handler, ...story.events.map((event) => ('frames' in event ? event.frames : undefined))];
  const firsts = distinct(stacks, (frames = []) => frames.map(({ location }) => location).join());
  const traces = await Promise.all(firsts.map((frames = []) => placeIn(app, story, frames)));
  const places = traces.flatMap((trace) => [trace, ...(trace.callers ?? [])]);
  return places.map(({ file }) => file && story.oldCode?.(file)).find(Boolean);
}

export async function handlerOf(app: App, story: Story): Promise<Place | undefined> {
  const { file, line, excerpt } = await placeIn(app, story, story.handler ?? []);
  return file === undefined ? undefined : { file, line, excerpt };
}
