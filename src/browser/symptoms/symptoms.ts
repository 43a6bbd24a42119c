import { BoundedMap } from '../../core/bounded-map.ts';
import { placeText } from '../../core/diagnostic.ts';
import type { Note } from '../../core/note.ts';
import { Timeline } from '../../errors/timeline/timeline.ts';
import type { Glance } from '../../protocol/commands.ts';
import { ODD_VALUE, type LongTask, type OddValue, type Symptoms } from '../../protocol/symptoms.ts';
import type { PageDriver } from '../driver.ts';
import { isOwnBrowser } from '../inspection/own-browser.ts';
import type { Step } from '../steps.ts';
import type { Tab } from '../tab.ts';

const KEPT = { typed: 50, verdicts: 200, slow: 5 };

/** Looks after each action for what is wrong with a tab's page though nothing threw. */
export class TabSymptoms {
  /** What the agent has entered that holds an odd word. */
  private readonly typed = new BoundedMap<string, true>(KEPT.typed);
  /** Judging a value may read the whole project, so each is judged once until the next edit. */
  private readonly verdicts = new BoundedMap<string, Note | undefined>(KEPT.verdicts);
  private editedAt = 0;
  private slow = { codeAt: 0, notes: new BoundedMap<string, Note>(KEPT.slow) };

  constructor(private readonly tab: Tab) {}

  /** After an edit, a value that still shows is told again: silence would read as a fix. */
  async take(driver: PageDriver, glance?: Glance): Promise<Symptoms> {
    const { lastEditAt } = this.tab.app.use(Timeline);
    const isEdited = lastEditAt !== this.editedAt;
    this.editedAt = lastEditAt;
    if (isEdited) this.verdicts.clear();
    return glance ? { values: [], longTasks: [] } : driver.call('takeSymptoms', isEdited);
  }

  async notesOf(driver: PageDriver, { values, longTasks, form }: Symptoms, steps: Step[]): Promise<Note[]> {
    const slow = await this.slowNotes(driver, longTasks);
    const refused = form ? [await (await import('./form-notes.ts')).formNote(this.tab.app, driver, form)] : [];
    return [...refused, ...(await this.valueNotes(driver, this.withoutGiven(values, steps))), ...slow];
  }

  /** The `slow` notes of the code that the page runs, with those of what it has done since the last action. */
  async slowTasks(driver: PageDriver): Promise<Note[]> {
    await this.slowNotes(driver, await driver.call('takeLongTasks'));
    return this.slow.codeAt === this.tab.attempts.loaded.code ? [...this.slow.notes.values()] : [];
  }

  /** A user's tab has no profiler, and its clock cannot tell slow code from a loaded machine. */
  private async slowNotes(driver: PageDriver, tasks: LongTask[]): Promise<Note[]> {
    if (!isOwnBrowser(driver)) return [];
    const { sampler } = driver;
    if (tasks.length === 0) sampler.skip();
    const sampled = tasks.length > 0 && (await sampler.take());
    if (!sampled) return [];
    const notes = await (await import('./slow-notes.ts')).slowNotes(this.tab.app, tasks, sampled);
    const codeAt = this.tab.attempts.loaded.code;
    if (this.slow.codeAt !== codeAt) this.slow = { codeAt, notes: new BoundedMap(KEPT.slow) };
    for (const note of notes) this.slow.notes.set(placeText(note), note);
    if (notes.length > 0) sampler.quickLoads.clear();
    return notes;
  }

  /** What was typed may come back at any time. What code or an address has brought in shows at once. */
  private withoutGiven(values: OddValue[], steps: Step[]): OddValue[] {
    const given: string[] = [];
    for (const { action, value = '' } of steps.filter((step) => ODD_VALUE.test(step.value ?? ''))) {
      if (action === 'fill' || action === 'type') this.typed.set(value.replace(/\s+/g, ' ').trim(), true);
      else if (action === 'eval' || action === 'navigate') given.push(value);
    }
    return values.filter(({ before, word, after }) => {
      const shown = (before + word + after).replace(/^…|…$/g, '');
      const isTyped = [...this.typed.keys()].some((text) => shown.includes(text) || text.includes(shown));
      return !isTyped && !given.some((text) => text.includes(word));
    });
  }

  private async valueNotes(driver: PageDriver, values: OddValue[]): Promise<Note[]> {
    if (values.length === 0) return [];
    const { app, log } = this.tab;
    const [{ ValueNotes }, { inspectModule }] = await Promise.all([
      import('./value-notes.ts'),
      import('../inspection/inspect-element.ts'),
    ]);
    const replies = log.requests().flatMap(({ responseBody }) => responseBody ?? []);
    const judge = new ValueNotes(app, replies);
    // The rows of a list show one fault.
    const notes = new Map<string, Note>();
    for (const { ref, ...value } of values) {
      const provenance = await inspectModule.call({ driver, ref }, 'provenance', ref);
      const key = JSON.stringify([value, provenance]);
      const note = this.verdicts.has(key) ? this.verdicts.get(key) : await judge.of({ ref, ...value }, provenance);
      this.verdicts.set(key, note);
      const fault = note?.line ? `${placeText(note)} ${value.word} ${value.holder}` : key;
      if (note && !notes.has(fault)) notes.set(fault, note);
    }
    return [...notes.values()];
  }
}
