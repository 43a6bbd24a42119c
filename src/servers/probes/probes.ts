import { setTimeout as sleep } from 'node:timers/promises';
import type { App } from '../../core/app.ts';
import { BoundedMap } from '../../core/bounded-map.ts';
import type { Diagnostic } from '../../core/diagnostic.ts';
import type { Job } from '../../core/runner/job.ts';
import { Queue } from '../../core/waiting.ts';
import type { WorkspacePath } from '../../core/workspace.ts';
import { Scripts } from '../../errors/source-maps/scripts.ts';
import { readErrors } from '../../errors/logs/read-errors.ts';
import { isSameMessage } from '../../errors/timeline/causes.ts';
import { diagnosticOf } from '../../errors/timeline/log-observer.ts';
import { Timeline, type Observer, type Report } from '../../errors/timeline/timeline.ts';
import { withValues } from '../../errors/values.ts';
import type { LoggedError } from '../../project/abilities/log-format.ts';
import type { ProbeOrders, ProbeRecord, Thrown } from '../../project/abilities/probe.ts';
import { Frameworks } from '../../project/framework.ts';
import type { Channel } from './channel.ts';
import { eventsOf, idsIn, type Story } from './story.ts';

/** A server that has been given a probe. */
export interface Probed {
  channel: Channel;
  name: string;
  base: WorkspacePath;
  /** As for a log's errors. */
  review(diagnostic: Diagnostic, error: LoggedError): Report | undefined;
  oldCode: () => Story['oldCode'];
  /** Set by its first record. Until then, the probe may not have attached. */
  hasSpoken?: boolean;
  /** When we began to listen. */
  since?: number;
}

const NO_ORDERS: ProbeOrders = { mocks: [], trace: false, watches: [] };
const KEPT = { stories: 2000, eventsOfOne: 3000, thrown: 300, connections: 20 };
/** Tracing an exception costs far more than reading it. */
const MOST_TRACED_AT_ONCE = 150;
/** How long after a response its story may be written, and how long after an exception its log entry. */
const LAG_MS = { story: 300, log: 5000 };

/** Hears the probes of all dev servers, and gives them their orders. */
export class Probes implements Observer {
  readonly stage = 'log';
  /** The databases that the servers have opened, by their URLs. These hold passwords. */
  readonly connections = new BoundedMap<string, Probed>(KEPT.connections);
  /** Told of each record as it is read, with the story that it has been added to. */
  readonly listeners = new Set<(record: ProbeRecord, story: Story) => void>();
  private readonly servers = new Set<Probed>();
  private readonly stories = new BoundedMap<string, Story>(KEPT.stories);
  private readonly reading = new Queue();
  private readonly timeline: Timeline;
  private readonly unobserved = new Map<string, boolean>();
  private traces = 0;
  private thrown: { service: string; time: number; diagnostic: Diagnostic }[] = [];
  private current = NO_ORDERS;

  constructor(private readonly app: App) {
    this.timeline = app.use(Timeline);
    this.timeline.addObserver(this);
  }

  get orders(): ProbeOrders {
    return this.current;
  }

  /** The names of the servers whose probes are known to be at work. */
  get attached(): string[] {
    return [...this.servers].filter(({ hasSpoken }) => hasSpoken).map(({ name }) => name);
  }

  /** Listens to a server until its job has ended, and its last records are read. */
  async follow(server: Probed, job: Job): Promise<void> {
    this.servers.add(server);
    const { probeFolders } = this.app.use(Scripts);
    probeFolders.add(server.channel.folder);
    server.since = job.startedAt;
    server.channel.order(this.current);
    await job.ended;
    server.channel.order(NO_ORDERS);
    await this.catchUp();
    this.servers.delete(server);
    probeFolders.delete(server.channel.folder);
  }

  /** Holds from each server's next request on, and for servers that start later. */
  order(change: Partial<ProbeOrders>): void {
    this.current = { ...this.current, ...change };
    for (const { channel } of this.servers) channel.order(this.current);
  }

