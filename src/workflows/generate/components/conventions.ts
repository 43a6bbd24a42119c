import path from 'node:path';
import type { Node } from 'oxc-parser';
import { SCRIPT_FILE, STORY_FILE, TEST_FILE } from '../../../core/file-kinds.ts';
import { indent } from '../../../core/text.ts';
import { exportsOf } from '../../../source/syntax/module-shape.ts';
import type { SourceFile } from '../../../source/syntax/source-file.ts';
import { findAll, nameOf } from '../../../source/syntax/walk.ts';
import { kebabCase, pascalCase } from '../casing.ts';
import type { Draft } from '../code/draft.ts';
import { ownsFolder, stemOf } from '../code/neighbours.ts';
import { paragraphs } from '../code/style.ts';

const { posix } = path;

export const COMPONENT_NAME = /^[A-Z]/;
export const HOOK_NAME = /^use[A-Z]/;

/** Files whose name and export a framework dictates, so that they tell nothing of the authors' taste. */
const DICTATED = /(?:^|\/)(?:page|layout|template|loading|error|not-found|route|root|_app|_document)\.\w+$/;

/** The component or hook that a file is named for. */
interface Subject {
  name: string;
  source: SourceFile;
  declaration: Node;
  exportStyle: ExportStyle;
}

/** The listed styles have `export default Name` or `export { Name }` on a line of its own. */
export type ExportStyle = 'default' | 'listed default' | 'named' | 'listed named';

/** How a component or a hook is declared, exported and filed. */
export interface Habits {
  exportStyle: ExportStyle;
  isArrow: boolean;
  isKebab: boolean;
  /** `Button.tsx`, `Button/Button.tsx` or `Button/index.tsx`. */
  layout: 'file' | 'folder' | 'index';
}

function subjectOf(source: SourceFile, kind: RegExp): Subject | undefined {
  const file = source.path.relative;
  if (TEST_FILE.test(file) || STORY_FILE.test(file) || DICTATED.test(file)) return undefined;
  const stem = pascalCase(stemOf(file) === 'index' ? posix.basename(posix.dirname(file)) : stemOf(file)).toLowerCase();
  const isSubject = (name = ''): boolean =>
    kind.test(name) &&
    [name, name.replace(/(?:Page|Route|View|Screen)$/, '')].some((one) => one.toLowerCase() === stem);
  const declaration = [
    ...findAll(source.program, 'FunctionDeclaration'),
    ...findAll(source.program, 'VariableDeclarator'),
  ].find(({ id }) => isSubject(nameOf(id)));
  const name = nameOf(declaration?.id);
  // `export default memo(Button)` has no local name.
  const exported = exportsOf(source).find(({ local, specifier }) => !specifier && (local ?? name) === name);
  if (!declaration || !name || !exported) return undefined;
  const isListed = declaration.start < exported.node.start || declaration.start > exported.node.end;
  const exportStyle = `${isListed ? 'listed ' : ''}${exported.name === 'default' ? 'default' : 'named'}` as const;
  return { name, source, declaration, exportStyle };
}

/** What the components, or the hooks, nearest to a folder have in common. */
export function usualFor<Value>(
  draft: Draft,
  folder: string,
  kind: RegExp,
  opinion: (subject: Subject) => Value | undefined,
): Value | undefined {
  return draft.neighbours.usual(folder, SCRIPT_FILE, (source) => {
    const subject = subjectOf(source, kind);
    return subject && opinion(subject);
  });
}

function isKebab({ source: { path: file }, name }: Subject): boolean | undefined {
  const stem = stemOf(file.relative) === 'index' ? posix.basename(posix.dirname(file.relative)) : stemOf(file.relative);
  return name === 'App' ? undefined : stem === stem.toLowerCase();
}

function layoutOf({ source: { path: file }, name }: Subject): Habits['layout'] | undefined {
  if (name === 'App') return undefined;
  if (!ownsFolder(file.relative)) return 'file';
  return stemOf(file.relative) === 'index' ? 'index' : 'folder';
}

/** Hooks follow the components where there is no other hook. */
export function habitsAt(draft: Draft, folder: string, kind: RegExp): Habits {
  const own = <Value>(opinion: (subject: Subject) => Value | undefined): Value | undefined =>
    usualFor(draft, folder, kind, opinion);
  const shared: typeof own = (opinion) => own(opinion) ?? usualFor(draft, folder, COMPONENT_NAME, opinion);
  return {
    exportStyle: own(({ exportStyle }) => exportStyle) ?? (kind === HOOK_NAME ? 'named' : 'default'),
    isArrow: shared(({ declaration }) => declaration.type === 'VariableDeclarator') ?? false,
    isKebab: shared(isKebab) ?? false,
    layout: own(layoutOf) ?? 'file',
  };
}

export function isDefaultExport({ exportStyle }: Pick<Habits, 'exportStyle'>): boolean {
  return exportStyle.endsWith('default');
}

/** The file for a new component or hook, without its extension. */
export function fileStem(folder: string, name: string, { isKebab: kebab, layout }: Habits): string {
  const stem = kebab ? kebabCase(name) : name;
  return posix.join(folder, stem, { file: '', folder: stem, index: 'index' }[layout]);
}

/** `tsx`, `jsx`, or `js` where the project keeps JSX in such files. */
export function jsxExtension(draft: Draft, folder: string): string {
  const opinion = ({ path: file, program }: SourceFile): string | undefined =>
    findAll(program, 'JSXElement').length > 0 ? posix.extname(file.relative).slice(1) : undefined;
  return draft.neighbours.usual(folder, SCRIPT_FILE, opinion) ?? (draft.isTyped(folder) ? 'tsx' : 'jsx');
}

export interface FunctionParts {
  name: string;
  /** From the type parameters to the closing bracket: `<T>(value: T)`. */
  signature: string;
  body: string;
  /** The type of the variable, for an arrow function. */
  annotation?: string;
  isAsync?: boolean;
  /** Statements about the function, which go before a listed export. */
  after?: string;
}

/** A function, declared and exported by the habits. */
export function exportedFunction(parts: FunctionParts, habits: Pick<Habits, 'exportStyle' | 'isArrow'>): string {
  const { name, signature, body, annotation, after } = parts;
  const async = parts.isAsync ? 'async ' : '';
  const declaration = habits.isArrow
    ? `const ${name}${annotation ? `: ${annotation}` : ''} = ${async}${signature} => {\n${indent(body)}\n};`
    : `${async}function ${name}${signature} {\n${indent(body)}\n}`;
  const style = habits.isArrow && habits.exportStyle === 'default' ? 'listed default' : habits.exportStyle;
  const prefix = { default: 'export default ', named: 'export ', 'listed default': '', 'listed named': '' }[style];
  const listed = style === 'listed default' ? `export default ${name};` : `export { ${name} };`;
  return paragraphs(prefix + declaration, after, prefix === '' && listed);
}

export function importLine(name: string, specifier: string, isDefault: boolean): string {
  return `import ${isDefault ? name : `{ ${name} }`} from '${specifier}';`;
}
