import { AnyMap, type TraceMap } from '@jridgewell/trace-mapping';
import type { App } from '../../core/app.ts';
import { BoundedMap } from '../../core/bounded-map.ts';
import { isBundledModule } from '../../core/bundlers.ts';
import { decodeDataUrl, Scripts } from '../../errors/source-maps/scripts.ts';
import { SourceLocator } from '../../errors/source-maps/source-locator.ts';
import { isServed } from '../../errors/source-maps/source-paths.ts';
import { isMinified, planOf, type Planned } from '../../errors/tracing/plan.ts';
import type { Compiled, Original } from '../../errors/tracing/positions.ts';
import type { ParsedScript } from '../driver.ts';

const PLANS_KEPT = 1500;
/** A script without indentation that begins further along a document's line is a renderer's own, as React streams them. */
const LONGEST_WRITTEN_LINE = 1000;

/** Finds the user's functions in a page's scripts, and remembers them for the next trace. */
export class PagePlans {
  private readonly plans = new BoundedMap<string, Promise<Planned[]>>(PLANS_KEPT);
  private readonly locator: SourceLocator;

  constructor(private readonly app: App) {
    this.locator = app.use(SourceLocator);
  }

  /** React makes a script for each frame of a server's stack, under `about:` or `rsc:`. */
  mayBeOwn({ url }: ParsedScript): boolean {
    return (isServed(url) ? this.locator.mayFetch(url) : isBundledModule(url)) && !this.locator.isForeign(url);
  }

  /** Rejects if the script may be the user's and cannot be read. */
  of(script: ParsedScript, textOf: () => Promise<string>): Promise<Planned[]> {
    const key = `${script.hash} ${script.startLine}:${script.startColumn} ${script.url}`;
    const plan = this.plans.get(key) ?? this.make(script, textOf);
    this.plans.set(key, plan);
    plan.catch(() => this.plans.delete(key));
    return plan;
  }

  async sourcesOf(script: ParsedScript, textOf: () => Promise<string>): Promise<Pick<Compiled, 'map' | 'originals'>> {
    const { url, startLine, startColumn } = script;
    const map = await this.mapOf(script, textOf);
    const isInline = startLine + startColumn > 0;
    const originals = map
      ? await Promise.all(
          map.resolvedSources.map((source, index) => this.original(source, map.sourcesContent?.[index])),
        )
      : [isInline ? { location: url } : await this.original(url)];
    return { map, originals };
  }

  private async make(script: ParsedScript, textOf: () => Promise<string>): Promise<Planned[]> {
    const { isModule, startLine: lineNumber, startColumn: columnNumber } = script;
    const { map, originals } = await this.sourcesOf(script, textOf);
    const isInline = lineNumber + columnNumber > 0;
    if (!originals.some(Boolean)) return [];
    const [text, [plain]] = [await textOf(), originals];
    const isRenderers = columnNumber > LONGEST_WRITTEN_LINE && !/\n[ \t]/.test(text);
    if (!map && (isMinified(text) || isRenderers)) return [];
    if (!map && !isInline && plain) plain.content = text;
    return planOf({ text, isModule, start: { lineNumber, columnNumber }, map, originals });
  }

  private async mapOf(
    { url, sourceMapURL }: ParsedScript,
    textOf: () => Promise<string>,
  ): Promise<TraceMap | undefined> {
    if (!sourceMapURL) return undefined;
    if (sourceMapURL.startsWith('data:'))
      return new AnyMap(decodeDataUrl(sourceMapURL), isServed(url) ? url : undefined);
    const [scripts, text] = [this.app.use(Scripts), await textOf()];
    // A page whose script is being held gives out no text by its address, but one that changes in place has been kept.
    const kept = await scripts.pinned.get(url);
    const served = kept?.text === text ? kept : await scripts.fromServer(url);
    if (served && served.text !== text) throw new Error('The map is of another text.');
    return (served ?? (await scripts.withMap(text, new URL(url))))?.map;
  }

  private async original(location: string, given?: string | null): Promise<Original | undefined> {
    const content = given ?? undefined;
    const file = this.locator.isForeign(location) ? undefined : await this.locator.fileOf({ location, content });
    const isOwn = file && this.locator.isOwn(file) && !this.app.workspace.isSensitive(file);
    return isOwn ? { location: file.absolute, content } : undefined;
  }
}