  /** Has the servers record what runs, until the last of the works that overlap has ended. */
  async tracing<Result>(work: () => Promise<Result>): Promise<Result> {
    if (++this.traces === 1) this.order({ trace: true });
    try {
      return await work();
    } finally {
      if (--this.traces === 0) this.order({ trace: false });
    }
  }

  label(): undefined {
    return undefined;
  }

  catchUp(): Promise<void> {
    return this.reading.run(async () => {
      for (const server of this.servers) await this.read(server);
    });
  }

  /** The stories that a response's `Server-Timing` names, and those of the calls that they made to other servers of ours. */
  storiesOf(timing: string | undefined): Story[] {
    const found = new Set(idsIn(timing).flatMap((id) => this.stories.get(id) ?? []));
    for (const story of found)
      for (const call of eventsOf(story, 'outgoing'))
        for (const other of idsIn(call.timing).flatMap((id) => this.stories.get(id) ?? [])) found.add(other);
    return [...found];
  }

  /** For a response whose header could not be read: the only story of that request at that time. */
  storyLike(method: string, url: string, from: number, to: number): Story | undefined {
    const { pathname, search } = new URL(url);
    const all = [...this.stories.values()].filter(
      (story) => story.method === method && story.url === pathname + search && story.time >= from && story.time <= to,
    );
    if (new Set(all.map(({ service, base }) => `${service} ${base.relative}`)).size < all.length) return undefined;
    // A front end that passes a request on tells of it as well, and first.
    return all.toSorted((a, b) => a.time - b.time || (a.handler?.length ?? 0) - (b.handler?.length ?? 0)).at(-1);
  }

  /** Reads until the stories that these headers name have ended, which some runtimes write just after the response. */
  async awaitStories(timings: (string | undefined)[]): Promise<void> {
    const ids = this.servers.size > 0 ? timings.flatMap(idsIn) : [];
    const isOpen = (id: string): boolean => this.stories.get(id)?.status === undefined;
    for (const deadline = Date.now() + LAG_MS.story; ids.some(isOpen) && Date.now() < deadline;) {
      await this.catchUp();
      if (ids.some(isOpen)) await sleep(3);
    }
  }

  /** Whether a probe has put on the timeline, at a line, the error that a log now tells of. */
  async hasTold(service: string, logged: Diagnostic, time: number): Promise<boolean> {
    await this.catchUp();
    return this.thrown.some(
      (one) =>
        one.service === service && Math.abs(one.time - time) < LAG_MS.log && isSameMessage(one.diagnostic, logged),
    );
  }

  /** What the probes cannot see, each once. */
  takeUnobserved(): string[] {
    const news = [...this.unobserved].filter(([, isTold]) => !isTold).map(([what]) => what);
    for (const what of news) this.unobserved.set(what, true);
    return news;
  }

  async diagnose(story: Story, { message, frames, values }: Thrown): Promise<Diagnostic> {
    // An error that was only printed has no values, but the debugger may have seen it leave the user's code.
    const isTwin = (one: Thrown): boolean => message.includes(one.message.replace(/^\w+: /, ''));
    const held = values ?? eventsOf(story, 'swallowed').find((one) => !one.caughtAt && isTwin(one))?.values;
    return withValues(await diagnosticOf(this.app, { source: 'server', message, frames }, story.base), held);
  }

