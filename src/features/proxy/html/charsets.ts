/** Turns bytes into text and back without loss. */
export interface Charset {
  /** Bytes for each unit of text. */
  width: number;
  read(bytes: Buffer): string;
  write(text: string): Buffer;
}

/** Markup is ASCII in every charset of the web but UTF-16, so the other bytes can pass without being understood. */
const BYTES: Charset = {
  width: 1,
  read: (bytes) => bytes.toString('latin1'),
  write: (text) => Buffer.from(text, 'latin1'),
};

const UTF16LE: Charset = {
  width: 2,
  read: (bytes) => bytes.toString('utf16le'),
  write: (text) => Buffer.from(text, 'utf16le'),
};

const UTF16BE: Charset = {
  width: 2,
  read: (bytes) => UTF16LE.read(Buffer.from(bytes.subarray(0, bytes.length & ~1)).swap16()),
  write: (text) => UTF16LE.write(text).swap16(),
};

/** A byte order mark wins over the header, as in a browser. */
export function charsetOf(start: Buffer, contentType: string): Charset {
  const mark = start.toString('hex', 0, 2);
  if (mark === 'fffe') return UTF16LE;
  if (mark === 'feff') return UTF16BE;
  const declared = mark === 'efbb' ? null : /charset="?utf-16(be)?/i.exec(contentType);
  return declared ? (declared[1] ? UTF16BE : UTF16LE) : BYTES;
}
