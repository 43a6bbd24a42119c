import type { Frame } from '../../core/frame.ts';
import { tryParseJson, isObject, stringEntries } from '../../core/json.ts';
import { mismatchText } from '../../errors/messages.ts';
import type { LoggedError } from '../../project/abilities/log-format.ts';
import type { MessageFacts } from '../../project/abilities/messages.ts';
import { traceParents } from './parent-stack.ts';

/** Follows from a hydration fault that a framework reports more exactly, if it reports one. */
const VAGUE_MISMATCH =
  /^(?:Hydration failed|Text content does not match|There was an error while hydrating|Warning: An error occurred during hydration)/;
const EXACT_MISMATCH = /^Hydration mismatch|cause a hydration error|did not match\. Server:|Expected server HTML/;

/** React 19 prints a tree in which `-` marks the server's lines and `+` the client's. */
function reactMismatch(message: string): string | undefined {
  if (!/Hydration failed because|A tree hydrated but/.test(message)) return undefined;
  const tree = message.split('hydration-mismatch\n')[1]?.split('\n') ?? [];
  const isMarked = (line: string): boolean => /^[+-] /.test(line);
  const first = tree.findIndex(isMarked);
  if (first < 0) return "Hydration failed: the server's HTML does not match the client's";
  const length = tree.slice(first).findIndex((line) => !isMarked(line));
  const changed = tree.slice(first, length < 0 ? undefined : first + length);
  const side = (mark: string): string =>
    changed.flatMap((line) => (line.startsWith(mark) ? line.slice(1).trim() : [])).join(' ');
  const depthOf = (line = ''): number => line.search(/[^+\s-]/);
  const parent = tree
    .slice(0, first)
    .findLast((line) => depthOf(line) < depthOf(changed[0]) && /^\s*<[a-z]/.test(line));
  return mismatchText(/<([\w-]+)/.exec(parent ?? '')?.[1], side('-'), side('+'));
}

function react18Mismatch(message: string): string | undefined {
  const [found, server = '', client = ''] =
    /Text content did not match\. Server: "(.*?)" Client: "(.*)"/s.exec(message) ?? [];
  return found && mismatchText(undefined, server, client);
}

/** The error row of a React Server Components stream. Its frames are arrays. */
function errorInFlight(body: string): LoggedError | undefined {
  const row = tryParseJson(/^[\da-f]+:E(\{.*)/m.exec(body)?.[1] ?? '');
  if (!isObject(row) || !Array.isArray(row.stack)) return undefined;
  const frames = row.stack.flatMap((frame: unknown): Frame[] => {
    const [name, location, line, column] = Array.isArray(frame) ? (frame as unknown[]) : [];
    return typeof location === 'string'
      ? [{ location, line: Number(line), column: Number(column), function: String(name) || undefined }]
      : [];
  });
  const { name = 'Error', message } = stringEntries(row);
  return { source: 'server', message: `${name}: ${message}`, frames };
}

export const reactMessages: MessageFacts = {
  // Hints, the tree of components, and the second argument that an error boundary is given and often logs.
  advice: [/\n\s*Check the top-level render call[^]*/, /\n\n +(?:\.\.\.\n|<[A-Z])[^]*/, / \{"componentStack":[^]*/],
  reword: (message) => reactMismatch(message) ?? react18Mismatch(message),
  echo: /^The above error occurred in|^An error occurred in the </,
  follows: (effect, cause) => VAGUE_MISMATCH.test(effect) && EXACT_MISMATCH.test(cause),
  relayed: /^ (?:Server|Prerender|Prefetch(?:able)?|Cache) {2}/,
  errorInBody: errorInFlight,
  // How a Server Action is addressed.
  ownField: /^\$ACTION|"\$K/,
  placeByParents: traceParents,
};
