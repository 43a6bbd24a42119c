import type { App } from '../../../core/app.ts';
import type { Place } from '../../../core/diagnostic.ts';
import { isLocalUrl } from '../../../core/local-hosts.ts';
import { askServer } from '../../../core/local-http.ts';
import { clip } from '../../../core/text.ts';
import { SourceLocator } from '../../../errors/source-maps/source-locator.ts';
import { Frameworks } from '../../../project/framework.ts';
import type { PageAddress, RenderStep } from '../../../protocol/inspection.ts';
import type { ProjectTexts } from './project-texts.ts';

/** Places that a compiler wrote into the code. */
export class DebugSources {
  private readonly modules = new Map<string, Promise<string | undefined>>();

  constructor(
    private readonly app: App,
    private readonly texts: ProjectTexts,
  ) {}

  async placeOf(step: RenderStep, page: PageAddress): Promise<Place | undefined> {
    const { line, column } = step;
    // A bundler may have a name in brackets for the root.
    const file = await this.texts.fileAt(step.file?.replace(/^\[\w+\]\//, '') ?? '');
    if (!file || !line) return file && { file: file.relative };
    for (const { compiledPlace } of this.app.use(Frameworks).all) {
      const compiled = await (await compiledPlace?.())?.default(file, step, page, (url) => this.read(url));
      const corrected = compiled && (await this.app.use(SourceLocator).locate(compiled));
      if (corrected) return corrected;
    }
    const excerpt = this.texts.read(file).split('\n', line)[line - 1];
    return { file: file.relative, line, column, excerpt: excerpt && clip(excerpt.trim(), 200) };
  }

  private async read(url: string): Promise<string> {
    if (!isLocalUrl(url)) return '';
    const asked = this.modules.get(url) ?? askServer(url, { timeoutMs: 5000 }).then((reply) => reply?.body);
    this.modules.set(url, asked);
    return (await asked) ?? '';
  }
}
