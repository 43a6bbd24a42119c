import type { App } from '../../../core/app.ts';
import type { Place } from '../../../core/diagnostic.ts';
import type { FileKind } from '../../../core/file-kinds.ts';
import { textOf } from '../../../core/files.ts';
import { writtenFiles } from '../../../core/source-files.ts';
import { clip, positionAt } from '../../../core/text.ts';
import type { WorkspacePath } from '../../../core/workspace.ts';
import { SourceLocator } from '../../../errors/source-maps/source-locator.ts';
import { isLibrary } from '../../../errors/source-maps/source-paths.ts';

const MAX_FILES = 3000;
const MAX_BYTES = 1_000_000;
const NOT_THE_APP = /(?:^|\/)(?:tests?|__tests__|e2e)\/|\.(?:test|spec|stories)\./;

/** Spaces in place of the text, so that all else keeps its line and column. */
export function blank(text: string): string {
  return text.replaceAll(/[^\n]/g, ' ');
}

/** The user's files, each read once for the length of one call. */
export class ProjectTexts {
  private readonly texts = new Map<string, string>();
  private names?: string[];

  constructor(private readonly app: App) {}

  /** The user's file that a path or URL stands for. */
  async fileAt(location: string, content?: string): Promise<WorkspacePath | undefined> {
    const locator = this.app.use(SourceLocator);
    const file =
      (await locator.fileOf({ location, content })) ??
      // A static server answers /about with about.html or about/index.html.
      (/\/[\w-]+$/.test(location)
        ? ((await locator.fileOf({ location: `${location}.html` })) ??
          (await locator.fileOf({ location: `${location}/` })))
        : undefined);
    return file && !isLibrary(file.relative) ? file : undefined;
  }

  /** Empty for a file that holds secrets. */
  read(file: WorkspacePath): string {
    let text = this.texts.get(file.absolute);
    text ??= this.app.workspace.isSensitive(file) ? '' : (textOf(file.absolute, MAX_BYTES) ?? '');
    this.texts.set(file.absolute, text);
    return text;
  }

  /** The app's source files of these kinds. PHP is a template language too. */
  named(...kinds: FileKind[]): WorkspacePath[] {
    const { workspace } = this.app;
    this.names ??= writtenFiles(workspace).filter((name) => !NOT_THE_APP.test(name));
    const isMeant = (name: string): boolean =>
      workspace.kinds.is(name, ...kinds) || (kinds.includes('template') && name.endsWith('.php'));
    const names = this.names.filter(isMeant).slice(0, MAX_FILES);
    return names.flatMap((name) => workspace.find(name) ?? []);
  }

  placeAt(file: WorkspacePath, offset: number): Place {
    const text = this.read(file);
    const { line, column } = positionAt(text, offset);
    const end = text.indexOf('\n', offset);
    const excerpt = text.slice(offset - Math.min(column - 1, 80), end < 0 ? undefined : end);
    return { file: file.relative, line, column, excerpt: clip(excerpt.trim(), 200) };
  }
}
