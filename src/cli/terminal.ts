import { oneLine } from '../core/text.ts';

/** `failed`: the work was done or tried, and the answer is no. `badUsage`: it could not begin. */
export const EXIT = { ok: 0, failed: 1, badUsage: 2, stillRunning: 3 } as const;

const CLEAR_LINE = '\r\u001B[K';

let showsProgress = false;

/** Replaces the last line of progress. Only a terminal gets it, so that logs and agents' transcripts stay short. */
export function showProgress(message: string): void {
  if (!process.stderr.isTTY) return;
  showsProgress = true;
  process.stderr.write(CLEAR_LINE + oneLine(message.replace(/\p{Cc}/gu, ' '), (process.stderr.columns || 80) - 1));
}

/** Resolves once the text has left, so that exiting next cannot cut it short. */
export function print(text: string, stream: NodeJS.WriteStream = process.stdout): Promise<void> {
  if (showsProgress) process.stderr.write(CLEAR_LINE);
  showsProgress = false;
  // A page's text must not be able to give orders to the terminal.
  const shown = stream.isTTY ? text.replace(/[^\P{Cc}\n\t]/gu, '') : text;
  return new Promise((resolve) => stream.write(`${shown}\n`, () => resolve()));
}
