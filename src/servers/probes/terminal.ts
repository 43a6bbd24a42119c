import path from 'node:path';
import { textOf } from '../../core/files.ts';
import { isObject, strings, tryParseJson } from '../../core/json.ts';

/** What `exec` leaves in its probe's folder, so that any server of ours can find it. */
export interface Terminal {
  /** Of `exec` itself. */
  pid: number;
  cwd: string;
  command: string[];
  startedAt: number;
}

export const TERMINAL_FILE = 'terminal.json';
export const OUTPUT_FILE = 'output.log';

export function terminalIn(folder: string): Terminal | undefined {
  const about = tryParseJson(textOf(path.join(folder, TERMINAL_FILE)) ?? '');
  if (!isObject(about)) return undefined;
  const { pid, cwd, command, startedAt } = about;
  const isWhole = typeof pid === 'number' && typeof cwd === 'string' && typeof startedAt === 'number';
  return isWhole ? { pid, cwd, command: strings(command), startedAt } : undefined;
}
