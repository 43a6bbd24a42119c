import type { App } from '../../core/app.ts';
import type { Diagnostic } from '../../core/diagnostic.ts';
import { clip } from '../../core/text.ts';
import type { RequestEvent } from '../../protocol/events.ts';
import { DevServers } from '../../servers/dev-servers.ts';
import { RouteSources } from '../../workflows/routes/route-sources.ts';

/** What the line at fault must hold, going by the message. */
const CLUES: [RegExp, (word: string) => string][] = [
  [/(\w+)=\{function\b/, (prop) => `${prop}={`],
  [/(?:reading|setting) '(\w+)'/, (property) => `.${property}`],
  [/(\w+) is not (?:defined|a function|iterable)/, (name) => name],
  [/^\w*Error: (.{8,60})/, (text) => text],
];

/**
 * For a server error without a stack: the file of the route that was asked for, or the only line behind that route
 * which fits the message. The note says that it is no more than that.
 */
export async function withLikelyPlace(app: App, error: Diagnostic, { url, method }: RequestEvent): Promise<Diagnostic> {
  const pkg = app.use(DevServers).packageAt(url);
  if (!pkg?.uses('next')) return error;
  const sources = await RouteSources.of(app, pkg).catch(() => undefined);
  const route = sources?.routeAt(new URL(url).pathname, method);
  if (!sources || !route?.file) return error;

  const [clue] = CLUES.flatMap(([pattern, textFor]) => pattern.exec(error.message)?.slice(1, 2).map(textFor) ?? []);
  const isServersOnly = error.message.includes('Client Component');
  const fitting = (clue ? sources.filesOf(route) : []).flatMap((file) => {
    const text = sources.texts.get(file) ?? '';
    if (isServersOnly && /^['"]use client['"]/m.test(text)) return [];
    const places = text.split('\n').map((code, index) => ({ file, line: index + 1, excerpt: clip(code.trim(), 200) }));
    return places.filter(({ excerpt }) => excerpt.includes(clue ?? ''));
  });
  const [place, how] =
    fitting.length === 1
      ? [fitting[0], 'the only line of this route that fits']
      : [{ file: route.file }, "the route's file"];
  return { ...error, ...place, unmapped: undefined, note: `no stack seen; this is ${how}` };
}
