/** A stack frame as a runtime printed it. `location` is a URL or a path; lines and columns count from 1. */
export interface Frame {
  location: string;
  line?: number;
  column?: number;
  function?: string;
}

const LONGEST_FRAME = 2000;
const MAX_FRAMES = 60;
/** Made up by an engine or a compiler, so not to be found in the source. */
const GENERATED_NAME = /<anonymous>|<computed>|<unknown>|^eval$|^_sfc_|__TURBOPACK__|^module evaluation$/;

/** `file:line:column`, where the file may itself hold colons and brackets. */
export function frameAt(place: string, name?: string): Frame | undefined {
  const position = /:(\d{1,9})(?::(\d{1,9}))?$/.exec(place);
  if (!position) return undefined;
  const [, line, column] = position;
  return {
    location: place.slice(0, position.index),
    line: Number(line) || undefined,
    column: Number(column) || undefined,
    function: name,
  };
}

/** One line of a JavaScript stack trace, in V8's form or in that of Firefox and Safari. */
export function parseFrame(line: string): Frame | undefined {
  if (line.length > LONGEST_FRAME) return undefined;
  const text = line.trim().replace(/ \{$|,$/, '');
  if (!text.startsWith('at ')) {
    const gecko = /^([^@\s]*)@((?:https?|file|blob|webpack[\w-]*):.+)$/.exec(text);
    return gecko ? frameAt(gecko[2] ?? '', gecko[1] || undefined) : undefined;
  }
  const rest = text.replace(/^at (?:async )?/, '');
  // The first bracket opens the place: a later one belongs to a folder such as `app/(shop)`.
  const open = rest.endsWith(')') ? rest.indexOf(' (') : -1;
  if (open < 0) return frameAt(rest);
  const name = rest.slice(0, open).replace(/^(?:Object|Module|Proxy|HTML\w+)\.|\s\[as .*$/g, '');
  return frameAt(rest.slice(open + 2, -1), GENERATED_NAME.test(name) ? undefined : name);
}

export function parseStack(stack: string | undefined): Frame[] {
  const frames: Frame[] = [];
  for (const [line] of (stack ?? '').matchAll(/[^\n]+/g)) {
    const frame = parseFrame(line);
    if (frame && frames.push(frame) === MAX_FRAMES) break;
  }
  return frames;
}
