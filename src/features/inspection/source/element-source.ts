import type { App } from '../../../core/app.ts';
import type { Place } from '../../../core/diagnostic.ts';
import type { WorkspacePath } from '../../../core/workspace.ts';
import type { Markup, PageAddress, Provenance, RenderStep } from '../../../protocol/inspection.ts';
import { parseStack } from '../../source-maps/frames.ts';
import { SourceLocator } from '../../source-maps/source-locator.ts';
import { DebugSources } from './debug-source.ts';
import { bestOf, candidatesIn } from './markup.ts';
import { blank, type ProjectTexts } from './project-texts.ts';

/** A component around an element. Its place is where it is used. */
export interface Owner extends Partial<Place> {
  name: string;
  server?: boolean;
}

export interface ElementSource {
  source?: Place;
  /** The component whose code that is. */
  component?: string;
  /** Nearest first. Those of libraries are left out. */
  owners: Owner[];
  /** How the place was found, if that makes it less than certain; or why there is none. */
  sourceNote?: string;
}

const TEMPLATES = /\.(?:html?|php|twig|erb|jinja2?|j2|njk|liquid|ejs|hbs|astro|vue|svelte|[jt]sx?|tmpl|gohtml)$/;
/** A class, or the text, at the least. */
const LEAST_SCORE = 3;
const MAX_OWNERS = 8;
const MATCHED = 'matched by its markup';
const LOST = 'React keeps no source for elements after the first 10,000 of a render';

/** Traces elements to the lines that render them. */
export class ElementSources {
  private readonly places = new Map<string, Promise<Place | undefined>>();
  private readonly debugSources: DebugSources;

  constructor(
    private readonly app: App,
    private readonly texts: ProjectTexts,
  ) {
    this.debugSources = new DebugSources(app, texts);
  }

  async of(provenance: Provenance): Promise<ElementSource> {
    const { framework, steps, markup, page } = provenance;
    const places = await Promise.all(
      steps.map((step, index) =>
        framework === 'vue' ? this.inVueFile(step, markup, index > 0) : this.placeOf(step, page),
      ),
    );
    const owners = steps
      .map(({ tag, server }, index): Owner => ({
        name: tag,
        server,
        file: places[index]?.file,
        line: places[index]?.line,
      }))
      .filter((owner, index) => index > 0 && (owner.file ?? places[index - 1]))
      .slice(0, MAX_OWNERS);
    const first = places.findIndex(Boolean);
    if (first < 0 || steps[0]?.lost) {
      const found = await this.byMarkup(provenance);
      const why = steps[0]?.lost
        ? LOST
        : framework && `${framework} gives no source for it: is this a production build?`;
      const named = steps[0]?.lost
        ? steps
            .slice(1, MAX_OWNERS)
            .map(({ tag }, index) => ({ name: tag, file: places[index + 1]?.file, line: places[index + 1]?.line }))
        : [];
      return { ...found, owners: named, sourceNote: [found.sourceNote, why].filter(Boolean).join('; ') || undefined };
    }
    const inLibrary =
      first > 0 ? `the <${markup.tag}> itself is made by the library's <${steps[first]?.tag}>` : undefined;
    return {
      source: places[first],
      component: steps[first + 1]?.tag,
      owners: first > 0 ? owners.slice(1) : owners,
      sourceNote: inLibrary,
    };
  }

  /** Where a step's tag is written, if that is in the user's code. */
  placeOf(step: RenderStep, page: PageAddress): Promise<Place | undefined> {
    const key = step.stack ?? `${step.file}:${step.line}:${step.column}`;
    const place = this.places.get(key) ?? this.trace(step, page);
    this.places.set(key, place);
    return place;
  }

  private async trace(step: RenderStep, page: PageAddress): Promise<Place | undefined> {
    if (step.file) return this.debugSources.placeOf(step, page);
    for (const frame of parseStack(step.stack)) {
      const place = await this.app.use(SourceLocator).locate(frame);
      if (place) return { ...place, function: undefined };
    }
    return undefined;
  }

  /** Vue knows the file; the line is that of the tag in it which looks like the element. */
  private async inVueFile(step: RenderStep, markup: Markup, isComponent: boolean): Promise<Place | undefined> {
    const file = step.file === undefined ? undefined : await this.texts.fileAt(step.file);
    if (!file) return undefined;
    const template = this.texts.read(file).replaceAll(/^<(script|style)\b[^]*?<\/\1>/gm, blank);
    const best = bestOf(candidatesIn(template, markup, isComponent ? step.tag : undefined));
    return best ? this.texts.placeAt(file, best.offset) : { file: file.relative };
  }

  private async byMarkup({ markup, page: { url } }: Provenance): Promise<Pick<ElementSource, 'source' | 'sourceNote'>> {
    const page = await this.texts.fileAt(url.replace(/[?#].*/s, ''));
    if (page && /\.html?$/.test(page.relative)) {
      const html = this.texts
        .read(page)
        .replaceAll(/(?<=<(script|template|noscript)\b[^>]{0,300}>)[^]*?(?=<\/\1>)/g, blank);
      const all = candidatesIn(html, markup);
      const counted = all.length === markup.count ? all[markup.index] : undefined;
      if (counted?.score !== undefined) return { source: this.texts.placeAt(page, counted.offset) };
      const best = bestOf(all, LEAST_SCORE);
      if (best) return { source: this.texts.placeAt(page, best.offset), sourceNote: MATCHED };
    }
    const inFile = (file: WorkspacePath) =>
      candidatesIn(this.texts.read(file), markup).map((found) => ({ ...found, file }));
    const best = bestOf(this.texts.named(TEMPLATES).flatMap(inFile), LEAST_SCORE);
    return best ? { source: this.texts.placeAt(best.file, best.offset), sourceNote: MATCHED } : {};
  }
}
