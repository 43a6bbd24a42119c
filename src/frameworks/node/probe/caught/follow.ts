import path from 'node:path';
import { CHECK_HEADER } from '../../../../core/check-header.ts';
import type { Frame } from '../../../../core/frame.ts';
import { channelFolder, orders, write } from '../channel.ts';
import { epochTime } from '../clock.ts';
import { describeThrown } from '../exceptions.ts';
import { evaluated, mayBeOwn } from '../frames.ts';
import { safely } from '../patch.ts';
import { contexts, currentStory, inStory, record, storyListeners, type Story } from '../story.ts';
import type { ServerDebugger } from './server-debugger.ts';

/** With its parser, it is larger than the rest of the probe. */
const DEBUGGER_FILE = './node-debugger.cjs';

let running: ServerDebugger | undefined;
let hasFailed = false;
let starting: NodeJS.Timeout | undefined;
const IDLE_MS = 1000;
const dueAtEnd = new WeakMap<Story, (() => void)[]>();
/** Background work has no end, so what it throws is given this long to be logged. */
const BACKGROUND_MS = 500;

function atEnd(work: () => void): void {
  const story = currentStory();
  if (story && story.endedAt === undefined) dueAtEnd.set(story, [...(dueAtEnd.get(story) ?? []), work]);
  else setTimeout(work, BACKGROUND_MS).unref();
}

function start(): ServerDebugger {
  return new (require(DEBUGGER_FILE) as typeof import('./server-debugger.ts')).ServerDebugger({
    folder: channelFolder(),
    now: epochTime,
    describe: describeThrown,
    record,
    atEnd,
    announce: (event) => write({ time: epochTime(), events: [event] }),
    outsideRequests: (work) => contexts.exit(work),
  });
}

function isDebugged(): boolean {
  return Boolean(safely(() => (require('node:inspector') as typeof import('node:inspector')).url()));
}

/** Attaching goes through all loaded code, which can wait until the start has been reported. */
function startAfter({ request }: Story): void {
  clearTimeout(starting);
  const startIfFree = (): void => {
    if (!hasFailed && !isDebugged()) running ??= safely(start);
  };
  request.socket.once('close', () => {
    clearTimeout(starting);
    starting = contexts.exit(() => setTimeout(startIfFree, IDLE_MS).unref());
  });
}

function begin(story: Story): void {
  if (hasFailed || !story.isTold) return;
  const isCheck = CHECK_HEADER in story.request.headers;
  if (isCheck && !running && orders().watches.length === 0) return startAfter(story);
  // It would stop at our pauses, and we would end its own.
  if (isDebugged()) {
    running?.stop();
    running = undefined;
    return story.add({
      kind: 'unobserved',
      what: 'swallowed errors, values and watched lines, while a debugger may attach',
    });
  }
  running ??= safely(start);
  hasFailed = !running;
  if (hasFailed) story.add({ kind: 'unobserved', what: 'swallowed errors, values and watched lines' });
  running?.beginRequest(orders().watches);
}

/** Node names a file that it has loaded by its URL, or holds it in this cache. */
function mayBeEvaluated({ location }: Frame): boolean {
  return path.isAbsolute(location) && mayBeOwn(location) && !(location in require.cache);
}

/** Only the debugger has the map of such a module, so an error in one does not wait for the first request. */
function inSource(frames: Frame[], isSure: boolean): Frame[] | undefined {
  if (!frames.some(mayBeEvaluated)) return undefined;
  if (!isSure && !hasFailed && !isDebugged()) running ??= safely(start);
  return running?.inSource(frames, isSure);
}

/** For a library's work that throws and catches by design, and calls nothing of the user's. */
export function unfollowed<Result>(work: () => Result): Result {
  return running ? running.withoutPauses(work) : work();
}

/** From the user's first request on, or a moment after our own, so that a server's start is no slower. */
export function followThrows(): void {
  storyListeners.begin.add(begin);
  evaluated.inSource = inSource;
  storyListeners.write.add((story) => dueAtEnd.get(story)?.forEach((work) => inStory(story, work)));
}
