import { PAGE_SCRIPT_URL } from '../../protocol/runtime.ts';

/** As the DevTools protocol gives it, counting from zero. */
export interface CallFrame {
  functionName?: string;
  url: string;
  lineNumber: number;
  columnNumber?: number;
}

const MAX_FRAMES = 50;

/** Writes frames as `Error.stack` would, without those of our own script. */
export function stackOf(frames: CallFrame[] | undefined): string | undefined {
  const lines = (frames ?? [])
    .filter(({ url }) => url !== '' && url !== PAGE_SCRIPT_URL && !url.startsWith('data:'))
    .slice(0, MAX_FRAMES)
    .map(({ functionName, url, lineNumber, columnNumber = 0 }) => {
      const place = `${url}:${lineNumber + 1}:${columnNumber + 1}`;
      return functionName ? `    at ${functionName} (${place})` : `    at ${place}`;
    });
  return lines.join('\n') || undefined;
}
