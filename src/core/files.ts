import {
  closeSync,
  lstatSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  statSync,
  type Dirent,
  type Stats,
} from 'node:fs';
import { decodeText } from './decode.ts';
import { quietly } from './errors.ts';

// Quiet reads, for looking around a project: a file that is missing or cannot be read is simply not there.

const MAX_TEXT_BYTES = 5 * 1024 * 1024;

export function statOf(absolute: string): Stats | undefined {
  return quietly(() => statSync(absolute, { throwIfNoEntry: false }));
}

/** Of a link itself, not of where it leads. */
export function linkStatOf(absolute: string): Stats | undefined {
  return quietly(() => lstatSync(absolute, { throwIfNoEntry: false }));
}

export function entriesOf(folder: string): Dirent[] {
  return quietly(() => readdirSync(folder, { withFileTypes: true })) ?? [];
}

/** A regular file's text, without its BOM. */
export function textOf(absolute: string, maxBytes = MAX_TEXT_BYTES): string | undefined {
  const stats = statOf(absolute);
  if (!stats?.isFile() || stats.size > maxBytes) return undefined;
  return quietly(() => decodeText(readFileSync(absolute)));
}

export function readRange(file: string, start: number, end: number): Buffer {
  const buffer = Buffer.alloc(Math.max(0, end - start));
  const handle = openSync(file, 'r');
  try {
    return buffer.subarray(0, readSync(handle, buffer, 0, buffer.length, start));
  } finally {
    closeSync(handle);
  }
}
