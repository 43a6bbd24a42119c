import path from 'node:path';
import { ToolError } from '../../../core/errors.ts';
import { statOf } from '../../../core/files.ts';
import { isInside } from '../../../core/workspace.ts';
import { exportsOf } from '../../../source/syntax/module-shape.ts';
import type { SourceFile } from '../../../source/syntax/source-file.ts';
import { pascalCase } from '../casing.ts';
import type { Draft } from '../code/draft.ts';
import { homeOf, ownsFolder, stemOf } from '../code/neighbours.ts';
import { isDefaultExport, type Habits } from './conventions.ts';

const { posix } = path;

/** A caller's directory is taken from the workspace; one that only makes sense from the package or its `src`, from there. */
function givenFolder(draft: Draft, directory: string): string {
  const { workspace, dir } = draft.pkg;
  const { absolute, relative } = workspace.resolve(directory);
  const [top = ''] = relative.split('/');
  const bases = ['.', dir.relative, draft.sourceFolder].slice(isInside(dir.absolute, absolute) ? 0 : 1);
  const base = bases.find((folder) => draft.exists(posix.join(folder, top))) ?? bases[0] ?? '.';
  const folder = posix.join(base, relative);
  if (statOf(workspace.resolve(folder).absolute)?.isFile())
    throw new ToolError(`${folder} is a file. Give a folder as directory.`);
  return folder;
}

/** The folder for new files of a kind: the caller's, else the topmost that the project has by one of these names. */
export function folderFor(draft: Draft, names: string[], directory?: string): string {
  if (directory !== undefined) return givenFolder(draft, directory);
  const { sourceFolder } = draft;
  const parents = [sourceFolder, ...['lib', 'shared', 'app'].map((name) => `${sourceFolder}/${name}`)];
  const candidates = names.flatMap((name) =>
    [...parents, draft.pkg.dir.relative].map((parent) => posix.join(parent, name)),
  );
  const existing = candidates.find((folder) => draft.neighbours.files.some((file) => file.startsWith(`${folder}/`)));
  return existing ?? candidates.find((folder) => draft.exists(folder)) ?? posix.join(sourceFolder, names[0] ?? '');
}

/** Refuses a name that the folder has in another spelling, which an import could mistake for the new file. */
export function assertNoNamesake(draft: Draft, file: string, name: string): void {
  const nameIn = (other: string): string =>
    pascalCase(ownsFolder(other) ? posix.basename(posix.dirname(other)) : stemOf(other)).toLowerCase();
  const namesake = draft.neighbours.files
    .filter((other) => draft.neighbours.code.test(other) && posix.basename(other).split('.').length === 2)
    .find((other) => homeOf(other) === homeOf(file) && nameIn(other) === name.toLowerCase());
  if (namesake && !draft.exists(file)) {
    throw new ToolError(`${namesake} already exists and is not overwritten. Edit it, or choose another name.`);
  }
}

function barrelIn(draft: Draft, folder: string): SourceFile | undefined {
  const source = ['ts', 'js', 'tsx', 'jsx']
    .map((extension) => draft.neighbours.read(`${folder}/index.${extension}`))
    .find(Boolean);
  return source && exportsOf(source).some(({ specifier }) => specifier?.startsWith('./')) ? source : undefined;
}

/** Re-exports a new file from the index files that the project keeps, and gives the file to import it from. */
export function addToBarrels(
  draft: Draft,
  file: string,
  name: string,
  habits: Pick<Habits, 'exportStyle' | 'layout'>,
): string {
  const folder = homeOf(file);
  const isDefault = isDefaultExport(habits);
  const siblings = draft.neighbours.files.filter((other) => ownsFolder(other) && homeOf(other) === folder);
  const example =
    habits.layout === 'folder' && siblings.map((other) => barrelIn(draft, posix.dirname(other))).find(Boolean);
  const entry = example ? posix.join(posix.dirname(file), posix.basename(example.path.relative)) : file;
  if (example) {
    draft.add(entry, `export { ${isDefault ? 'default' : name} } from '${draft.specifiers.of(file, entry)}';`);
  }

  const barrel = barrelIn(draft, folder);
  if (!barrel || draft.exists(file)) return entry;
  const exported = exportsOf(barrel);
  if (exported.some((binding) => binding.name === name)) {
    throw new ToolError(`${barrel.path.relative} already exports ${name}. Choose another name.`);
  }
  const names = isDefault ? `{ default as ${name} }` : exported.some((item) => item.name === '*') ? '*' : `{ ${name} }`;
  const specifier = draft.specifiers.of(entry, barrel.path.relative, { relative: true });
  const line = `export ${names} from '${specifier}';`;
  const next = exported.find((binding) => (binding.specifier ?? '').localeCompare(specifier) > 0)?.node;
  const statement = next && barrel.program.body.find(({ start, end }) => start <= next.start && next.end <= end);
  if (statement) draft.edit(barrel).place('before', statement, line);
  else draft.edit(barrel).append(line);
  return entry;
}
