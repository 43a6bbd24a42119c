import path from 'node:path';
import { setImmediate as breathe } from 'node:timers/promises';
import { isWorthReading, roleOf } from '../../core/file-roles.ts';
import { textOf } from '../../core/files.ts';
import { isSensitiveFile } from '../../core/secrets/sensitive-files.ts';
import { sourceFiles } from '../../core/source-files.ts';
import type { Workspace } from '../../core/workspace.ts';

const MAX_FILE_BYTES = 600_000;
const MAX_CHARACTERS = 40_000_000;
const MAX_FILES = 15_000;
const FILES_BETWEEN_PAUSES = 300;
/** Longer lines than this on average mean minified code or packed data. */
const MAX_MEAN_LINE = 400;

/** The workspace's text files, read for one call. Nothing is kept, so nothing goes stale as the agent edits. */
export interface Corpus {
  /** Every file that git would not ignore, read or not. */
  files: string[];
  /** Without sensitive, binary, minified and huge files. */
  texts: Map<string, string>;
  /** Files left out because the read budget was spent. */
  unread: number;
}

/** Visits every item, letting other calls be answered and a cancellation be seen on the way. */
export async function visitAll<Item>(
  items: Iterable<Item>,
  signal: AbortSignal,
  visit: (item: Item) => void,
): Promise<void> {
  let count = 0;
  for (const item of items) {
    visit(item);
    if (++count % FILES_BETWEEN_PAUSES > 0) continue;
    await breathe();
    signal.throwIfAborted();
  }
}

function isReadableText(text: string): boolean {
  if (text.includes('\0')) return false;
  const start = text.slice(0, 20_000);
  return start.length < 2000 || start.length / start.split('\n').length < MAX_MEAN_LINE;
}

/** `promise` says which files to read first, for a repository too big to read whole. */
export async function readCorpus(
  workspace: Workspace,
  signal: AbortSignal,
  promise: (file: string) => number = () => 0,
): Promise<Corpus> {
  const corpus: Corpus = { files: [], texts: new Map(), unread: 0 };
  const queue: { file: string; priority: number }[] = [];
  await visitAll(sourceFiles(workspace), signal, (file) => {
    corpus.files.push(file);
    if (!isWorthReading(file) || isSensitiveFile(file)) return;
    queue.push({ file, priority: promise(file) + (roleOf(file) === 'code' ? 1 : 0) });
  });
  let characters = 0;
  queue.sort((a, b) => b.priority - a.priority);
  await visitAll(queue, signal, ({ file }) => {
    if (characters > MAX_CHARACTERS || corpus.texts.size >= MAX_FILES) {
      corpus.unread++;
      return;
    }
    const text = textOf(path.join(workspace.root.absolute, file), MAX_FILE_BYTES);
    characters += text?.length ?? 0;
    if (text !== undefined && isReadableText(text)) corpus.texts.set(file, text);
  });
  return corpus;
}
