import { decodeText } from '../../core/decode.ts';
import { isTextual } from '../../protocol/content-type.ts';
import { BODY_LIMIT } from '../../protocol/runtime.ts';
import { decodeStart, isDecodable } from './encodings.ts';
import { firstOf, type Headers } from './headers.ts';

const MOST_CHUNKS = 16;

/** The start of a body that streams past. Nothing is decoded until somebody asks. */
export class BodyCopy {
  /** Of the whole body. */
  size = 0;
  private chunks: Buffer[] = [];

  constructor(readonly headers: Headers) {}

  add(chunk: Buffer): void {
    const room = BODY_LIMIT - this.size;
    this.size += chunk.length;
    if (room <= 0) return;
    // A part of a chunk is copied, as it would keep the whole alive.
    this.chunks.push(chunk.length <= room ? chunk : Buffer.from(chunk.subarray(0, room)));
    if (this.chunks.length > MOST_CHUNKS) this.chunks = [Buffer.concat(this.chunks)];
  }

  /** Undefined for a body that is empty or no text. */
  async text(): Promise<string | undefined> {
    const [type, encoding] = [firstOf(this.headers['content-type']), firstOf(this.headers['content-encoding'])];
    if (!isDecodable(encoding) || !(isTextual(type) || /^multipart\/form-data/i.test(type))) return undefined;
    const bytes = await decodeStart(Buffer.concat(this.chunks), encoding, BODY_LIMIT);
    const [text = '', binary] = decodeText(bytes, type).split('\0', 2);
    return text ? text + (binary === undefined ? '' : '… (binary data)') : undefined;
  }
}
