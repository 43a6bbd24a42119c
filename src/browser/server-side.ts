import type { App } from '../core/app.ts';
import { BoundedMap } from '../core/bounded-map.ts';
import { placeText } from '../core/diagnostic.ts';
import { grouped } from '../core/grouped.ts';
import { isLocalHost } from '../core/local-hosts.ts';
import type { Note } from '../core/note.ts';
import type { Outgoing } from '../project/abilities/probe.ts';
import type { RequestEvent } from '../protocol/events.ts';
import type { Account } from '../servers/probes/account.ts';
import { Probes } from '../servers/probes/probes.ts';
import { eventsOf, handlerOf, type Story } from '../servers/probes/story.ts';
import { hasFailed } from './page-log.ts';
import { shortUrl } from './urls.ts';

/** A request that changes data, and passed. */
export interface Write {
  method: string;
  url: string;
  status: number;
  count: number;
}

/** A request of a tab, with what the servers did for it. */
export interface Served {
  event: RequestEvent;
  /** As short as it can be from its page. */
  url: string;
  /** When it was set off, by our clock. */
  causedAt: number;
  stories: Story[];
}

interface Entry extends Served {
  isOwnApp: boolean;
  /** How many events its stories had at the last reply. Undefined until a reply has seen it end. */
  told?: number;
  toldNotes: Set<string>;
}

const REQUESTS_KEPT = 200;
const CLOCK_SLACK_MS = 20;

const timingOf = ({ responseHeaders }: RequestEvent): string | undefined => responseHeaders['server-timing'];

const isUnanswered = ({ status, durationMs }: RequestEvent): boolean =>
  status === undefined && durationMs === undefined;

function labelOf({ event: { method, status }, url }: Served): string {
  return [method, url, status].filter(Boolean).join(' ');
}

export function countedWrites(writes: Served[]): Write[] {
  return grouped(writes, labelOf).map(([, [{ event, url }, ...rest]]) => ({
    method: event.method,
    url,
    status: event.status ?? 0,
    count: 1 + rest.length,
  }));
}

/** What the servers did for a request. */
export function storiesOf(app: App, event: RequestEvent): Story[] {
  const probes = app.use(Probes);
  const { method, url, time, durationMs = Date.now() - time } = event;
  const named = probes.storiesOf(timingOf(event));
  const isLost = event.status === undefined && !isUnanswered(event);
  if (named.some((story) => story.method === method) || isLost || !URL.canParse(url)) return named;
  // A page's own script sees only the last of a chain of redirects, and few headers of another origin.
  const like = probes.storyLike(method, url, time - CLOCK_SLACK_MS, time + durationMs + CLOCK_SLACK_MS);
  return like ? [like, ...named] : named;
}

export async function serverSideOf(app: App, event: RequestEvent): Promise<Account[]> {
  await app.use(Probes).catchUp();
  const { accountOf } = await import('../servers/probes/account.ts');
  return Promise.all(storiesOf(app, event).map((story) => accountOf(app, story)));
}

/** Follows a tab's requests into the servers that answered them. */
export class ServerSide {
  private readonly entries = new BoundedMap<string, Entry>(REQUESTS_KEPT);
  /** A cached reply names a story that has been told. */
  private readonly owners = new WeakMap<Story, string>();

  constructor(private readonly app: App) {}

  add(event: RequestEvent, pageUrl: string, causedAt: number): void {
    if (event.tooling || !['document', 'fetch', 'stream'].includes(event.resource) || !URL.canParse(event.url)) return;
    const { hostname, origin } = new URL(event.url);
    const isOwnApp = isLocalHost(hostname) || pageUrl.startsWith(`${origin}/`);
    const earlier = this.entries.get(event.id);
    const entry = earlier ?? {
      url: shortUrl(event.url, pageUrl),
      causedAt,
      stories: [],
      isOwnApp,
      toldNotes: new Set<string>(),
    };
    this.entries.set(event.id, { ...entry, event });
  }

  /** Waits for the stories of the requests that have ended since the last reply. */
  async catchUp(): Promise<void> {
    const due = [...this.entries.values()].filter(
      ({ told, event }) => told === undefined && event.durationMs !== undefined,
    );
    await this.app.use(Probes).awaitStories(due.map(({ event }) => timingOf(event)));
  }

  /** The request of this tab for which a server told that story. */
  requestOf(storyId: string | undefined): Served | undefined {
    if (storyId === undefined) return undefined;
    return [...this.entries.values()].find(({ stories }) => stories.some(({ id }) => id === storyId));
  }

  /** What a wait ended on, with the handler of a request that a server has had and not answered. */
  async withHandler(pending: string): Promise<string> {
    const entry = [...this.entries.values()].findLast((one) => isUnanswered(one.event) && labelOf(one) === pending);
    const story = entry?.stories.find(({ status }) => status === undefined);
    const place = story && (await handlerOf(this.app, story));
    return place ? `${pending} (its handler at ${placeText(place)} has not answered)` : pending;
  }

  /** The requests that are new since the last call, or whose stories have grown, each with its new notes. */
  async take(): Promise<(Served & { notes: Note[]; mocked: Outgoing[]; isWrite: boolean })[]> {
    const news = [];
    for (const entry of this.entries.values()) {
      const { event, told, isOwnApp } = entry;
      if (told === undefined || entry.stories.length > 0) entry.stories = this.ownStories(event);
      const size = entry.stories.reduce((sum, { events }) => sum + events.length, 0);
      if (isUnanswered(event)) {
        if (size > 0) news.push({ ...entry, isWrite: false, mocked: [], notes: await this.newNotes(entry) });
        continue;
      }
      if (told === size) continue;
      entry.told = size;
      const isRead = /^(?:GET|HEAD|OPTIONS)$/.test(event.method);
      const isWrite = told === undefined && isOwnApp && !isRead && event.status !== undefined && !hasFailed(event);
      news.push({
        ...entry,
        isWrite,
        mocked: entry.stories
          .flatMap((story) => eventsOf(story, 'outgoing'))
          .filter(({ mocked }) => mocked && told === undefined),
        notes: size > 0 ? await this.newNotes(entry) : [],
      });
    }
    return news;
  }

  private ownStories(event: RequestEvent): Story[] {
    const stories = storiesOf(this.app, event).filter((story) => (this.owners.get(story) ?? event.id) === event.id);
    for (const story of stories) this.owners.set(story, event.id);
    return stories;
  }

  private async newNotes(entry: Entry): Promise<Note[]> {
    const { notesOf } = await import('../servers/probes/notes.ts');
    const news: Note[] = [];
    for (const story of entry.stories) {
      for (const note of await notesOf(this.app, story)) {
        const key = `${note.kind} ${placeText(note)} ${note.message.replace(/\d+/g, '')}`;
        if (entry.toldNotes.has(key)) continue;
        entry.toldNotes.add(key);
        const handledAt = placeText((await handlerOf(this.app, story)) ?? {}) || undefined;
        news.push({ ...note, request: labelOf(entry), handledAt });
      }
    }
    return news;
  }
}
