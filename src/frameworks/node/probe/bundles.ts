import { copyFileSync, existsSync, mkdirSync, statSync, unlinkSync } from 'node:fs';
import path from 'node:path';
import { loadedCopyOf } from '../../../project/abilities/probe.ts';
import { channelFolder, isHeard } from './channel.ts';

const MOST_BYTES = 300_000_000;

const sizes = new Map<string, number>();

/** Called as the server loads a bundler's file. */
export function keepBundle(file: string): void {
  const map = statSync(`${file}.map`, { throwIfNoEntry: false });
  if (!map || !isHeard()) return;
  const copy = loadedCopyOf(channelFolder(), file);
  // The script comes last: without it, the reader takes the bundler's own files.
  if (existsSync(copy)) unlinkSync(copy);
  sizes.delete(file);
  const size = map.size + statSync(file).size;
  if ([...sizes.values()].reduce((sum, one) => sum + one, size) > MOST_BYTES) return;
  sizes.set(file, size);
  mkdirSync(path.dirname(copy), { recursive: true });
  copyFileSync(`${file}.map`, `${copy}.map`);
  copyFileSync(file, copy);
}
