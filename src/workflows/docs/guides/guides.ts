import path from 'node:path';
import type { App } from '../../../core/app.ts';
import type { Call } from '../../../core/call.ts';
import { codeOf, messageOf, ToolError } from '../../../core/errors.ts';
import { flagOf } from '../../../core/settings/definitions.ts';
import { counted, listed } from '../../../core/text.ts';
import { Queue } from '../../../core/waiting.ts';
import { answer, assertSearchable, type Answer, type Question } from '../answer.ts';
import { DownloadError, urlUnder } from '../download.ts';
import type { Section } from '../section.ts';
import { chooseEdition, type Edition, type EditionScope } from './edition.ts';
import { GuideCopy } from './guide-copy.ts';
import type { Guide } from './guide.ts';

export interface GuideAnswer extends Answer, Edition {
  framework: string;
  /** The day of the download. */
  downloaded: string;
  notes: string[];
}

const CACHE_FOLDER = 'docs';
const MAX_PAGES = 1000;
/** An answer without some of its examples is better than a long wait. */
const EXAMPLES_MS = 15_000;

/** Follows the guide's tables of contents, and gives its pages. With everything cached, it asks for nothing. */
async function crawl(guide: Guide, copy: GuideCopy, signal: AbortSignal): Promise<string[]> {
  if (!copy.files.has(guide.index)) {
    const text = await copy.read(guide.index, signal);
    if (guide.pagesIn(guide.index, text).length === 0) {
      throw new DownloadError(copy.urlOf(guide.index), 'is malformed: it lists no pages');
    }
    copy.keep(guide.index, text);
  }
  const pages = new Set<string>();
  for (let level = [guide.index]; level.length > 0;) {
    await copy.fetch(level, signal);
    for (const page of level) pages.add(page);
    const named = new Set(level.flatMap((page) => guide.pagesIn(page, copy.files.get(page) ?? '')));
    level = [...named].filter((page) => !pages.has(page)).slice(0, MAX_PAGES - pages.size);
  }
  if (copy.files.size > 1) return [...pages];
  copy.missing.clear();
  throw new DownloadError(copy.urlOf(guide.index), 'lists only pages that answered 404 (not found)');
}

/** Gives the reason if some are still to be had. */
async function fetchExamples(examples: string[], copy: GuideCopy, call: Call): Promise<string[]> {
  const deadline = AbortSignal.timeout(EXAMPLES_MS);
  try {
    await copy.fetch(examples, AbortSignal.any([call.signal, deadline]));
    return [];
  } catch (error) {
    call.signal.throwIfAborted();
    return [`Some examples are not downloaded yet. ${deadline.aborted ? '' : messageOf(error)}`.trim()];
  }
}

/** Searches framework manuals, downloading each version once. */
export class Guides {
  /** One at a time, so that a second search finds what the first has downloaded. */
  private readonly downloads = new Queue();

  constructor(private readonly app: App) {}

  async search(guide: Guide, scope: EditionScope, question: Question, call: Call): Promise<GuideAnswer> {
    assertSearchable(question.query);
    const edition = await chooseEdition(this.app, guide, scope);
    const { copy, pages, notes } = await this.downloads.run(() => this.obtain(guide, edition.ref, call));
    const read = (file: string): string | undefined => copy.files.get(file);
    const sections = pages.flatMap((page) => guide.sections(page, read(page) ?? ''));
    const addExamples = async (quoted: Section[]): Promise<void> => {
      const { examples } = guide;
      if (!examples) return;
      const named = quoted.flatMap(({ file, text }) => examples.namedIn(file, text));
      notes.push(
        ...(await this.downloads.run(async () => [
          ...(await fetchExamples(named, copy, call)),
          ...(await this.save(copy)),
        ])),
      );
      for (const section of sections) section.text = examples.putInto(section.file, section.text, read);
    };
    const found = await answer(sections, question, (section) => guide.urlOf(section, edition.ref), addExamples);
    return { framework: guide.name, ...edition, downloaded: copy.date, notes: [...new Set(notes)], ...found };
  }

  private get folder(): string {
    return this.app.settings.docsCacheDir ?? this.app.store.path(CACHE_FOLDER).absolute;
  }

  private async obtain(
    guide: Guide,
    ref: string,
    call: Call,
  ): Promise<{ copy: GuideCopy; pages: string[]; notes: string[] }> {
    const { settings } = this.app;
    const cacheFile = path.join(this.folder, `${guide.name.toLowerCase()}-${ref}.json`);
    const copy = new GuideCopy(cacheFile, urlUnder(settings[guide.setting], `${ref}/${guide.folder}`));
    const notes: string[] = [];
    if (copy.files.size === 0) call.progress(`Downloading the ${guide.name} ${ref} docs`);
    try {
      const pages = await crawl(guide, copy, call.signal);
      const absent = pages.filter((page) => !copy.files.has(page));
      if (absent.length > 0) notes.push(`${counted(absent.length, 'page')} not at the source: ${listed(absent, 3)}.`);
      return { copy, pages, notes };
    } catch (error) {
      if (!(error instanceof DownloadError)) throw error;
      const next = error.status === 404 ? 'Pass another version' : 'Try again when it answers';
      throw new ToolError(
        `The ${guide.name} ${ref} docs are not cached, and ${error.message} ${next}, or have the user set --${flagOf(guide.setting)}.`,
      );
    } finally {
      notes.push(...(await this.save(copy)));
    }
  }

  /** A cache that cannot be written costs the next search a download, and is no reason to withhold this answer. */
  private async save(copy: GuideCopy): Promise<string[]> {
    if (!copy.changed) return [];
    try {
      if (this.app.settings.docsCacheDir === undefined) await this.app.store.folder(CACHE_FOLDER);
      await copy.save();
      return [];
    } catch (error) {
      return [`Not cached: ${this.folder} cannot be written (${codeOf(error) ?? messageOf(error)}).`];
    }
  }
}
