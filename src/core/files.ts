import { readdirSync, readFileSync, statSync, type Dirent, type Stats } from 'node:fs';
import { decodeText } from './decode.ts';

// Quiet reads, for looking around a project: a file that is missing or cannot be read is simply not there.

const MAX_TEXT_BYTES = 5 * 1024 * 1024;

export function statOf(absolute: string): Stats | undefined {
  try {
    return statSync(absolute, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

export function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

/** A regular file's text, without its BOM. */
export function textOf(absolute: string, maxBytes = MAX_TEXT_BYTES): string | undefined {
  const stats = statOf(absolute);
  if (!stats?.isFile() || stats.size > maxBytes) return undefined;
  try {
    return decodeText(readFileSync(absolute));
  } catch {
    return undefined;
  }
}
