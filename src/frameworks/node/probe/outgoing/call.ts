import { performance } from 'node:perf_hooks';
import type { Outgoing } from '../../../../project/abilities/probe.ts';
import { blame, framesFrom, originHere } from '../origins.ts';
import { isObject, safely } from '../patch.ts';
import { cut } from '../short-text.ts';
import { currentStory, inStory, recordIn } from '../story.ts';

const BODY_BYTES = 500;

export type HeaderOf = (name: string) => unknown;

function reasonOf(error: unknown): string {
  if (!isObject(error)) return String(error);
  return error.cause ? reasonOf(error.cause) : String(error.message || error.code);
}

function unpacked(bytes: Buffer, encoding: unknown): Buffer {
  if (!encoding) return bytes;
  const zlib = require('node:zlib') as typeof import('node:zlib');
  return encoding === 'br'
    ? zlib.brotliDecompressSync(bytes, { finishFlush: zlib.constants.BROTLI_OPERATION_FLUSH, maxOutputLength: 1e6 })
    : zlib.unzipSync(bytes, { finishFlush: zlib.constants.Z_SYNC_FLUSH, maxOutputLength: 1e6 });
}

/** One call from the server to another. */
export class Call {
  private readonly story = currentStory();
  private readonly origin = originHere();
  private readonly began = performance.now();
  private event?: Outgoing;
  private encoding: unknown;

  constructor(
    private readonly method: string,
    private readonly url: string,
    private readonly mocked = false,
  ) {}

  answered(status: number, header: HeaderOf): void {
    const timing = header('server-timing');
    this.encoding = header('content-encoding');
    this.end({ status, timing: typeof timing === 'string' ? cut(timing, 1000) : undefined });
  }

  /** Looks at the first piece of a failed call's reply as it passes. */
  received(chunk: unknown): void {
    const { event } = this;
    if (!event || (event.status ?? 0) < 400 || event.body !== undefined || !Buffer.isBuffer(chunk)) return;
    event.body = safely(() => unpacked(chunk.subarray(0, 4096), this.encoding).toString('utf8', 0, BODY_BYTES)) ?? '';
  }

  failed(error: unknown): void {
    blame(error, this.origin);
    this.end({ failure: cut(reasonOf(error), 300) });
  }

  private end(outcome: Partial<Outgoing>): void {
    if (this.event) return;
    const { method, story, mocked } = this;
    const frames = inStory(story, () => framesFrom(this.origin));
    const ms = Math.round(performance.now() - this.began);
    this.event = {
      kind: 'outgoing',
      method,
      url: cut(this.url, 1000),
      ms,
      mocked: mocked || undefined,
      frames,
      ...outcome,
    };
    // Without a line of the user's, a call is a proxy's, whose reply may name a story, or a library's own business.
    if (story || frames.length > 0) recordIn(story, this.event);
  }
}
