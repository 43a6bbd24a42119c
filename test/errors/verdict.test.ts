import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { Attempt, Edit, History, Sighting } from '../../src/errors/timeline/facts.ts';
import { problemsOf } from '../../src/errors/timeline/verdict.ts';

// A small world is played out, and the verdicts are held against what really is so in it.

const BUGS = ['a', 'b'] as const;
const TICK = 10;

const move = fc.oneof(
  fc.record({ do: fc.constantFrom('break', 'mend', 'touch'), bug: fc.constantFrom(...BUGS) }),
  fc.record({ do: fc.constantFrom('load', 'load', 'readme', 'hide', 'unhide') }),
  ...Array.from({ length: 2 }, () =>
    fc.record({
      do: fc.constant('click'),
      button: fc.constantFrom('Save', 'Send', 'Harmless'),
      tab: fc.constantFrom('main', 'main', 'guest'),
      isMocked: fc.constantFrom(false, false, true),
    }),
  ),
);
const moves = fc.array(move, { minLength: 10, maxLength: 60, size: 'max' });

/** Save runs into both bugs, Send into the first, and only when logged in and not mocked. A syntax error hides all. */
class World {
  history = { sightings: [] as Sighting[], attempts: [] as Attempt[], edits: [] as Edit[], departures: [] };
  time = 1000;
  onDisk = new Set<string>(BUGS);
  inPage = new Set<string>(BUGS);
  private loadedAt = this.time;

  play(step) {
    const at = (this.time += TICK);
    if (step.do === 'click') return this.click(step);
    if (step.do === 'load') return void ([this.inPage, this.loadedAt] = [new Set(this.onDisk), at]);
    if (step.do === 'readme') return void this.history.edits.push({ file: 'README.md', at, isCode: false });
    const fault = step.bug ?? 'syntax';
    if (step.do === 'break' || step.do === 'hide') this.onDisk.add(fault);
    else if (step.do !== 'touch') this.onDisk.delete(fault);
    this.history.edits.push({ file: `${fault}.js`, at, isCode: true });
  }

  private click({ button, tab, isMocked }) {
    const reached = tab === 'guest' || isMocked ? [] : { Save: BUGS, Send: ['a'], Harmless: [] }[button];
    const keys = (this.inPage.has('syntax') ? ['syntax'] : reached).filter((key) => this.inPage.has(key));
    const [startedAt, time] = [this.time, this.time + 2];
    for (const key of keys) {
      const diagnostic = { source: 'browser', severity: 'error', message: key, file: `${key}.js` } as const;
      this.history.sightings.push({ key, diagnostic, count: 1, time: startedAt + 1, order: startedAt });
    }
    this.history.attempts.push({
      subject: button,
      startedAt,
      time,
      order: time,
      errors: keys.map((key) => ({ key, evidence: 'seen' })),
      circumstances: { tab: [tab], mocks: [isMocked ? 'all' : ''] },
      input: '',
      loaded: { page: this.loadedAt },
    });
  }

  stateOf(key: string, history: History = this.history) {
    return problemsOf(history, this.time + TICK).find((problem) => problem.key === key)?.state;
  }
}

function holds(check: (world: World, steps: object[]) => void) {
  fc.assert(
    fc.property(moves, (steps) => check(new World(), steps)),
    { seed: 15, numRuns: 500 },
  );
}

test('an error becomes fixed only while the code that runs is free of it', () => {
  let fixes = 0;
  holds((world, steps) => {
    for (const step of steps) {
      const before = BUGS.map((bug) => world.stateOf(bug));
      world.play(step);
      const mended = BUGS.filter((bug, index) => before[index] !== 'fixed' && world.stateOf(bug) === 'fixed');
      expect(mended.filter((bug) => world.inPage.has(bug))).toEqual([]);
      fixes += mended.length;
    }
  });
  expect(fixes).toBeGreaterThan(20);
});

test('after any history, a real fix is fixed as soon as the same clicks pass', () => {
  holds((world, steps) => {
    const mending = [{ do: 'unhide' }, ...BUGS.map((bug) => ({ do: 'mend', bug })), { do: 'load' }];
    const clicks = ['Save', 'Send'].map((button) => ({ do: 'click', button, tab: 'main' }));
    for (const step of [...steps, ...mending, ...clicks]) world.play(step);
    expect(BUGS.map((bug) => world.stateOf(bug) ?? 'fixed')).toEqual(['fixed', 'fixed']);
  });
});

test('without an edit of code nothing is fixed, and what was just seen stands', () => {
  holds((world, steps) => {
    for (const step of steps) world.play(step);
    const { history } = world;
    const unedited = { ...history, edits: history.edits.filter(({ isCode }) => !isCode) };
    expect(BUGS.map((bug) => world.stateOf(bug, unedited))).not.toContain('fixed');
    world.play({ do: 'click', button: 'Save', tab: 'main' });
    for (const { key } of history.attempts.at(-1).errors) expect(world.stateOf(key)).toBe('standing');
  });
});

test('what only ran at the same time never makes an error fixed', () => {
  holds((world, steps) => {
    for (const step of steps) world.play(step);
    const attempts = world.history.attempts.map((attempt) => ({
      ...attempt,
      errors: attempt.errors.map(({ key }) => ({ key, evidence: 'meanwhile' as const })),
    }));
    expect(BUGS.map((bug) => world.stateOf(bug, { ...world.history, attempts }))).not.toContain('fixed');
  });
});

test('the verdicts depend on the facts alone, not on the order of recording, and leave them as they are', () => {
  holds((world, steps) => {
    for (const step of steps) world.play(step);
    const { history } = world;
    const copy = structuredClone(history);
    const reversed = { ...history, attempts: history.attempts.toReversed(), edits: history.edits.toReversed() };
    expect(problemsOf(reversed, world.time)).toEqual(problemsOf(history, world.time));
    expect(history).toEqual(copy);
  });
});

test('after a fix in a file outside its stack, an error of which one subject has passed names the other', () => {
  const world = new World();
  for (const button of ['Save', 'Send']) world.play({ do: 'click', button, tab: 'main' });
  for (const step of [{ do: 'mend', bug: 'a' }, { do: 'load' }, { do: 'click', button: 'Send', tab: 'main' }])
    world.play(step);
  const edits = world.history.edits.map((edit) => ({ ...edit, file: 'schema.js' }));
  expect(problemsOf({ ...world.history, edits }, world.time + TICK).find(({ key }) => key === 'a')).toMatchObject({
    state: 'stale',
    reason: 'not retried: Save',
  });
});
