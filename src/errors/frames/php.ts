import { LONGEST_FRAME, type Frame } from '../../core/frame.ts';

/** `#0 file(1): call()`, or with a number alone. */
const NUMBERED = /^(?:#\d+| *\d+) (?:(\S.*?)\((\d+)\)|\[internal function\]): (.*)$/;
/** PHPUnit's `file:1` and Pest's `at file:1`. */
const BARE = /^(?:at )?((?:[A-Z]:)?[^\s:][^:]*\.php):(\d+)$/;

function functionName(call: string | undefined): string | undefined {
  const name = call?.replace(/\(.*/, '');
  if (!name || name.includes('{closure') || /^(?:require|include)(?:_once)?$|^eval$/.test(name)) return undefined;
  return name.replace(/^.*\\/, '');
}

/** The frames of a stack trace, nearest first, after the place where it was thrown if that is known. */
export function phpFrames(trace: readonly string[], thrownAt?: Frame): Frame[] {
  const entries = trace.flatMap((text) => {
    const start = text.slice(0, LONGEST_FRAME);
    const match = NUMBERED.exec(start) ?? BARE.exec(start);
    return match ? [{ location: match[1], line: Number(match[2]), call: match[3] }] : [];
  });
  // A warning's trace begins in the error handler, and comes to the line that is to blame by itself.
  const isInTrace = entries
    .slice(0, 2)
    .some(({ location, line }) => location === thrownAt?.location && line === thrownAt?.line);
  const all = thrownAt && !isInTrace ? [{ ...thrownAt, call: undefined }, ...entries] : entries;
  // An entry names the function that it calls, so the one it stands in is named by the next.
  return all.flatMap(({ location, line }, index) =>
    location ? { location, line, function: functionName(all[index + 1]?.call) } : [],
  );
}
