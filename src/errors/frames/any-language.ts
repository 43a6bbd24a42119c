import { frameAt, LONGEST_FRAME, type Frame } from '../../core/frame.ts';
import { parseFrame } from './javascript.ts';
import { phpFrames } from './php.ts';
import { pythonFrame } from './python.ts';
import { rubyFrame } from './ruby.ts';

/** A bare `file:1`, with what pytest and Go put after it. */
const BARE = /^\s*((?:[A-Z]:|file:)?[^\s:][^:]*\.\w+:\d+(?::\d+)?)(?:$|: in |: \w*$| \+0x)/;

/** For output whose language is not known. */
export function frameIn(text: string): Frame | undefined {
  if (text.length > LONGEST_FRAME) return undefined;
  const line = text.trimEnd();
  const [php] = line.startsWith('#') ? phpFrames([line]) : [];
  return pythonFrame(line) ?? parseFrame(line) ?? php ?? rubyFrame(line) ?? frameAt(BARE.exec(line)?.[1] ?? '');
}

/** The frames of a JavaScript, Python, PHP, Ruby or Go stack trace, nearest first. */
export function framesIn(trace: string): Frame[] {
  const lines = trace.split('\n', 2000);
  const frames = lines.flatMap((line) => frameIn(line) ?? []);
  return lines.some((line) => pythonFrame(line.slice(0, LONGEST_FRAME))) ? frames.toReversed() : frames;
}
