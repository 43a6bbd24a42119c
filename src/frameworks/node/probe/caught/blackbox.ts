import { BoundedMap } from '../../../../core/bounded-map.ts';
import { askAll, withoutSpent, type Exchange, type Pause } from '../../../../errors/catching/exchange.ts';
import type { Spot } from '../../../../protocol/caught/sites.ts';

const OWN_FILES = 'node-(probe|debugger|tracer)\\.cjs$';
/** They throw all the time, and hardly ever into a catch of the user's. */
const TOOLING = ['^$', '^node:internal/modules/', 'node_modules[/\\\\_](next|vite|tsx|webpack|react-dom)[/\\\\_]'];
/** After so many of the libraries' throws it closes: as the request ends, or at once. */
const CLOSES_AFTER = { atEnd: 10, atOnce: 60 };
const MOST = { entries: 2000, bundles: 200 };

/**
 * The code in which the engine does not stop at a throw. Before Node 24 that hides what a library throws at the user's
 * code too, which a catch that is empty or names no error cannot make up for. So it opens when the `try` of such a catch
 * is entered, and stays open for as long as that costs next to nothing.
 */
export class Blackbox {
  /** By their breakpoints. Each pauses once, and is then `entered`. */
  private readonly entries = new BoundedMap<string, Spot>(MOST.entries);
  private readonly entered: Spot[] = [];
  /** Where the packages are inside the user's bundles. */
  private readonly ranges = new BoundedMap<string, object>(MOST.bundles);
  private throws = 0;
  private isOpen = false;

  constructor(private readonly libraries: string[]) {}

  *apply(): Exchange {
    const ranges = [...this.ranges].map(([scriptId, given]) => (this.isOpen ? { scriptId, positions: [] } : given));
    yield* askAll('Debugger.setBlackboxedRanges', ranges);
    const patterns = [...(this.isOpen ? TOOLING : this.libraries), OWN_FILES];
    yield [['Debugger.setBlackboxPatterns', { patterns, skipAnonymous: true }]];
  }

  /** Takes the parameters of a `Debugger.setBlackboxedRanges`. False if it has to wait. */
  admits(ranges: { scriptId: string }): boolean {
    this.ranges.set(ranges.scriptId, ranges);
    return !this.isOpen;
  }

  *openAt(spots: Spot[]): Exchange {
    const asked = spots.map((location) => ({ location }));
    const replies = yield* askAll<{ breakpointId: string }>('Debugger.setBreakpoint', asked);
    for (const [index, spot] of spots.entries()) {
      const id = replies[index]?.breakpointId;
      if (id) this.entries.set(id, spot);
    }
  }

  /** Gives the pause without the breakpoints that were for this. */
  *serve(pause: Pause): Exchange<Pause> {
    const { hitBreakpoints = [] } = pause;
    const hit = hitBreakpoints.filter((id) => this.entries.has(id));
    if (hit.length === 0) return pause;
    this.entered.push(...hit.flatMap((id) => this.entries.get(id) ?? []));
    for (const id of hit) this.entries.delete(id);
    const rest = yield* withoutSpent(pause, hit);
    if (!this.isOpen) {
      [this.isOpen, this.throws] = [true, 0];
      yield* this.apply();
    }
    return rest;
  }

  /** Counts a library's throw, and says when to close because of it. */
  noteThrow(): keyof typeof CLOSES_AFTER | undefined {
    if (!this.isOpen) return undefined;
    this.throws++;
    return this.throws >= CLOSES_AFTER.atOnce ? 'atOnce' : this.throws === CLOSES_AFTER.atEnd ? 'atEnd' : undefined;
  }

  *close(): Exchange {
    if (!this.isOpen) return;
    this.isOpen = false;
    yield* this.apply();
    yield* this.openAt(this.entered.splice(0));
  }
}
