import type { App } from '../../core/app.ts';
import { placeText, type Place } from '../../core/diagnostic.ts';
import type { Note } from '../../core/note.ts';
import { literalPattern } from '../../core/text.ts';
import type { WorkspacePath } from '../../core/workspace.ts';
import { importsOf } from '../../source/syntax/module-shape.ts';
import { Sources } from '../../source/syntax/sources.ts';
import type { UnshownErrors } from '../../protocol/symptoms.ts';
import type { PageDriver } from '../driver.ts';
import { sourceOfRef } from '../inspection/inspect-element.ts';
import { ProjectTexts } from '../inspection/source/project-texts.ts';

const OWNERS_SEARCHED = 2;

/** The one line that gives a field its rule, in the form's files or else in those that they import. */
async function ruleOf(app: App, path: string, files: WorkspacePath[]): Promise<Place | undefined> {
  const [texts, sources] = [new ProjectTexts(app), await Sources.open(app.workspace)];
  const name = literalPattern(path.split('.').at(-1) ?? '');
  const rule = new RegExp(`(?<![\\w.])${name}['"]?:\\s*(?:z|v|yup|Yup|Joi)\\s*\\.`, 'g');
  const imported = files.flatMap((file) => {
    const source = sources.read(file);
    return source ? importsOf(source).flatMap(({ specifier }) => sources.resolve(specifier, file) ?? []) : [];
  });
  const rulesIn = (all: WorkspacePath[]): Place[] =>
    [...new Map(all.map((file) => [file.relative, file])).values()].flatMap((file) =>
      [...texts.read(file).matchAll(rule)].map(({ index }) => texts.placeAt(file, index)),
    );
  const found = [files, imported].map(rulesIn).find((places) => places.length > 0);
  return found?.length === 1 ? found[0] : undefined;
}

export async function formNote(app: App, driver: PageDriver, { ref, fields }: UnshownErrors): Promise<Note> {
  const { source, owners } = await sourceOfRef(app, driver, ref);
  // A shared form passes on what it is given.
  const form = owners[0]?.name === 'Form' && owners[0].line ? owners[0] : source;
  const files = [source, ...owners.slice(0, OWNERS_SEARCHED)].flatMap((place) =>
    place?.file ? (app.workspace.find(place.file) ?? []) : [],
  );
  const rule = await ruleOf(app, fields[0]?.path ?? '', files);
  const errors = fields.map(({ path, message, rule: type }) => `${path || 'the input'} (${message || type})`);
  const which = rule && form ? ` (in the form of ${placeText({ ...form, column: undefined })})` : '';
  const { file, line, excerpt } = rule ?? form ?? {};
  const message = `a form's errors are not shown: ${errors.join(', ')}${which}`;
  return { kind: 'refused', message, file, line, excerpt };
}
