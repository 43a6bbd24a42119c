import type { Node } from 'oxc-parser';
import { ToolError } from '../../../core/errors.ts';
import { clip, listed } from '../../../core/text.ts';
import type { PropRequest } from '../../../project/abilities/generators.ts';
import { exportsOf } from '../../../source/syntax/module-shape.ts';
import { findAll, nameOf } from '../../../source/syntax/walk.ts';
import type { Draft } from '../code/draft.ts';
import { isVariableName } from '../code/names.ts';

/** What can be done with a value of the type. */
export type PropKind = 'text' | 'node' | 'flag' | 'callback' | 'data';

export interface Prop extends PropRequest {
  node: Node;
  kind: PropKind;
}

const GLOBAL_TYPE =
  /^(?:React|Array|Readonly\w*|Record|Partial|Required|Pick|Omit|Exclude|Extract|NonNullable|ReturnType|Parameters|Awaited|Promise|Map|Set|Date|Error|RegExp|Function|Iterable|File|FileList|Blob|FormData|URL\w*|Intl|Node|\w*Element|\w*Event)$/;

function kindOf(node: Node): PropKind {
  if (node.type === 'TSUnionType') {
    const present = node.types.filter(({ type }) => type !== 'TSNullKeyword' && type !== 'TSUndefinedKeyword');
    const [first = 'data', ...others] = new Set(present.map(kindOf));
    return others.length === 0 ? first : 'data';
  }
  if (node.type === 'TSBooleanKeyword') return 'flag';
  if (node.type === 'TSFunctionType') return 'callback';
  if (node.type === 'TSLiteralType')
    return 'raw' in node.literal && typeof node.literal.value === 'boolean' ? 'flag' : 'text';
  if (node.type === 'TSStringKeyword' || node.type === 'TSNumberKeyword') return 'text';
  const name = node.type === 'TSTypeReference' ? (nameOf(node.typeName) ?? '') : '';
  if (name.endsWith('EventHandler')) return 'callback';
  return /(?:ReactNode|ReactElement|JSX\.Element|^Snippet)$/.test(name) ? 'node' : 'data';
}

/** A type is taken only if it parses as one type and nothing else, so that it cannot carry code into the file. */
function parsedType(draft: Draft, { name, type }: PropRequest): Node {
  const { workspace, dir } = draft.pkg;
  const opening = 'type Prop = ';
  const source = draft.survey.sources.parse(workspace.resolve('prop.ts', dir), opening + type);
  const [statement, ...others] = source.program.body;
  const node = statement?.type === 'TSTypeAliasDeclaration' ? statement.typeAnnotation : undefined;
  const isPlain = !source.error && others.length === 0 && source.comments.length === 0 && !/;$|<\/|[\r\n]/.test(type);
  if (node && isPlain) return node;
  throw new ToolError(
    `The type of the prop ${name}, ${JSON.stringify(clip(type, 80))}, is not a TypeScript type. Write one such as string or () => void.`,
  );
}

export function checkedProps(draft: Draft, requests: PropRequest[] = []): Prop[] {
  return requests.map((request, index) => {
    const { name } = request;
    const shown = `The prop ${JSON.stringify(clip(name, 80))}`;
    if (!isVariableName(name) || name === 'key') {
      throw new ToolError(`${shown} is reserved or cannot be a variable. Use a name such as title or onSelect.`);
    }
    if (requests.findIndex((other) => other.name === name) < index)
      throw new ToolError(`${shown} is given twice. Leave one out.`);
    const type = request.type
      .replace(/\s*\n\s*/g, ' ')
      .replace(/'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"/g, (text) => text.replace(/^"([^'\\]*)"$/, "'$1'"))
      .trim();
    const node = parsedType(draft, { name, type });
    return { ...request, type, node, kind: kindOf(node) };
  });
}

/** The members of a props type, one a line. */
export function propMembers(props: Prop[]): string {
  return props.map(({ name, type, optional }) => `  ${name}${optional ? '?' : ''}: ${type};`).join('\n');
}

/** The project's own export of a type by this name. */
export function exportedType(draft: Draft, name: string): { file: string; node: Node } | undefined {
  const declares = new RegExp(`\\b(?:interface|type|enum|class) ${name.replaceAll('$', '\\$')}\\b`);
  for (const source of draft.neighbours.mentioning(declares)) {
    const node = exportsOf(source).find((binding) => binding.name === name && !binding.specifier)?.node;
    if (node) return { file: source.path.relative, node: ('declaration' in node && node.declaration) || node };
  }
  return undefined;
}

/** The imports that the props' types need, from the framework and from the project. `libraryOf` gives the module of a framework's own type. */
export function typeImports(
  draft: Draft,
  props: Prop[],
  file: string,
  libraryOf?: (name: string) => string | undefined,
  also: string[] = [],
): string[] {
  const references = props.flatMap(({ node }) => findAll(node, 'TSTypeReference'));
  const names = new Set([...also, ...references.flatMap(({ typeName }) => nameOf(typeName)?.split('.')[0] ?? [])]);
  const byModule = new Map<string, string[]>();
  const missing: string[] = [];
  for (const name of [...names].toSorted()) {
    const library = libraryOf?.(name);
    const own = library ? undefined : exportedType(draft, name);
    const module = library ?? (own && draft.specifiers.of(own.file, file));
    if (module) byModule.set(module, [...(byModule.get(module) ?? []), name]);
    else if (!GLOBAL_TYPE.test(name)) missing.push(name);
  }
  if (missing.length > 0)
    draft.notes.push(`No export of ${listed(missing)} was found: import or declare it in ${file}.`);
  return [...byModule]
    .toSorted(([a], [b]) => Number(/^\W/.test(a)) - Number(/^\W/.test(b)))
    .map(([module, imported]) => `import type { ${imported.join(', ')} } from '${module}';`);
}