  private async read(server: Probed): Promise<void> {
    const lines = server.channel.read();
    if (lines.length === 0) return;
    const { parseRecord } = await import('./records.ts');
    const thrown: [Story, Thrown, number][] = [];
    for (const record of lines.flatMap((line) => parseRecord(line) ?? [])) {
      server.hasSpoken = true;
      const story = this.add(server, record);
      for (const event of record.events ?? []) {
        if (event.kind === 'exception') thrown.push([story, event, record.time]);
        // Django and Rails log some refusals as they log a crash. The note is all that is said of those.
        if (event.kind === 'refused' && event.thrown) this.noteTold(server, event.thrown, record.time);
        if (event.kind === 'connection') this.connections.set(event.url, server);
        if (event.kind === 'unobserved')
          this.noteUnobserved(`[${server.name}] not observed: ${event.what}`, event.passes);
      }
      for (const event of this.impliedErrors(record, story)) {
        story.events.push({ kind: 'exception', ...event });
        thrown.push([story, event, record.time]);
      }
      for (const listener of this.listeners) listener(record, story);
    }
    // The log holds most of the rest, and reads a flood more cheaply.
    for (const [story, event, time] of thrown.slice(-MOST_TRACED_AT_ONCE))
      await this.report(server, story, event, time);
  }

  /**
   * The exceptions of a request whose probe was handed none. Some frameworks print one in words of their own, and some
   * only answer 500 to a fault that has left the user's code.
   */
  private impliedErrors({ status = 0, events = [] }: ProbeRecord, story: Story): Thrown[] {
    const hasCrashed = status >= 500;
    const texts = [
      ...events.filter((event) => event.kind === 'printed'),
      ...(hasCrashed ? eventsOf(story, 'log').filter(({ level }) => level === 'error') : []),
    ];
    if ((!hasCrashed && texts.length === 0) || eventsOf(story, 'exception').length > 0) return [];
    const printed = readErrors(
      texts.flatMap(({ text }) => text.split('\n')),
      this.app.use(Frameworks).all,
    ).filter(({ source, frames }) => source === 'server' && frames.length > 0);
    const escaped = hasCrashed ? eventsOf(story, 'swallowed').filter(({ caughtAt }) => !caughtAt) : [];
    return (printed.length > 0 ? printed : escaped.slice(-1)).map(({ message, frames }) => ({ message, frames }));
  }

  noteUnobserved(text: string, again = false): void {
    if (again) this.unobserved.delete(text);
    if (!this.unobserved.has(text) && this.unobserved.size < KEPT.connections) this.unobserved.set(text, false);
  }

  /** So that the log's account of it is passed over. */
  private noteTold({ name: service }: Probed, message: string, time: number): void {
    const diagnostic: Diagnostic = { source: 'server', severity: 'error', message };
    this.thrown = [...this.thrown, { service, time, diagnostic }].slice(-KEPT.thrown);
  }

  private add({ name: service, base, oldCode }: Probed, { events = [], dropped = 0, ...about }: ProbeRecord): Story {
    const story = this.stories.get(about.id ?? '') ?? {
      service,
      base,
      oldCode: oldCode(),
      time: about.time,
      events: [],
    };
    const { time: _, ...known } = about;
    Object.assign(story, Object.fromEntries(Object.entries(known).filter(([, value]) => value !== undefined)));
    story.time = Math.min(story.time, about.time);
    const kept = events.slice(0, KEPT.eventsOfOne - story.events.length);
    story.events.push(...kept);
    story.dropped = (story.dropped ?? 0) + dropped + events.length - kept.length;
    if (story.id) this.stories.set(story.id, story);
    return story;
  }

  /** One without a line of the user's is left to the log, which may have a place for it, or know it for a build's. */
  private async report(
    server: Probed,
    story: Story,
    event: Thrown & { wrapper?: string },
    time: number,
  ): Promise<void> {
    const diagnostic = await this.diagnose(story, event);
    if (!diagnostic.file) return;
    const report = server.review(diagnostic, { source: 'server', ...event });
    if (!report) return;
    const request = { id: story.id, label: story.id && [story.method, story.url].filter(Boolean).join(' ') };
    this.timeline.report(diagnostic, {
      service: server.name,
      time: Math.min(time, Date.now()),
      request,
      historic: time < (server.since ?? 0) - LAG_MS.story,
      ...report,
    });
    this.noteTold(server, diagnostic.message, time);
    if (event.wrapper) this.noteTold(server, event.wrapper, time);
  }
}
