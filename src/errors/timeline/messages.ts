import { clip, oneLine } from '../../core/text.ts';

const LONGEST_MESSAGE = 400;
const LONGEST_SIDE = 100;

/** What frameworks append to a message, which costs tokens and says nothing of this fault. */
const ADVICE = [
  /\n\s*(?:Ways to fix this|Check the top-level render call|If this is a native custom element|╰▶ see)[^]*/,
  /\s*(?:Learn more|Read more|See more info here|More info):? +https?:\S+/g,
  /\s*See https?:\S+ for more (?:information|info|details)\.?/g,
  /\n\s*(?:https?:\S+|\^+)\s*(?=\n|$)/g,
  // The chain of components, from Svelte, and the tree of them, from React.
  /(?:\n\s*in [\w<>.+[\]-]+)+\s*$/,
  /\n\n +(?:\.\.\.\n|<[A-Z])[^]*/,
];

function mismatch(where: string | undefined, server: string, client: string): string {
  const side = (text: string): string => {
    const shown = clip(text.trim(), LONGEST_SIDE);
    return !shown ? 'nothing' : /^<|^[\w-]+=|^"/.test(shown) ? shown : `"${shown}"`;
  };
  return `Hydration mismatch${where ? ` in <${where}>` : ''}: server rendered ${side(server)}, client ${side(client)}`;
}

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
  return mismatch(/<([\w-]+)/.exec(parent ?? '')?.[1], side('-'), side('+'));
}

function react18Mismatch(message: string): string | undefined {
  const [found, server = '', client = ''] =
    /Text content did not match\. Server: "(.*?)" Client: "(.*)"/s.exec(message) ?? [];
  return found && mismatch(undefined, server, client);
}

function vueMismatch(message: string): string | undefined {
  const sides =
    /Hydration [\w ]*mismatch(?: (?:on|in) <([\w-]+))?[^]*?rendered on server:(.*)\n\s*- expected on client:(.*)/;
  const [found, tag, server = '', client = ''] = sides.exec(message) ?? [];
  return found && mismatch(tag, server, client);
}

/** An error's message on one line, without its stack and without a framework's general advice. */
export function essenceOf(message: string): string {
  const [lead = ''] = message.trim().split(/\n\s+at |\n\s*The above error occurred/, 1);
  const plain = (): string => ADVICE.reduce((text, advice) => text.replace(advice, ''), lead);
  return oneLine(reactMismatch(lead) ?? react18Mismatch(lead) ?? vueMismatch(lead) ?? plain(), LONGEST_MESSAGE);
}

/** Says only that some other error happened, which is reported in its own right. */
const ECHOES = [
  /^The above error occurred in|^An error occurred in the </,
  /^\[(?:vite|hmr)\] (?:Internal Server Error|Failed to reload)/i,
  /^\[Vue warn\]: Unhandled error during/,
  /^Failed to fetch RSC payload for \S+ Falling back to browser navigation/,
  /Could not validate `instant` because an error prevented/,
  // The browser asks for it unbidden; React Router and Rails log that as an error.
  /No route matches .{3,5} "\/favicon\.ico"/,
  // Our own page script, offered to a sandboxed frame.
  /^Blocked script execution in 'about:(?:blank|srcdoc)'/,
];

export function isEcho(message: string): boolean {
  return ECHOES.some((pattern) => pattern.test(message));
}
