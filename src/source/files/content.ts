import { isUtf8 } from 'node:buffer';
import { readFileSync, statSync, type Stats } from 'node:fs';
import { codeOf, ToolError } from '../../core/errors.ts';
import type { WorkspacePath } from '../../core/workspace.ts';

const MAX_FILE_BYTES = 10 * 1024 * 1024;
/** As far as git looks for a NUL. */
const SNIFFED_BYTES = 8000;

export interface FileState {
  bytes: Buffer;
  /** Permission bits. Absent for a new file that gets the system's default. */
  mode?: number;
}

export function sizeText(bytes: number): string {
  if (bytes < 1024) return `${bytes} B`;
  return bytes < 1024 * 1024 ? `${Math.round(bytes / 1024)} KB` : `${(bytes / 1024 / 1024).toFixed(1)} MB`;
}

export function isBinary(bytes: Buffer): boolean {
  return bytes.subarray(0, SNIFFED_BYTES).includes(0);
}

export function isUtf8Text(bytes: Buffer): boolean {
  return !isBinary(bytes) && isUtf8(bytes);
}

function unreadable(file: WorkspacePath, error: unknown): ToolError {
  return new ToolError(`${file.relative} cannot be read (${codeOf(error)}). Check its name and permissions.`);
}

/** Undefined if nothing is there. Refuses folders, and pipes and devices, whose reading would never end. */
function statOfFile(file: WorkspacePath): Stats | undefined {
  let stats: Stats;
  try {
    stats = statSync(file.absolute);
  } catch (error) {
    if (['ENOENT', 'ENOTDIR'].includes(codeOf(error) ?? '')) return undefined;
    throw unreadable(file, error);
  }
  if (stats.isDirectory()) throw new ToolError(`${file.relative} is a folder. Name a file; list_dir shows them.`);
  if (!stats.isFile()) throw new ToolError(`${file.relative} is not a regular file. Name another.`);
  return stats;
}

/** A file as it is on disk, or undefined if there is none. */
export function stateOf(file: WorkspacePath): FileState | undefined {
  const stats = statOfFile(file);
  if (!stats) return undefined;
  if (stats.size > MAX_FILE_BYTES) {
    const sizes = `${sizeText(stats.size)}; the limit is ${sizeText(MAX_FILE_BYTES)}`;
    throw new ToolError(`${file.relative} is too large to open (${sizes}). search_code can look inside it.`);
  }
  try {
    return { bytes: readFileSync(file.absolute), mode: stats.mode & 0o777 };
  } catch (error) {
    throw unreadable(file, error);
  }
}
