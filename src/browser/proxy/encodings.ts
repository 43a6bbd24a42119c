import type { Transform } from 'node:stream';
import { constants, createBrotliDecompress, createGunzip, createInflate, createInflateRaw } from 'node:zlib';

// As a browser does, these give what they can of a stream that was cut short.
const ZLIB = { finishFlush: constants.Z_SYNC_FLUSH };
const DECODERS = new Map<string, (start: Buffer) => Transform>([
  ['gzip', () => createGunzip(ZLIB)],
  ['x-gzip', () => createGunzip(ZLIB)],
  ['br', () => createBrotliDecompress({ finishFlush: constants.BROTLI_OPERATION_FLUSH })],
  // Some servers leave out the zlib header.
  ['deflate', (start) => (((start[0] ?? 0) & 0x0f) === 8 ? createInflate(ZLIB) : createInflateRaw(ZLIB))],
]);

export function isDecodable(encoding: string): boolean {
  return /^(?:identity)?$/i.test(encoding) || DECODERS.has(encoding.toLowerCase());
}

/** For a body with this Content-Encoding, which begins with `start`. Undefined if it needs none. */
export function decoderFor(encoding: string, start: Buffer): Transform | undefined {
  return DECODERS.get(encoding.toLowerCase())?.(start);
}

/** As much as can be decoded of the start of a body, up to `limit` bytes. */
export async function decodeStart(start: Buffer, encoding: string, limit: number): Promise<Buffer> {
  const decoder = decoderFor(encoding, start);
  if (!decoder) return start.subarray(0, limit);
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of decoder.end(start) as AsyncIterable<Buffer>) {
      chunks.push(chunk);
      if ((size += chunk.length) >= limit) break;
    }
  } catch {
    // What came before the damage still counts.
  }
  return Buffer.concat(chunks).subarray(0, limit);
}
