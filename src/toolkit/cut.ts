import { randomBytes } from 'node:crypto';
import { BoundedMap } from '../core/bounded-map.ts';
import { ToolError } from '../core/errors.ts';
import { counted, head } from '../core/text.ts';

const RESTS_KEPT = 20;
const LONGEST_REST = 1_000_000;
const NOTE_ROOM = 100;

/** Caps replies, and keeps what was cut so that `read_more` can hand it out. */
export class Cutter {
  private readonly rests = new BoundedMap<string, string>(RESTS_KEPT);

  /** Well-formed text of at most `cap` characters, cut at the end of a line where one is near. */
  fit(whole: string, cap: number): string {
    const text = whole.toWellFormed();
    if (text.length <= cap) return text;
    const room = head(text, cap - NOTE_ROOM);
    const lineEnd = room.lastIndexOf('\n') + 1;
    const shown = lineEnd > room.length / 2 ? room.slice(0, lineEnd) : room;
    const rest = text.slice(shown.length);
    const note = this.keep(rest, counted(rest.length, 'more character'));
    return shown.endsWith('\n') ? shown + note : `${shown}\n${note}`;
  }

  /** Gives the note that says what was cut, and how to read it. */
  keep(rest: string, what: string): string {
    // Random, since clients without a session share one cutter.
    const id = `m${randomBytes(3).toString('hex')}`;
    this.rests.set(id, rest.length > LONGEST_REST ? `${head(rest, LONGEST_REST)}\n[the rest was not kept]` : rest);
    return `[cut: ${what}; call_read_tool read_more {id: "${id}"}]`;
  }

  rest(id: string): string {
    const rest = this.rests.get(id);
    if (rest === undefined) throw new ToolError(`Nothing is kept under that id. Make the first call again.`);
    return rest;
  }
}
