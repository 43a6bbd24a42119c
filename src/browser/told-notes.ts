import type { App } from '../core/app.ts';
import { BoundedMap } from '../core/bounded-map.ts';
import { placeText } from '../core/diagnostic.ts';
import { distinct } from '../core/grouped.ts';
import type { Note } from '../core/note.ts';
import { withoutVarying } from '../errors/timeline/facts.ts';
import { Revisions } from '../source/revisions/revisions.ts';

const NOTES_KEPT = 500;

/** The same for notes that tell of one fault. By the line's text, so that it holds when lines are added above. */
function keyOf({ kind, file, excerpt, line, message, expected, caughtAt }: Note): string {
  const gist = expected ? '' : kind === 'refused' ? withoutVarying(message) : message.replace(/\d+/g, '#');
  return JSON.stringify([kind, file, excerpt ?? line, gist, caughtAt?.file, caughtAt?.excerpt]);
}

/** Remembers which notes a tab's replies have told, so that a repeat costs next to nothing. */
export class ToldNotes {
  /** When the code had last changed, as each was told. */
  private readonly told = new BoundedMap<string, number>(NOTES_KEPT);

  constructor(private readonly app: App) {}

  /**
   * A repeat of the action's own is marked, since silence would read as a fix. One that a poll has brought, or that the
   * code seems to mean, is left out.
   */
  async sift(notes: Note[], isOwn: boolean): Promise<Note[]> {
    if (notes.length === 0) return [];
    const revisions = this.app.use(Revisions);
    await revisions.current();
    const editedAt = revisions.lastEditAt.code;
    const once = distinct(notes.toReversed(), (note) => keyOf(note) + placeText(note)).toReversed();
    return once.flatMap((note) => {
      const toldAt = this.told.get(keyOf(note));
      this.told.set(keyOf(note), editedAt);
      if (toldAt !== undefined && note.expected) return [];
      if (toldAt !== editedAt) return [note];
      return isOwn ? [{ ...note, isRepeat: true }] : [];
    });
  }
}
