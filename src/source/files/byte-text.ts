// Edits work on strings of one character a byte, so that bytes they do not touch stay the same in any encoding.

export function toByteText(content: string | Buffer): string {
  return (typeof content === 'string' ? Buffer.from(content) : content).toString('latin1');
}

export function bytesOf(byteText: string): Buffer {
  return Buffer.from(byteText, 'latin1');
}

/** For showing: what is not UTF-8 becomes U+FFFD. */
export function decoded(byteText: string): string {
  return /[\x80-\xff]/.test(byteText) ? bytesOf(byteText).toString() : byteText;
}

/** Lines with their endings. The last may have none. */
export function splitLines(text: string): string[] {
  const lines: string[] = [];
  for (let start = 0; start < text.length;) {
    const end = text.indexOf('\n', start) + 1 || text.length;
    lines.push(text.slice(start, end));
    start = end;
  }
  return lines;
}

export function endingOf(line: string): string {
  return line.endsWith('\r\n') ? '\r\n' : line.endsWith('\n') ? '\n' : '';
}

export function withoutEnding(line: string): string {
  return line.slice(0, line.length - endingOf(line).length);
}
