import { setTimeout as sleep } from 'node:timers/promises';
import type { App } from '../core/app.ts';
import { BUNDLED, TEST_FILE } from '../core/file-kinds.ts';
import { readErrors } from '../errors/logs/read-errors.ts';
import type { BuildCheck, BuildState } from '../project/abilities/build-check.ts';
import type { LiveServer } from '../project/abilities/dev-server.ts';
import type { LogFormat, LoggedError } from '../project/abilities/log-format.ts';
import { Revisions, type Edits } from '../source/revisions/revisions.ts';

/** The latest time that a compiler went over the whole app. */
export interface Round {
  /** As near as is known. */
  beganAt: number;
  /** Absent while it is under way. */
  errors?: LoggedError[];
}

/** Undefined when the server does not tell. */
export type LatestRound = () => Round | undefined | Promise<Round | undefined>;

/** How long after an edit a compiler may take to begin, and to end. It never begins for a file that the app does not use. */
const LIMIT_MS = { begin: 2500, end: 25_000 };
const POLL_MS = 40;
const ERRORS_READ = 20;

/** For a server that compiles the whole app after each edit: its latest round is the state of the build. */
export class RoundsBuildCheck implements BuildCheck {
  private readonly edits: () => Promise<Edits>;
  private editedAt = 0;

  constructor(
    private readonly server: LiveServer,
    app: App,
    private readonly latest: LatestRound,
  ) {
    const { kinds } = app.workspace;
    const isCompiled = (file: string, isCode: boolean): boolean =>
      isCode && kinds.is(file, ...BUNDLED, 'template') && !TEST_FILE.test(file);
    this.edits = app.use(Revisions).follow(server.pkg.dir, isCompiled);
  }

  async check(): Promise<BuildState | undefined> {
    const { at } = await this.edits();
    this.editedAt = Math.max(this.editedAt, at);
    for (const deadline = Date.now() + LIMIT_MS.end; Date.now() < deadline; await sleep(POLL_MS)) {
      const round = await this.latest();
      if (!round || this.server.job.ending) return undefined;
      const isDue = round.beganAt < this.editedAt && Date.now() < this.editedAt + LIMIT_MS.begin;
      if (isDue || !round.errors) continue;
      const errors = round.errors.slice(0, ERRORS_READ).map((error) => this.server.diagnose(error));
      return { errors: await Promise.all(errors), editedAt: at };
    }
    return undefined;
  }
}

export interface RoundMarks {
  begins: RegExp;
  ends: RegExp;
  /** Matches the end of a round that had errors. */
  failed: RegExp;
  formats: LogFormat[];
  /** Leaves out the errors that only follow from others. */
  sift?: (errors: LoggedError[]) => LoggedError[];
}

/** The errors may follow the line that ends their round, on the other stream. */
const TRAILING_MS = 1000;

/** Reads the rounds from a server's output. The user's own server has none that we can see. */
export function loggedRounds({ job }: LiveServer, { begins, ends, failed, formats, sift }: RoundMarks): LatestRound {
  let [beganAt, endedAt, last] = [0, 0, ''];
  let lines: string[] = [];
  const take = (line: string, time: number): void => {
    if (begins.test(line) || (endedAt > 0 && ends.test(line))) [beganAt, endedAt, lines] = [time, 0, []];
    if (lines.length < 5000 && (!endedAt || time - endedAt < TRAILING_MS)) lines.push(line);
    if (ends.test(line)) [endedAt, last] = [time, line.trim()];
  };
  for (const line of job.output.lines()) take(line, job.startedAt);
  job.output.onChunk(({ text, time }) =>
    text
      .slice(0, -1)
      .split('\n')
      .forEach((line) => take(line, time)),
  );

  return () => {
    if (!last) return undefined;
    if (!endedAt) return { beganAt };
    if (!failed.test(last)) return { beganAt, errors: [] };
    const errors = readErrors(lines, [{ errors: { logFormats: formats } }]).filter(({ source }) => source === 'build');
    if (errors.length > 0) return { beganAt, errors: sift?.(errors) ?? errors };
    const unread: LoggedError = { source: 'build', message: `${last} See get_process_logs.`, frames: [] };
    return { beganAt, errors: Date.now() - endedAt < TRAILING_MS ? undefined : [unread] };
  };
}
