import { StringDecoder } from 'node:string_decoder';
import { stripVTControlCharacters } from 'node:util';
import { nextMoment, type Moment } from '../cursor.ts';

export type StreamName = 'stdout' | 'stderr';

/** Whole lines that arrived together, without colour codes, each ending in a newline. */
export interface OutputChunk extends Moment {
  stream: StreamName;
  text: string;
}

const STREAM_CAPACITY = 256 * 1024;
const LONGEST_LINE = 64 * 1024;

function plain(raw: string): string {
  const text = raw.includes('\u001B') ? stripVTControlCharacters(raw) : raw;
  if (!text.includes('\r')) return text;
  // A carriage return redraws the line, as progress bars do: the last drawing stands.
  const lastDrawing = (line: string): string => line.split('\r').findLast(Boolean) ?? '';
  return text.split('\n').map(lastDrawing).join('\n');
}

class StreamLog {
  readonly chunks: OutputChunk[] = [];
  readonly decoder = new StringDecoder('utf8');
  /** A line that has not ended. Held back, so that a colour code or a secret split across reads stays whole. */
  partial = '';
  dropped = 0;
  private size = 0;

  keep(chunk: OutputChunk): void {
    this.chunks.push(chunk);
    this.size += chunk.text.length;
    for (let oldest = this.chunks[0]; oldest && this.size > STREAM_CAPACITY; oldest = this.chunks[0]) {
      const cut = oldest.text.indexOf('\n', this.size - STREAM_CAPACITY - 1) + 1 || oldest.text.length;
      this.size -= cut;
      this.dropped += cut;
      if (cut === oldest.text.length) this.chunks.shift();
      else this.chunks[0] = { ...oldest, text: oldest.text.slice(cut) };
    }
  }
}

/** The newest 256 KB of each stream of a process. Works on chunks rather than lines, so that a flood stays cheap. */
export class OutputLog {
  /** Applied to whatever is written from now on. */
  rewrite?: (text: string) => string;
  private readonly streams = { stdout: new StreamLog(), stderr: new StreamLog() };
  private readonly listeners = new Set<(chunk: OutputChunk) => void>();

  /** Characters that no longer fit. */
  get dropped(): number {
    return this.streams.stdout.dropped + this.streams.stderr.dropped;
  }

  write(stream: StreamName, data: Buffer | string): void {
    const log = this.streams[stream];
    const text = log.partial + (typeof data === 'string' ? data : log.decoder.write(data));
    const end = text.lastIndexOf('\n') + 1;
    log.partial = text.slice(end);
    if (end > 0) this.add(stream, text.slice(0, end));
    if (log.partial.length > LONGEST_LINE) this.write(stream, '\n');
  }

  end(): void {
    for (const stream of ['stdout', 'stderr'] as const) if (this.streams[stream].partial) this.write(stream, '\n');
  }

  /** Gives a function that stops the listening. */
  onChunk(listener: (chunk: OutputChunk) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  /** In order of arrival, with any unfinished line, such as a prompt, last. */
  lines(filter: { stream?: StreamName; when?: (moment: Moment) => boolean } = {}): string[] {
    const logs = filter.stream ? [this.streams[filter.stream]] : Object.values(this.streams);
    const chunks = logs.flatMap((log) => log.chunks).toSorted((a, b) => a.order - b.order);
    const whole = chunks.filter(filter.when ?? Boolean).flatMap((chunk) => chunk.text.slice(0, -1).split('\n'));
    return [...whole, ...logs.flatMap((log) => plain(log.partial) || [])];
  }

  /** The last lines that are not blank. */
  tail(count: number): string {
    const filled = this.lines().filter((line) => line.trim());
    return filled.slice(-count).join('\n');
  }

  private add(stream: StreamName, raw: string): void {
    const text = plain(raw);
    const chunk = { ...nextMoment(), stream, text: this.rewrite?.(text) ?? text };
    this.streams[stream].keep(chunk);
    for (const listener of this.listeners) listener(chunk);
  }
}
