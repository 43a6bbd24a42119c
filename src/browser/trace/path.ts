import type { App } from '../../core/app.ts';
import type { Place } from '../../core/diagnostic.ts';
import { textOf } from '../../core/files.ts';
import type { Frame } from '../../core/frame.ts';
import { isLocalHost } from '../../core/local-hosts.ts';
import { MASK } from '../../core/secrets/patterns.ts';
import type { WorkspacePath } from '../../core/workspace.ts';
import { SourceLocator } from '../../errors/source-maps/source-locator.ts';
import { isServed } from '../../errors/source-maps/source-paths.ts';
import { shownValue } from '../../errors/values.ts';
import type { Ran, Values } from '../../project/abilities/probe.ts';
import { eventsOf, idsIn, type Story } from '../../servers/probes/story.ts';
import { maskFileText } from '../../source/files/masking.ts';
import { Revisions } from '../../source/revisions/revisions.ts';

/** One run of a function of the user's, at its source line, with its values masked. */
export interface Run extends Omit<Ran, 'kind' | 'frames' | 'leftAt'>, Pick<Place, 'file' | 'line'> {
  name: string;
  leftAt?: Pick<Place, 'line' | 'excerpt'>;
  /** The condition or `catch` that the line at which it left stands under, which may be that very line. */
  under?: Pick<Place, 'line' | 'excerpt'>;
  /** Its file is among the last that were edited. */
  isEdited?: boolean;
  /** When it began, by the page's clock. */
  time?: number;
}

/** What one server ran for a request. */
export interface Leg {
  /** `POST /api/notes 200` */
  request: string;
  /** When it was sent, by the page's clock. */
  time: number;
  service?: string;
  runs: Run[];
  /** What is missing from it. */
  caveat?: string;
}

/** The user's functions that an action ran. A run comes after its caller, one deeper. */
export interface Path {
  /** Absent if the action has no page, or the page could not be observed. */
  page?: Run[];
  servers: Leg[];
  caveats: string[];
}

