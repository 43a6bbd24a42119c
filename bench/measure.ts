import { execFileSync } from 'node:child_process';
import { cpus } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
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

const IDLE = { overMs: 30, mostBusyMs: 10, tries: 30 };

/** A server may work on after its answer, as Next does to validate a page. That would fall on whatever is timed next. */
export async function untilIdle(): Promise<void> {
  const busy = (): number => cpus().reduce((sum, { times }) => sum + times.user + times.sys, 0);
  for (let tries = 0; tries < IDLE.tries; tries++) {
    const before = busy();
    await sleep(IDLE.overMs);
    if (busy() - before <= IDLE.mostBusyMs) return;
  }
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
