import path from 'node:path';
import type { App } from '../../core/app.ts';
import { decodeText, isUtf16 } from '../../core/decode.ts';
import { ToolError } from '../../core/errors.ts';
import { entriesOf } from '../../core/files.ts';
import { clip, counted, didYouMean } from '../../core/text.ts';
import type { WorkspacePath } from '../../core/workspace.ts';
import { splitLines } from './byte-text.ts';
import { isBinary, isUtf8Text, sizeText, stateOf } from './content.ts';
import { maskFileText } from './masking.ts';

const HEADING_ROOM = 230;
const LONGEST_LINE = 100_000;

export interface ReadRequest {
  path: string;
  startLine?: number;
  endLine?: number;
  allowSensitive?: boolean;
}

export interface Excerpt {
  path: string;
  content: string;
  startLine: number;
  endLine: number;
  totalLines: number;
  /** Less than was asked for, to fit one reply. */
  truncated: boolean;
  /** Present unless it is UTF-8. */
  encoding?: 'UTF-16' | 'unknown';
}

export function notFound(file: WorkspacePath): ToolError {
  const neighbours = entriesOf(path.dirname(file.absolute)).map(({ name }) => name);
  const hint = didYouMean(path.basename(file.absolute), neighbours) || ' list_dir shows what does.';
  return new ToolError(`${file.relative} does not exist.${hint}`);
}

function encodingOf(file: WorkspacePath, bytes: Buffer): Excerpt['encoding'] {
  if (isUtf16(bytes)) return 'UTF-16';
  if (!isBinary(bytes)) return isUtf8Text(bytes) ? undefined : 'unknown';
  throw new ToolError(`${file.relative} is a binary file (${sizeText(bytes.length)}), with no text to show.`);
}

/** As many whole lines of the range as fit one reply. */
export function readExcerpt(app: App, request: ReadRequest): Excerpt {
  const { startLine = 1, endLine = Infinity } = request;
  if (endLine < startLine) throw new ToolError(`endLine ${endLine} is before startLine ${startLine}. Swap them.`);
  const file = app.workspace.readable(request.path, request.allowSensitive);
  const state = stateOf(file);
  if (!state) throw notFound(file);
  const encoding = encodingOf(file, state.bytes);
  const all = splitLines(maskFileText(app.workspace, file, decodeText(state.bytes)));
  if (startLine > Math.max(1, all.length)) {
    throw new ToolError(
      `${file.relative} has ${counted(all.length, 'line')}, so startLine ${startLine} is past its end.`,
    );
  }
  const asked = all.slice(startLine - 1, endLine);
  let room = app.settings.maxOutputChars - HEADING_ROOM - file.relative.length;
  const overflow = asked.findIndex((line) => (room -= line.length) < 0);
  const shown = overflow < 0 ? asked : asked.slice(0, Math.max(1, overflow));
  const text = shown.join('');
  const most = Math.max(LONGEST_LINE, app.settings.maxOutputChars);
  return {
    path: file.relative,
    content: clip(text, most),
    startLine,
    endLine: startLine + shown.length - 1,
    totalLines: all.length,
    truncated: shown.length < asked.length || text.length > most,
    encoding,
  };
}
