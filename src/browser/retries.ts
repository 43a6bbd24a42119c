// When a driver tries a page command again, because that is what its caller would do.
import { setTimeout as delay } from 'node:timers/promises';
import { ToolError } from '../core/errors.ts';
import type { CommandName, Evaluated } from '../protocol/commands.ts';
import type { CommandReply } from '../protocol/runtime.ts';

/** These do nothing when they refuse, so they can be tried again. */
const LOOKUPS = new Set<CommandName>(['locate', 'aim', 'focus', 'fill', 'planFill', 'scroll', 'prepareScreenshot']);
/** These mean as much in the next document as in the one that has just gone. */
const READS = new Set<CommandName>(['about', 'snapshot', 'locate', 'watchChanges', 'takeChanges', 'beginAction']);
const GRACE_MS = 1500;
const RETRY_MS = 50;
const MAX_DOCUMENTS = 5;

export const ANSWER_MS = 30_000;
/** For a module's method that says it is heavy, such as an audit. */
export const HEAVY_ANSWER_MS = 90_000;
export const NO_RESULT = `The code gave no result within ${ANSWER_MS / 1000} s. Does it await something that never comes?`;
export const NAVIGATED: Evaluated = { text: 'no result: the page navigated before the code finished' };

/** The document went away while a command ran in it. */
export class DocumentGone extends ToolError {
  constructor() {
    super('The page navigated while the command ran. Take a snapshot to see where it is now.');
  }
}

/** The page script turned a command down, with a message written for the caller. */
class Refused extends ToolError {
  readonly pageWasBusy: boolean;

  constructor(message: string, pageWasBusy: boolean) {
    super(message);
    this.pageWasBusy = pageWasBusy;
  }
}

/** A command's result, or else its failure thrown. */
export function resultOf(name: string, { value, error }: CommandReply): unknown {
  if (!error) return value;
  throw error.expected
    ? new Refused(error.message, error.busy)
    : new ToolError(`${name} failed in the page: ${error.message}`);
}

/** A page that is still at work gets a moment to show the element. `isLoading` tells of work that only the driver sees. */
export async function withRetries<Result>(
  name: CommandName,
  run: () => Promise<Result>,
  isLoading: () => boolean,
): Promise<Result> {
  let graceEnds: number | undefined;
  for (let documents = 1; ;) {
    try {
      return await run();
    } catch (error) {
      if (error instanceof DocumentGone && READS.has(name) && documents++ < MAX_DOCUMENTS) continue;
      if (!(error instanceof Refused && LOOKUPS.has(name))) throw error;
      graceEnds ??= error.pageWasBusy || isLoading() ? performance.now() + GRACE_MS : 0;
      if (performance.now() >= graceEnds) throw error;
      await delay(RETRY_MS);
    }
  }
}

/** Goes on with a wait in each new document, for the time that is left. */
export async function acrossDocuments<Result>(
  limitMs: number,
  wait: (leftMs: number) => Promise<Result>,
): Promise<Result> {
  const deadline = performance.now() + limitMs;
  for (let leftMs = limitMs; ;) {
    try {
      return await wait(leftMs);
    } catch (error) {
      if (!(error instanceof DocumentGone) || leftMs === 0) throw error;
      leftMs = Math.max(Math.round(deadline - performance.now()), 0);
    }
  }
}

/** For a `catch`: the fallback if the document went away, and any other failure thrown on. */
export function ifDocumentGone<Fallback>(fallback: Fallback): (error: unknown) => Fallback {
  return (error) => {
    if (error instanceof DocumentGone) return fallback;
    throw error;
  };
}
