import path from 'node:path';
import type { App } from '../core/app.ts';
import type { Caller } from '../core/call.ts';
import { valuesText } from '../core/diagnostic.ts';
import { ToolError } from '../core/errors.ts';
import { textOf } from '../core/files.ts';
import { grouped } from '../core/grouped.ts';
import { counted, indent, lines, times } from '../core/text.ts';
import type { WorkspacePath } from '../core/workspace.ts';
import { shownValues } from '../errors/values.ts';
import { OTHER_LANGUAGE, watchedLineIn, type Watch } from '../project/abilities/probe.ts';
import { Project } from '../project/project.ts';
import { MOST_HITS } from '../protocol/caught/sites.ts';
import type { WatchedEvent } from '../protocol/events.ts';
import { Probes } from '../servers/probes/probes.ts';
import type { PageDriver } from './driver.ts';
import type { Tab } from './tab.ts';

interface Hit {
  time: number;
  text: string;
  /** Absent for a server's. */
  tab?: Tab;
}

interface Watched {
  watch: Watch;
  file: WorkspacePath;
  owner: Caller;
  loadedIn: Set<string>;
  hits: Hit[];
}

export interface WatchState {
  file: string;
  line: number;
  expressions: string[];
  /** The tabs and servers that have had its code. */
  loadedIn: string[];
  /** What it has held since the last reply that told of it. */
  ran?: string;
}

const MOST = { watches: 8, hits: 200, first: 3, last: 2 };

const codeAt = (text: string, line: number): string => text.split('\n')[line - 1]?.trim() ?? '';

/** Runs that held the same are one line, and of many only the first and the last are shown. */
function hitsText(hits: Hit[], since: number): string {
  const label = ({ text, time }: Hit): string => (time < since ? `${text} (before this action)` : text);
  const all = grouped(hits, label).map(([text, same]) => text + times(same.length));
  const left = all.length - MOST.first - MOST.last;
  const shown = left > 1 ? [...all.slice(0, MOST.first), `… ${left} more`, ...all.slice(-MOST.last)] : all;
  const count = hits.length < MOST_HITS ? counted(hits.length, 'time') : `${hits.length} times or more`;
  return hits.length === 1 ? `ran with ${shown.join()}` : lines(`ran ${count}`, indent(lines(shown)));
}

/** The lines whose values the replies give, in the callers' tabs and in the dev servers. */
export class LineWatches {
  private all: Watched[] = [];
  private readonly pages = new Map<Tab, PageDriver>();
  private count = 0;

  constructor(private readonly app: App) {
    app.use(Probes).listeners.add(({ events = [], time }, { service }) => {
      for (const event of events) if (event.kind === 'watched') this.note({ ...event, time }, service);
    });
  }

  async add(file: WorkspacePath, line: number, expressions: string[], owner: Caller): Promise<void> {
    const others = this.all.filter(
      (one) => one.owner !== owner || one.file.absolute !== file.absolute || one.watch.line !== line,
    );
    if (others.filter((one) => one.owner === owner).length >= MOST.watches)
      throw new ToolError(`${MOST.watches} lines are watched already. Clear one first.`);
    const relative = path.posix.relative(this.app.use(Project).owning(file.relative).dir.relative, file.relative);
    const code = codeAt(textOf(file.absolute) ?? '', line);
    const watch = { id: `w${++this.count}`, file: file.absolute, relative, line, code, expressions };
    this.all = [...others, { watch, file, owner, loadedIn: new Set(), hits: [] }];
    owner.left?.addEventListener('abort', () => void this.remove(owner), { once: true });
    await this.order();
  }

  /** All of a caller's, or those in a file, or one. Gives how many. */
  async remove(owner: Caller, file?: WorkspacePath, line?: number): Promise<number> {
    const isMeant = (one: Watched): boolean =>
      one.owner === owner && (!file || one.file.absolute === file.absolute) && (!line || one.watch.line === line);
    const count = this.all.filter(isMeant).length;
    this.all = this.all.filter((one) => !isMeant(one));
    if (count > 0) await this.order();
    return count;
  }

