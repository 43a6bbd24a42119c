import type { App } from '../../core/app.ts';
import { placeText } from '../../core/diagnostic.ts';
import type { Note } from '../../core/note.ts';
import { LONG_TASK_MS, type LongTask } from '../../protocol/symptoms.ts';
import type { Sampled } from '../playwright/sampler.ts';
import { OwnTime, sumOf } from '../profile/own-time.ts';

/** A note for each task in which the user's own code used more processor time than a page may be blocked for. */
export async function slowNotes(app: App, tasks: LongTask[], { nodes, samples, pausedMs }: Sampled): Promise<Note[]> {
  const ownTime = new OwnTime(app, nodes);
  const notes: Note[] = [];
  for (const { start, duration } of tasks.toSorted((a, b) => b.duration - a.duration)) {
    const during = samples.filter(({ at }) => at >= start && at <= start + duration);
    if (sumOf(during) - pausedMs <= LONG_TASK_MS) continue;
    const { lines } = await ownTime.of(during);
    const [worst] = lines;
    const ms = sumOf(lines) - pausedMs;
    if (!worst || ms <= LONG_TASK_MS) continue;
    const { file, line, excerpt, caller } = worst;
    const from = caller && `from ${caller.function} at ${placeText(caller)}`;
    const inside = [worst.function && `in ${worst.function}`, from].filter(Boolean).join(', ');
    const message = `your code blocked the page for ${Math.round(ms / 10) * 10} ms${inside && ` (${inside})`}`;
    notes.push({ kind: 'slow', message, file, line, excerpt });
  }
  return notes;
}
