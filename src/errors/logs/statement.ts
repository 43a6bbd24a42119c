import { skipWhile } from '../../project/abilities/log-format.ts';

const LONGEST = 20;
/** What follows a message in a report: a stack, a drawing of the code, a path, a link. */
const NO_PROSE = /^\s*(?:at \S|>?\s*\d*\s*[|│╷╭]|(?:\/|[A-Z]:[\\/]|https?:)\S*$)/;

/** The message that begins at `lines[start]`, with the further lines that it has. */
export function statementAt(lines: readonly string[], start: number): string {
  const end = skipWhile(lines, start + 1, (line) => !NO_PROSE.test(line), LONGEST);
  return lines.slice(start, end).join('\n').trim();
}
