import type { LoggedError } from '../../project/abilities/log-format.ts';
import type { Framework } from '../../project/framework.ts';
import { readErrors } from './read-errors.ts';

interface Line {
  text: string;
  time: number;
  /** What was last read from here on. */
  found?: Found;
}

export interface Found {
  error: LoggedError;
  time: number;
  count: number;
  /** The same error, as it was read before the rest of it had come. */
  begun?: Found;
}

/** Every format has one of these: a word or a mark for an error, or a place in a file. */
const SIGN =
  /error|failed|exception|fatal|warning|critical|alert|emerg|uncaught|level|severity|[⨯✖]|\.[a-z]+(?:[:("]| on)/i;
/** Of a long text with no such sign, only the ends can be part of an error. */
const END_LINES = 100;
const LINES_REREAD = 1500;
/** Lines this close together were parted by a cap or by a call, not by their writer. */
const SAME_WRITE_MS = 25;
const LONGEST_PAUSE_MS = 10_000;
const INSIDE_REPORT = /^(?:\s|$|#\d|\[stacktrace\]|Stack trace:|in .+ on line )/;

/** One stream of a log, read a burst at a time. A report may begin in one burst and end in another. */
export class LogStream {
  private earlier: Line[] = [];
  private burst: Line[] = [];

  get unread(): number {
    return this.burst.length;
  }

  /** Takes whole lines. */
  add(text: string, time: number): void {
    const lines = text.slice(0, -1).split('\n');
    if (lines.length > 2 * END_LINES && !SIGN.test(text)) lines.splice(END_LINES, lines.length - 2 * END_LINES);
    for (const line of lines) this.burst.push({ text: line, time });
  }

  /** The errors that have begun, or grown, since the last call. */
  read(frameworks: readonly Pick<Framework, 'errors'>[]): Found[] {
    const burst = this.burst.splice(0);
    if (burst.length === 0) return [];
    const earlier = goesOn(this.earlier.at(-1), burst[0]) ? this.earlier : [];
    const all = [...earlier, ...burst];
    this.earlier = all.slice(-LINES_REREAD);
    const between = (start: number, end?: number): ReturnType<typeof readErrors> =>
      readErrors(
        all.slice(start, end).map(({ text }) => text),
        frameworks,
      ).map((error) => ({ ...error, index: error.index + start, next: error.next + start }));

    const border = earlier.length;
    // One that gains no frame was whole already, and what it would take in may be another error.
    const joined = between(0, border && border + LINES_REREAD).find(
      ({ index, next, frames }) =>
        index < border && next > border && frames.length > (all[index]?.found?.error.frames.length ?? -1),
    );
    return [...(joined ? [joined] : []), ...between(joined?.next ?? border)].flatMap((error) => {
      const line = all[error.index];
      if (!line) return [];
      const begun = line.found?.error.message === error.message ? line.found : undefined;
      return (line.found = { error, time: line.time, count: 1, begun });
    });
  }
}

function goesOn(last: Line | undefined, next: Line | undefined): boolean {
  if (!last || !next) return false;
  const pause = next.time - last.time;
  return (
    pause < SAME_WRITE_MS || (pause < LONGEST_PAUSE_MS && [last, next].some(({ text }) => INSIDE_REPORT.test(text)))
  );
}

/**
 * At most `most` of them, in their order, and how many others there were. Each place in the code gets a turn before any
 * has a second, and an exception goes before a bare message, so that a flood of one kind cannot bury another.
 */
export function mostTelling(all: Found[], most: number): { kept: Found[]; dropped: number } {
  if (all.length <= most) return { kept: all, dropped: 0 };
  const distinct = new Map<string, Found>();
  for (const found of all) {
    const key = JSON.stringify([found.error.message, found.error.frames]);
    found.count += distinct.get(key)?.count ?? 0;
    distinct.set(key, found);
  }
  const turns = new Map<string, number>();
  const ranked = [...distinct.values()].map((found) => {
    const { message, frames } = found.error;
    const kind = JSON.stringify(frames.length > 0 ? frames : message.replace(/\S*\d\S*/g, ''));
    const turn = turns.get(kind) ?? 0;
    turns.set(kind, turn + 1);
    return { found, rank: turn === 0 && frames.length > 0 ? -1 : turn };
  });
  const best = ranked.toSorted((a, b) => a.rank - b.rank).map(({ found }) => found);
  return {
    kept: best.slice(0, most).toSorted((a, b) => a.time - b.time),
    dropped: best.slice(most).reduce((sum, { count }) => sum + count, 0),
  };
}
