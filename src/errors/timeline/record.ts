import { BoundedMap } from '../../core/bounded-map.ts';
import type { Attempt, Departure, Edit, History, Sighting } from './facts.ts';

const KEPT = { errors: 300, sightingsOfOne: 20, kindsOfAttempt: 2000, attemptsOfOne: 3, edits: 5000, departures: 200 };

/** Holds the facts within bounds. */
export class FactRecord {
  private readonly sightings = new Map<string, Sighting[]>();
  private readonly attempts = new BoundedMap<string, Attempt[]>(KEPT.kindsOfAttempt);
  private edits: Edit[] = [];
  private departures: Departure[] = [];

  get history(): History {
    const { edits, departures } = this;
    return {
      sightings: [...this.sightings.values()].flat(),
      attempts: [...this.attempts.values()].flat(),
      edits,
      departures,
    };
  }

  /** The last sighting of each error, of the one seen longest ago first. */
  get latest(): Sighting[] {
    return [...this.sightings.values()].flatMap((all) => all.at(-1) ?? []);
  }

  get isFull(): boolean {
    return this.sightings.size > KEPT.errors;
  }

  addSighting(sighting: Sighting): void {
    const all = [...(this.sightings.get(sighting.key) ?? []), sighting];
    const [first, second] = all;
    // The oldest two become one, which keeps the count and when it was first seen.
    if (first && second && all.length > KEPT.sightingsOfOne)
      all.splice(0, 2, { ...first, count: first.count + second.count });
    this.sightings.delete(sighting.key);
    this.sightings.set(sighting.key, all);
  }

  /** Of attempts that differ only in their time, the first and the latest are kept. */
  addAttempt(attempt: Attempt): void {
    const { subject, owner, errors, circumstances, input } = attempt;
    const kind = JSON.stringify([subject, owner?.id, errors.map(({ key }) => key), circumstances, input]);
    const all = [...(this.attempts.get(kind) ?? []), attempt];
    this.attempts.set(kind, all.length > KEPT.attemptsOfOne ? all.toSpliced(1, 1) : all);
  }

  addEdits(edits: Edit[]): void {
    this.edits = [...this.edits, ...edits].slice(-KEPT.edits);
  }

  addDeparture(departure: Departure): void {
    this.departures = [...this.departures, departure].slice(-KEPT.departures);
  }

  remove(key: string): void {
    this.sightings.delete(key);
  }
}
