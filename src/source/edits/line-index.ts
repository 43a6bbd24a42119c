import { ToolError } from '../../core/errors.ts';

/** Comparisons for one file. Only a huge file of equal lines with thousands of misplaced hunks comes near it. */
const BUDGET = 20_000_000;
const COMMON_LINE = 100;

/** Finds runs of lines in a file. */
export class LineIndex {
  private positions?: Map<string, number[]>;
  private spent = 0;

  constructor(private readonly lines: string[]) {}

  matchesAt(wanted: string[], start: number): boolean {
    if (start < 0 || start + wanted.length > this.lines.length) return false;
    const differing = wanted.findIndex((line, offset) => line !== this.lines[start + offset]);
    this.spent += differing < 0 ? wanted.length : differing + 1;
    if (this.spent > BUDGET)
      throw new ToolError('The file repeats itself too much to place these hunks. Give right line numbers.');
    return differing < 0;
  }

  /** The first `most` places where the run stands. */
  find(wanted: string[], most: number): number[] {
    const counts = wanted.map((line) => this.placesOf(line).length);
    const rarest = counts.indexOf(counts.reduce((a, b) => Math.min(a, b), Infinity));
    const starts: number[] = [];
    for (const place of this.placesOf(wanted[rarest] ?? '')) {
      if (this.matchesAt(wanted, place - rarest) && starts.push(place - rarest) === most) break;
    }
    return starts;
  }

  /** Where most of the run's lines stand, if any does. */
  nearest(wanted: string[]): number | undefined {
    const votes = new Map<number, number>();
    for (const [offset, line] of wanted.entries()) {
      const places = this.placesOf(line);
      if (line === '' || places.length > COMMON_LINE) continue;
      for (const place of places) votes.set(place - offset, (votes.get(place - offset) ?? 0) + 1 / places.length);
    }
    return [...votes].toSorted((a, b) => b[1] - a[1])[0]?.[0];
  }

  private placesOf(line: string): number[] {
    if (!this.positions) {
      this.positions = new Map();
      for (const [index, text] of this.lines.entries()) {
        const places = this.positions.get(text);
        if (places) places.push(index);
        else this.positions.set(text, [index]);
      }
    }
    return this.positions.get(line) ?? [];
  }
}
