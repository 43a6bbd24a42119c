import path from 'node:path';
import type { App } from '../../../core/app.ts';
import type { Place } from '../../../core/diagnostic.ts';
import type { WorkspacePath } from '../../../core/workspace.ts';
import { parseStack } from '../../../errors/frames/javascript.ts';
import { SourceLocator } from '../../../errors/source-maps/source-locator.ts';
import { Frameworks } from '../../../project/framework.ts';
import type { Markup, PageAddress, Provenance, RenderStep } from '../../../protocol/inspection.ts';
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

/** A class, or the text, at the least. */
const LEAST_SCORE = 3;
const MAX_OWNERS = 8;
const MATCHED = 'matched by its markup';

/** A compiler renames `memo(function Row…)` to Row2 and an arrow function to _c. The tag that uses it has the real name. */
export function writtenName(name: string, usedAt: Place | undefined): string {
  const tags = [...(usedAt?.excerpt ?? '').matchAll(/<([A-Z][\w.]*)/g)].flatMap(([, tag]) => tag ?? []);
  if (tags.includes(name)) return name;
  const isNameless = /^(?:Anonymous|_c\d*)$/.test(name) && tags.length === 1;
  return tags.find((tag) => isNameless || tag === name.replace(/\d+$/, '')) ?? name;
}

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
    const { framework, steps, markup, page, borrowed } = provenance;
    const places = await Promise.all(
      steps.map((step, index) =>
        step.file && !step.line ? this.inTemplate(step.file, step, markup, index > 0) : this.placeOf(step, page),
      ),
    );
    const chain = steps.map((step, index): Owner => {
      const place = places[index];
      return { name: writtenName(step.tag, place), server: step.server, file: place?.file, line: place?.line };
    });
    const first = places.findIndex(Boolean);
    const lost = steps[0]?.lost;
    if (lost) {
      const { source, sourceNote } = await this.byMarkup(provenance);
      return { source, owners: chain.slice(1, MAX_OWNERS), sourceNote: sourceNote ? `${sourceNote}; ${lost}` : lost };
    }
    if (first < 0 || borrowed) {
      const found = await this.byMarkup(provenance);
      const sourceNote =
        found.sourceNote ??
        (framework && `${framework} names no file of yours: a production build, or a library's own element`);
      if (found.source || first < 0) return { ...found, owners: [], sourceNote };
    }
    const place = places[first];
    // A library that clones an element becomes its owner, but the stack still names the function that wrote it.
    const writer = steps.findIndex(({ tag }, index) => index > first && tag === place?.function);
    const from = Math.max(writer, first + 1);
    const inLibrary =
      first > 0 ? `the <${markup.tag}> itself is made by the library's <${chain[first]?.name}>` : undefined;
    return {
      source: place && { ...place, function: undefined },
      component: chain[from]?.name,
      owners: chain.filter((owner, index) => index >= from && (owner.file ?? places[index - 1])).slice(0, MAX_OWNERS),
      sourceNote: borrowed ?? inLibrary,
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
      if (place) return place;
    }
    return undefined;
  }

  /** The framework knows only the file; the line is that of the tag in it which looks like the element. */
  private async inTemplate(
    name: string,
    step: RenderStep,
    markup: Markup,
    isComponent: boolean,
  ): Promise<Place | undefined> {
    const component = await this.texts.fileAt(name);
    if (!component) return undefined;
    const file = this.templateOf(component) ?? component;
    const template = this.texts.read(file).replaceAll(/^<(script|style)\b[^]*?<\/\1>/gm, blank);
    const best = bestOf(candidatesIn(template, markup, isComponent ? step.tag : undefined));
    return best ? this.texts.placeAt(file, best.offset) : { file: file.relative };
  }

  private templateOf(component: WorkspacePath): WorkspacePath | undefined {
    const patterns = this.app.use(Frameworks).facts(({ templatePath }) => templatePath);
    const named = patterns.map((pattern) => pattern.exec(this.texts.read(component))?.[1]).find(Boolean);
    return named ? this.app.workspace.find(path.join(path.dirname(component.absolute), named)) : undefined;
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
    const best = bestOf(this.texts.named('template', 'component', 'script').flatMap(inFile), LEAST_SCORE);
    return best ? { source: this.texts.placeAt(best.file, best.offset), sourceNote: MATCHED } : {};
  }
}
