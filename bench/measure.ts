import { execFileSync } from 'node:child_process';
import { encode } from 'gpt-tokenizer/encoding/o200k_base';
import type { Figure } from './row.ts';

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? NaN) + (sorted[Math.ceil(middle)] ?? NaN)) / 2;
}

export async function timed(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** The median for each subject. They take turns, so that a busy moment of the machine falls on all alike. */
export async function inTurn<Subject extends { name: string }>(
  subjects: Subject[],
  { rounds, warmUps = 1 }: { rounds: number; warmUps?: number },
  measure: (subject: Subject, round: number) => Promise<number>,
): Promise<Figure[]> {
  const series = subjects.map((subject) => ({ subject, values: [] as number[] }));
  for (let round = 0; round < warmUps + rounds; round++) {
    for (const { subject, values } of series) values.push(await measure(subject, round));
  }
  return series.map(({ subject, values }) => [subject.name, median(values.slice(warmUps))]);
}

export function tokensIn(text: string): number {
  return encode(text).length;
}

/** Resident memory in MiB, of that process alone. */
export function memoryOf(pid: number): number {
  return Number(execFileSync('ps', ['-o', 'rss=', '-p', String(pid)], { encoding: 'utf8' })) / 1024;
}

/** A fast wrong answer must not win. */
export function assertHolds(text: string, wanted: string): void {
  if (!text.includes(wanted)) throw new Error(`A reply lacks ${JSON.stringify(wanted)}:\n${text.slice(0, 1000)}`);
}
