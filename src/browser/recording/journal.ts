import { clip } from '../../core/text.ts';
import type { Replay } from './replay.ts';
import { isSameError } from './run-errors.ts';
import { entriesOf, hasFailed, type Entry, type Run, type RunError, type RunStep } from './run.ts';

const MOST = { entries: 2000, errors: 100, notes: 10 };
const MEBIBYTE = 1024 * 1024;
/** Pictures taken in passing stop first, to leave room for those of failures and those that were asked for. */
const PICTURE_BYTES = { passing: 8 * MEBIBYTE, wanted: 24 * MEBIBYTE };

export type NewEntry = Pick<Entry, 'kind' | 'text' | 'condition' | 'reason'> & {
  status?: Entry['status'];
  startedAt?: number;
  replay?: Replay;
};

/** What a run has done and seen so far, within bounds. Nothing here is masked yet. */
export class Journal {
  readonly startedAt = Date.now();
  readonly steps: RunStep[] = [];
  readonly replays = new Map<Entry, Replay>();
  /** By their paths in the report's folder. */
  readonly pictures = new Map<string, Buffer>();
  private readonly errors: RunError[] = [];
  private readonly omitted = new Set<string>();
  private latest?: Entry;
  private lastPicture?: Buffer;
  private size = 0;
  private failed = false;

  constructor(readonly about: Pick<Run, 'sessionId' | 'target' | 'failOnErrors'>) {}

  beginStep(label: string): void {
    if (this.hasRoom()) this.steps.push({ label, actions: [] });
  }

  add({ replay, startedAt = Date.now(), status = 'passed', ...told }: NewEntry, url: string): Entry {
    const timing = { atMs: startedAt - this.startedAt, durationMs: Date.now() - startedAt };
    const entry: Entry = { ...told, status, url: clip(url, 500), ...timing, notes: [], errors: [] };
    const isFirstFailure = hasFailed(entry) && !this.failed;
    this.failed ||= isFirstFailure;
    this.latest = entry;
    if (!this.hasRoom() && !isFirstFailure) return entry;
    if (this.steps.length === 0) this.steps.push({ label: this.about.target, actions: [] });
    this.steps.at(-1)?.actions.push(entry);
    if (replay) this.replays.set(entry, replay);
    return entry;
  }

  addNotes(notes: string[]): void {
    if (this.latest) this.latest.notes = [...this.latest.notes, ...notes].slice(0, MOST.notes);
  }

  addError(error: RunError): void {
    const known = this.errors.find((other) => isSameError(other, error));
    // A broken build is reported anew with every action.
    if (known && error.kind === 'build') return;
    if (known) known.count += error.count;
    else if (this.errors.length < MOST.errors) this.errors.push({ ...error });
    else return void this.omitted.add(`errors beyond the first ${MOST.errors}`);
    if (!this.latest?.errors.some((other) => isSameError(other, error))) this.latest?.errors.push(error);
  }

  wantsPicture(why: keyof typeof PICTURE_BYTES): boolean {
    const used = [...this.pictures.values()].reduce((sum, { length }) => sum + length, 0);
    if (used < PICTURE_BYTES[why]) return true;
    this.omitted.add('later screenshots');
    return false;
  }

  /** A picture taken in passing is kept only if the page looks different. */
  addPicture(entry: Entry, png: Buffer, why: keyof typeof PICTURE_BYTES): void {
    if ((why === 'passing' && this.lastPicture?.equals(png)) || !this.wantsPicture(why)) return;
    entry.screenshot = `screenshots/${this.pictures.size + 1}.png`;
    this.pictures.set(entry.screenshot, (this.lastPicture = png));
  }

  toRun(abandoned: string | undefined): Run {
    const { steps, errors, about } = this;
    const failed =
      abandoned !== undefined || entriesOf(this).some(hasFailed) || (about.failOnErrors && errors.length > 0);
    return {
      ...about,
      status: failed ? 'failed' : 'passed',
      abandoned,
      startedAt: new Date(this.startedAt).toISOString(),
      durationMs: Date.now() - this.startedAt,
      steps,
      errors,
      omitted: [...this.omitted],
    };
  }

  private hasRoom(): boolean {
    if (++this.size <= MOST.entries) return true;
    this.omitted.add(`steps and actions beyond the first ${MOST.entries}`);
    return false;
  }
}