  async list(owner: Caller): Promise<WatchState[]> {
    await this.app.use(Probes).catchUp();
    return this.of(owner).map(({ file, watch: { line, expressions }, loadedIn, hits }) => ({
      file: file.relative,
      line,
      expressions,
      loadedIn: [...loadedIn],
      ran: hits.length > 0 ? hitsText(hits.splice(0), 0) : undefined,
    }));
  }

  adopt(tab: Tab, driver: PageDriver): void {
    for (const [known, { closed }] of this.pages) if (closed) this.pages.delete(known);
    this.pages.set(tab, driver);
    if (this.of(tab.owner).length > 0) void this.orderIn(tab, driver);
  }

  hear(event: WatchedEvent, tab: Tab): void {
    this.note({ ...event, time: Date.now() }, `tab ${tab.name}`, tab);
  }

  /** A watch moves with its line. One whose line has been rewritten keeps its number. */
  async followEdits(): Promise<void> {
    const { count } = this;
    for (const one of this.all) {
      const text = textOf(one.file.absolute) ?? '';
      const line = watchedLineIn(text, one.watch) ?? one.watch.line;
      const code = codeAt(text, line) || one.watch.code;
      if (line === one.watch.line && code === one.watch.code) continue;
      const watch = { ...one.watch, id: `w${++this.count}`, line, code };
      Object.assign(one, { watch, loadedIn: new Set(), hits: [] });
    }
    if (count !== this.count) await this.order();
  }

  /** For the reply to an action that began at that time. */
  async tell(tab: Tab, since: number): Promise<string[]> {
    const watched = this.of(tab.owner);
    if (watched.length > 0) await this.app.use(Probes).catchUp();
    const isBlind = tab.isOpen && !this.pages.get(tab)?.watchLines;
    return watched.map((one) => {
      const hits = one.hits.filter((hit) => (hit.tab ?? tab) === tab);
      one.hits = one.hits.filter((hit) => !hits.includes(hit));
      const unseen =
        one.loadedIn.size > 0
          ? 'did not run'
          : 'was not seen to run: since the watch was set or the file was edited, no page or request has had the file, or there is nothing to stop at in that line';
      const outcome =
        hits.length > 0 ? hitsText(hits, since) : isBlind ? "ran on no server; not observed in a user's tab" : unseen;
      return `watched ${one.file.relative}:${one.watch.line} ${outcome}`;
    });
  }

  private of(owner: Caller): Watched[] {
    return this.all.filter((one) => one.owner === owner);
  }

  private note({ watch, values, time }: Omit<WatchedEvent, 'type'>, place: string, tab?: Tab): void {
    const one = this.all.find((each) => each.watch.id === watch && (!tab || tab.owner === each.owner));
    one?.loadedIn.add(place);
    if (!one || !values) return;
    if (one.hits.length >= MOST.hits) one.hits.splice(MOST.first, 1);
    one.hits.push({ time, tab, text: valuesText(shownValues(values)) || 'no names to show' });
  }

  private async order(): Promise<void> {
    this.app.use(Probes).order({ watches: this.all.map(({ watch }) => watch) });
    await Promise.all([...this.pages].map(([tab, driver]) => this.orderIn(tab, driver)));
  }

  private async orderIn({ owner }: Tab, driver: PageDriver): Promise<void> {
    const watches = this.of(owner).map(({ watch }) => watch);
    await driver
      .watchLines?.({
        watches: watches.filter(({ file }) => !OTHER_LANGUAGE.test(file)),
        sourcesOf: async (script, text) =>
          (await import('./watched-sources.ts')).watchedSources(this.app, script, text),
      })
      .catch(() => undefined);
  }
}
