import { runInNewContext } from 'node:vm';
import { ToolError, quietly } from './errors.ts';

const DEADLINE_MS = 2000;

function patternOf(text: string): RegExp | undefined {
  return quietly(() => new RegExp(text, 'i'));
}

/** The items whose text holds `wanted`, in any case, as plain text or as a regular expression. */
export function grep<Item>(items: Item[], wanted: string | undefined, textOf: (item: Item) => string): Item[] {
  if (!wanted) return items;
  const [pattern, plain] = [patternOf(wanted), wanted.toLowerCase()];
  const search = (): Item[] =>
    items.filter((item) => textOf(item).toLowerCase().includes(plain) || pattern?.test(textOf(item)));
  try {
    // A script's deadline is the one way to stop a regular expression that backtracks without end.
    return runInNewContext('search()', { search }, { timeout: DEADLINE_MS }) as Item[];
  } catch {
    throw new ToolError('grep: that regular expression takes too long. Use a simpler one, or plain text.');
  }
}
