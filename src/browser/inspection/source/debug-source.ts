import { pathToFileURL } from 'node:url';
import type { App } from '../../../core/app.ts';
import type { Place } from '../../../core/diagnostic.ts';
import { isLocalUrl } from '../../../core/local-hosts.ts';
import { askServer } from '../../../core/local-http.ts';
import { clip, positionAt } from '../../../core/text.ts';
import type { WorkspacePath } from '../../../core/workspace.ts';
import { SourceLocator } from '../../../errors/source-maps/source-locator.ts';
import type { PageAddress, RenderStep } from '../../../protocol/inspection.ts';
import type { ProjectTexts } from './project-texts.ts';

/** Places that a compiler wrote into the code: React 18's `_debugSource`, and Svelte's. */
export class DebugSources {
  private readonly modules = new Map<string, Promise<string | undefined>>();

  constructor(
    private readonly app: App,
    private readonly texts: ProjectTexts,
  ) {}

  async placeOf(step: RenderStep, { vite }: PageAddress): Promise<Place | undefined> {
    const { line, column } = step;
    const file = await this.texts.fileAt(step.file?.replace(/^\[project\]\//, '') ?? '');
    if (!file || !line) return file && { file: file.relative };
    const corrected = vite && /\.[jt]sx?$/.test(file.relative) ? await this.throughVite(file, step, vite) : undefined;
    const excerpt = this.texts.read(file).split('\n', line)[line - 1];
    return corrected ?? { file: file.relative, line, column, excerpt: excerpt && clip(excerpt.trim(), 200) };
  }

  /** Vite's React plugin numbers the lines after it has put its own on top. The module's source map is right. */
  private async throughVite(
    file: WorkspacePath,
    { line, column }: RenderStep,
    vite: string,
  ): Promise<Place | undefined> {
    if (!isLocalUrl(vite)) return undefined;
    const location = new URL(`@fs${pathToFileURL(file.absolute).pathname}`, vite).href;
    const asked = this.modules.get(location) ?? askServer(location, { timeoutMs: 5000 }).then((reply) => reply?.body);
    this.modules.set(location, asked);
    const text = (await asked) ?? '';
    const offset = text.search(new RegExp(`lineNumber: ${Number(line)},\\s*columnNumber: ${Number(column)}\\b`));
    return offset < 0 ? undefined : this.app.use(SourceLocator).locate({ location, ...positionAt(text, offset) });
  }
}