const LONGEST_VALUE = 200;
const GUARD =
  /^(?:\}\s*)?(?:(?:if|else|elseif|elsif|elif|unless|case|when|catch|except|rescue)\b|default ?:(?! ?\(| function))/;
const GUARD_IN_LINE = /\b(?:return|raise|throw|next)\b.*\s(?:if|unless)\s(?!.*\selse\s)/;
/** An object that it returns is an outcome, and not the secret that its name ends in. */
const CHANGES_A_SECRET = /(?:^|\W)(?:update|change)_?password$/i;
const LINES_SEARCHED = 40;
const SHORTEST_SECRET = 8;
const LATEST_EDITS = 3;

/** The nearest line above that is indented less, if it is a condition. It holds for every language that people indent. */
function guardOf(lines: string[], line: number): number | undefined {
  const own = lines[line - 1] ?? '';
  if (GUARD.test(own.trim()) || GUARD_IN_LINE.test(own)) return line;
  for (let above = line - 1; above > Math.max(0, line - LINES_SEARCHED); above--) {
    const text = lines[above - 1] ?? '';
    if (!/\w/.test(text) || text.search(/\S/) >= own.search(/\S/)) continue;
    return GUARD.test(text.trim()) ? above : undefined;
  }
  return undefined;
}

/** Puts runs at their source lines. It reads each file once, so it serves one action. */
export class RunReader {
  private readonly places = new Map<string, Promise<Place | undefined>>();
  private readonly texts = new Map<string, string[]>();
  /** What went by a secret's name in one function is the same secret in the next. */
  private readonly secrets = new Set<string>();
  private edited?: Promise<string[]>;

  constructor(private readonly app: App) {}

  /** A run that is not the user's is left out, and what it called moves up. */
  async runsOf(events: (Ran & Pick<Run, 'time'>)[], story?: Story): Promise<Run[]> {
    for (const { args, values } of events)
      for (const [name, value] of Object.entries({ ...args, ...values }))
        if (value.length >= SHORTEST_SECRET && shownValue(name, value) === MASK) this.secrets.add(value);
    const runs: Run[] = [];
    const callers: number[] = [];
    for (const event of events) {
      while ((callers.at(-1) ?? -1) >= event.depth) callers.pop();
      const run = await this.runOf(event, story);
      if (!run) continue;
      runs.push({ ...run, depth: callers.length });
      callers.push(event.depth);
    }
    return runs;
  }

  /** One for each server that told of the request, or one that says that none did. */
  async legsOf(request: string, time: number, stories: Story[]): Promise<Leg[]> {
    if (stories.length === 0) return [{ request, time, runs: [], caveat: 'not observed, no probe told of it' }];
    const legs: Leg[] = [];
    // Next names the page that it has fetched for a redirect first.
    const asked = stories.find(({ method, url }) => request.startsWith(`${method} ${url} `)) ?? stories[0];
    for (const story of stories.toSorted((a, b) => Number(b === asked) - Number(a === asked))) {
      const runs = await this.runsOf(eventsOf(story, 'ran'), story);
      const unseen = eventsOf(story, 'outgoing').find(
        ({ url, timing, mocked }) =>
          !mocked && idsIn(timing).length === 0 && URL.canParse(url) && isLocalHost(new URL(url).hostname),
      );
      const caveat = [
        story.status === undefined && runs.length === 0 && 'not observed, its server has not finished',
        !!story.dropped && 'more happened than was recorded',
        unseen &&
          runs.length === 0 &&
          `not observed, it was passed on to ${new URL(unseen.url).host}, which has no probe`,
        ...eventsOf(story, 'unobserved').flatMap(({ what }) => (/\btrace\b/.test(what) ? `not observed: ${what}` : [])),
      ].find((text) => typeof text === 'string');
      // Another server of ours, or the same one, may have been called on the way.
      const own = [story.method, story.url, story.status].filter(Boolean).join(' ');
      const isCalled = story.method !== asked?.method || story.url !== asked?.url;
      legs.push({
        request: isCalled && story.url ? `${own}, called for ${request}` : request,
        time,
        service: story.service,
        runs,
        caveat,
      });
    }
    // A front end that only passes a request on has nothing to add.
    const telling = legs.filter(({ runs, caveat }) => runs.length > 0 || caveat);
    return telling.length > 0 ? telling : legs.slice(-1);
  }

  private async runOf(event: Ran, story?: Story): Promise<Run | undefined> {
    const base = story?.base;
    const { kind: _, frames, leftAt: exit, args, values, result, threw, ...rest } = event;
    const [first] = frames;
    const place = first && (await this.place(first, base));
    if (!place) return undefined;
    const name = first.function ?? '';
    const left = exit && (await this.place(exit, base));
    const line = left?.file === place.file ? left.line : undefined;
    const isOld = event.isOld || Boolean(story?.oldCode?.(place.file)) || undefined;
    const lines = isOld ? [] : this.linesOf(place.file);
    const at = (number?: number): Run['leftAt'] =>
      number === undefined ? undefined : { line: number, excerpt: lines[number - 1]?.trim().slice(0, LONGEST_VALUE) };
    const guard = line && guardOf(lines, line);
    const returned = /\breturn\s+([\w$.>-]+);?$/.exec(at(line)?.excerpt ?? '')?.[1] ?? '';
    const isOutcome = CHANGES_A_SECRET.test(name) && result?.endsWith('}');
    return {
      ...rest,
      isOld,
      isEdited: (await (this.edited ??= this.latestEdits())).includes(place.file) || undefined,
      file: place.file,
      line: place.line,
      name,
      args: this.shownAll(args),
      values: this.shownAll(values),
      result: result && this.shown(isOutcome ? '' : name, this.shown(returned, result)),
      threw: threw && this.shown('', threw),
      leftAt: at(line),
      under: guard && guard >= (place.line ?? 0) ? at(guard) : undefined,
    };
  }

  private async latestEdits(): Promise<string[]> {
    const changes = (await this.app.use(Revisions).changesSince(0)).filter(({ isCode }) => isCode);
    return changes
      .toSorted((a, b) => b.at - a.at)
      .map(({ file }) => file)
      .slice(0, LATEST_EDITS);
  }

  private shown(name: string, value: string): string {
    const masked = [...this.secrets].reduce((text, secret) => text.replaceAll(secret, MASK), value);
    return shownValue(name, masked, LONGEST_VALUE);
  }

  private shownAll(values?: Values): Values | undefined {
    return values && Object.fromEntries(Object.entries(values).map(([name, held]) => [name, this.shown(name, held)]));
  }

  private place(frame: Frame, base?: WorkspacePath): Promise<Place | undefined> {
    const key = `${base?.relative} ${frame.location}:${frame.line}:${frame.column}`;
    const place = this.places.get(key) ?? this.locate(frame, base);
    this.places.set(key, place);
    return place;
  }

  private async locate(frame: Frame, base?: WorkspacePath): Promise<Place | undefined> {
    const locator = this.app.use(SourceLocator);
    const place = await locator.locate(locator.inSource([frame])[0] ?? frame, base);
    if (place || !isServed(frame.location) || !URL.canParse(frame.location)) return place;
    // A script inside a page that a server has rendered.
    return { file: new URL(frame.location).pathname, line: frame.line };
  }

  private linesOf(name: string): string[] {
    const { workspace } = this.app;
    const known = this.texts.get(name);
    if (known) return known;
    const file = name.startsWith('/') ? undefined : workspace.find(name);
    const lines = file ? maskFileText(workspace, file, textOf(file.absolute) ?? '').split('\n') : [];
    this.texts.set(name, lines);
    return lines;
  }
}
