import { variedFirst } from '../core/crowded.ts';
import { after } from '../core/cursor.ts';
import type { Diagnostic } from '../core/diagnostic.ts';
import { grep } from '../core/grep.ts';
import { clip } from '../core/text.ts';
import type { ConsoleLevel } from '../protocol/events.ts';
import { shapeOf } from '../protocol/runtime.ts';
import { hasFailed, type Message } from './page-log.ts';
import type { Tab } from './tab.ts';
import { shortUrl } from './urls.ts';

export interface ConsoleLine extends Omit<Diagnostic, 'source' | 'severity'> {
  level: ConsoleLevel;
  count: number;
}

export interface ConsoleFilter {
  /** This level and those above it. */
  level: ConsoleLevel;
  grep?: string;
  since?: string;
}

const SEVERITY: Record<ConsoleLevel, number> = { debug: 0, log: 1, info: 1, warn: 2, error: 3 };
const LINES_SHOWN = 40;

function failuresAsMessages(tab: Tab): Message[] {
  const byText = new Map<string, Message>();
  for (const request of tab.log.requests().filter(hasFailed)) {
    const text = `${request.method} ${shortUrl(request.url, tab.url)} ${request.failure ?? request.status}`;
    const { order, time, stack } = request;
    byText.set(text, {
      order,
      time,
      stack,
      text,
      level: 'error',
      uncaught: true,
      count: (byText.get(text)?.count ?? 0) + 1,
    });
  }
  return [...byText.values()];
}

/** The console with failed requests among it, since the last navigation. When there is too much, the gravest stay. */
export async function readConsole(
  tab: Tab,
  filter: ConsoleFilter,
): Promise<{ messages: ConsoleLine[]; omitted: number }> {
  const isInRange = filter.since ? after(filter.since) : tab.log.isOfThisDocument.bind(tab.log);
  const all = [...tab.log.messages(), ...failuresAsMessages(tab)].filter(
    (message) => isInRange(message) && SEVERITY[message.level] >= SEVERITY[filter.level],
  );
  const masker = await tab.app.redactor.quickMasker();
  const matching = grep(all, filter.grep, ({ text }) => masker.text(text));
  const uncaughtFirst = matching.toSorted((a, b) => Number(b.uncaught) - Number(a.uncaught) || b.order - a.order);
  const kept = variedFirst(uncaughtFirst, ({ level, text }) => (level === 'error' ? shapeOf(text) : ''))
    .toSorted((a, b) => SEVERITY[b.level] - SEVERITY[a.level])
    .slice(0, LINES_SHOWN);
  const messages = kept
    .toSorted((a, b) => a.order - b.order)
    .map(async ({ level, text, count, stack }) => {
      return { level, message: clip(text, 500), count, ...(await tab.effects.trace(stack)) };
    });
  return { messages: await Promise.all(messages), omitted: matching.length - kept.length };
}
