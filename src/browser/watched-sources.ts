import type { App } from '../core/app.ts';
import { textOf } from '../core/files.ts';
import type { Sources } from '../errors/catching/watch-points.ts';
import { mapUrlIn } from '../errors/source-maps/scripts.ts';
import { SourceLocator } from '../errors/source-maps/source-locator.ts';
import type { ParsedScript } from './driver.ts';
import { PagePlans } from './trace/page-plans.ts';

const linesOf = (text: string): string[] => text.split(/\r?\n/);

/** The user's files in one of a page's scripts. Without a map, a file counts only if it has the script at those very lines. */
export async function watchedSources(app: App, script: ParsedScript, text: string): Promise<Sources> {
  const plans = app.use(PagePlans);
  if (!plans.mayBeOwn(script)) return { originals: [] };
  if (script.sourceMapURL) {
    const sourceMapURL = script.sourceMapURL === 'data:' ? mapUrlIn(text) : script.sourceMapURL;
    const sources = await plans.sourcesOf({ ...script, sourceMapURL }, async () => text);
    if (sources.map) return sources;
  }
  const file = await app.use(SourceLocator).fileOf({ location: script.url, content: text });
  const held = linesOf(textOf(file?.absolute ?? '') ?? '').slice(script.startLine);
  const isTheSame = file && linesOf(text).every((line, at) => held[at]?.includes(line));
  return { originals: isTheSame ? [{ location: file.absolute }] : [] };
}
