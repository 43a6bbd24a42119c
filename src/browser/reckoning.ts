import type { Place } from '../core/diagnostic.ts';
import { distinct, grouped } from '../core/grouped.ts';
import type { Note } from '../core/note.ts';
import { distinctCauses, isSameCause } from '../errors/timeline/causes.ts';
import { isBuild, type Sighting } from '../errors/timeline/facts.ts';
import { Timeline } from '../errors/timeline/timeline.ts';
import { oldCodeIn } from '../servers/probes/story.ts';
import type { Met } from './attempts.ts';
import type { Effects } from './effects.ts';
import { countedRequests, explainFailures, withoutEchoes, type Explained, type Failure } from './failed-requests.ts';
import { LineWatches } from './line-watches.ts';
import { countedWrites, type ServerSide } from './server-side.ts';
import type { Tab } from './tab.ts';
import { ToldNotes } from './told-notes.ts';

/** An error that waits for the next reply. */
export interface Pending extends Met {
  sighting: Sighting;
  count: number;
}

export interface CausedNote {
  note: Note;
  causedAt: number;
  oldCode?: string;
}

/** All that has come in between two replies, before it is known what goes with what. */
export interface Gathered extends Pick<Effects, 'notices' | 'warnings' | 'dropped'> {
  pending: Pending[];
  failures: Failure[];
  logged: Sighting[];
  served: Awaited<ReturnType<ServerSide['take']>>;
  notes: CausedNote[];
  unread: string[];
}

/** Joins a tab's errors to their requests, charges them to its attempts, and parts an action's own from earlier ones. */
export class Reckoning {
  private readonly toldNotes: ToldNotes;

  constructor(
    private readonly tab: Tab,
    private readonly serverSide: ServerSide,
  ) {
    this.toldNotes = new ToldNotes(tab.app);
  }

  async of(gathered: Gathered, since: number, doubt: string | undefined): Promise<[own: Effects, earlier: Effects]> {
    const { app } = this.tab;
    const { pending, failures, logged, served, notes, notices, warnings, dropped, unread } = gathered;
    const explained = await explainFailures(app, failures, logged, pending);
    // A reply shows only the first few, so what the page merely logged comes last.
    const met = [...pending, ...this.unexplained(logged, explained, pending)].toSorted(
      (a, b) => Number(a.sighting.isMinor ?? false) - Number(b.sighting.isMinor ?? false),
    );
    const ofRequests = explained.flatMap(({ times, errors, request }) => {
      const isMisaddressed = errors.length === 1 && (request.status === 404 || request.status === 405);
      return errors.map(({ key }): Met => ({
        blame: { key, evidence: 'meanwhile', isMisaddressed },
        time: 0,
        ...times,
      }));
    });
    this.tab.attempts.record([...met, ...ofRequests], doubt);

    const reported = new Set(
      [...pending.map(({ sighting }) => sighting), ...logged].map((one) => lineOf(one.diagnostic)),
    );
    // A logger of the app's own may have had what none of its catches was seen to take.
    const hasSurfaced = (note: Note): boolean =>
      note.kind === 'swallowed' && !note.caughtAt && reported.has(lineOf(note));

    const part = async (isOwn: boolean): Promise<Pick<Effects, 'errors' | 'failedRequests' | 'notes' | 'writes'>> => {
      const isWanted = (at: number): boolean => at >= since === isOwn;
      const wanted = met.filter(({ causedAt = Infinity, sighting }) => isWanted(causedAt) && !isBuild(sighting));
      const seen = grouped(wanted, ({ sighting }) => sighting.key).map(([, all]) => {
        const { diagnostic, service } = all[0].sighting;
        return {
          ...diagnostic,
          service,
          during: this.duringOf(all[0].sighting),
          count: all.reduce((sum, { count }) => sum + count, 0),
        };
      });
      const requests = explained.filter(({ times }) => isWanted(times?.causedAt ?? times?.time ?? Infinity));
      // Between two actions, a write is a poll's or an autosave's, and no news.
      const isActions = isOwn && since > 0;
      const noted = notes
        .filter(({ note, causedAt }) => isWanted(causedAt) && !hasSurfaced(note))
        .map(({ note }) => note);
      return {
        ...withoutEchoes(countedRequests(requests), distinctCauses(app, seen)),
        notes: await this.toldNotes.sift(noted, isActions),
        writes: countedWrites(served.filter(({ isWrite, causedAt }) => isActions && isWrite && isWanted(causedAt))),
      };
    };
    const watched = since > 0 ? await app.use(LineWatches).tell(this.tab, since) : [];
    const own = await part(true);
    const oldCode = since > 0 ? await this.oldCodeOf(gathered, own, since) : [];
    return [
      {
        ...own,
        ...(oldCode.length > 0 && { oldCode }),
        ...(watched.length > 0 && { watched }),
        notices,
        warnings,
        dropped,
        ...(unread.length > 0 && { unread }),
      },
      { ...(await part(false)), notices: [], warnings: 0, dropped: 0 },
    ];
  }

  /** Without it, a fix that has not been loaded would look like one that failed. An error says so itself. */
  private async oldCodeOf(
    { served, notes }: Gathered,
    { errors, failedRequests }: Pick<Effects, 'errors' | 'failedRequests'>,
    since: number,
  ): Promise<string[]> {
    const stories = served.flatMap((one) => (one.causedAt >= since ? one.stories : []));
    const all = [
      ...notes.map(({ causedAt, oldCode }) => (causedAt >= since ? oldCode : undefined)),
      ...(await Promise.all(stories.map((story) => oldCodeIn(this.tab.app, story)))),
    ];
    const told = [...errors, ...failedRequests.map(({ serverError }) => serverError)].map((error) => error?.note);
    return distinct(all.flatMap((text) => (text && !told.includes(text) ? text : [])));
  }

  /** What the servers have logged that explains no request, and that no reply has told. */
  private unexplained(logged: Sighting[], explained: Explained[], pending: Pending[]): Pending[] {
    const { told } = this.tab.app.use(Timeline);
    const causes = new Set(explained.flatMap(({ errors }) => errors.map(({ key }) => key)));
    const news = logged.filter((sighting) => !told.has(sighting) && !causes.has(sighting.key));
    for (const sighting of logged) told.add(sighting);
    return grouped(news, ({ key }) => key).map(([key, [first, ...repeats]]) => {
      // A load that was cut short may have met it before this tab's own request did.
      const sighting = [first, ...repeats].find(({ request }) => this.serverSide.requestOf(request?.id)) ?? first;
      // The page's own account of the same fault shows whose it is.
      const twin = pending.find((other) => isSameCause(other.sighting.diagnostic, sighting.diagnostic));
      const request = this.serverSide.requestOf(sighting.request?.id);
      const blame = { key, evidence: twin || request ? 'seen' : 'meanwhile' } as const;
      const causedAt = request?.causedAt ?? twin?.causedAt;
      return { sighting, count: 1 + repeats.length, blame, time: (twin ?? sighting).time, causedAt };
    });
  }

  private duringOf({ request }: Sighting): string | undefined {
    if (!request) return undefined;
    if (request.id === undefined) return 'background work';
    return this.serverSide.requestOf(request.id) ? request.label : `another request, ${request.label}`;
  }
}

function lineOf({ file, line }: Partial<Place>): string {
  return `${file}:${line}`;
}
