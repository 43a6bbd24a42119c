import type { Node } from 'oxc-parser';
import type { SourceFile } from '../../../source/syntax/source-file.ts';
import { ancestorsOf, findAll, keyOf, nameOf, walk } from '../../../source/syntax/walk.ts';
import { inWords } from '../casing.ts';
import type { Draft } from '../code/draft.ts';
import { isVariableName } from '../code/names.ts';
import { exportedType, type Prop } from './props.ts';

const MAX_DEPTH = 4;

function objectOf(members: Node[], sample: (node: Node, name: string) => string | undefined): string | undefined {
  const entries = members.flatMap((member) => {
    if (member.type === 'TSIndexSignature' || ('optional' in member && member.optional)) return [];
    const type = member.type === 'TSPropertySignature' ? member.typeAnnotation?.typeAnnotation : undefined;
    const key = keyOf(member) ?? '';
    const value = type && isVariableName(key) ? sample(type, key) : undefined;
    return [value && `${key}: ${value}`];
  });
  if (entries.includes(undefined)) return undefined;
  return entries.length > 0 ? `{ ${entries.join(', ')} }` : '{}';
}

/** Code for a value of the type, or undefined where none can be made up. */
export function sampleOf(draft: Draft, node: Node, name: string, depth = 0): string | undefined {
  const inner = (type: Node, key = name): string | undefined =>
    depth < MAX_DEPTH ? sampleOf(draft, type, key, depth + 1) : undefined;
  switch (node.type) {
    case 'TSStringKeyword':
    case 'TSUnknownKeyword':
    case 'TSAnyKeyword':
      return `'${inWords(name)}'`;
    case 'TSNumberKeyword':
      return '1';
    case 'TSBooleanKeyword':
      return 'false';
    case 'TSNullKeyword':
      return 'null';
    case 'TSArrayType':
      return '[]';
    case 'TSObjectKeyword':
      return '{}';
    case 'TSLiteralType':
      return 'raw' in node.literal ? node.literal.raw?.replace(/^"([^'\\]*)"$/, "'$1'") : undefined;
    case 'TSUnionType':
      return node.types.map((type) => inner(type)).find(Boolean);
    case 'TSTypeLiteral':
      return objectOf(node.members, inner);
    case 'TSInterfaceDeclaration':
      return node.extends.length === 0 ? objectOf(node.body.body, inner) : undefined;
    case 'TSTypeAliasDeclaration':
    case 'TSParenthesizedType':
      return inner(node.typeAnnotation);
    case 'TSFunctionType': {
      const result = node.returnType.typeAnnotation;
      if (result.type === 'TSVoidKeyword') return '() => {}';
      if (result.type === 'TSTypeReference' && nameOf(result.typeName) === 'Promise')
        return '() => new Promise(() => {})';
      const value = inner(result);
      return value && `() => ${value.startsWith('{') ? `(${value})` : value}`;
    }
    case 'TSTypeReference': {
      const type = nameOf(node.typeName) ?? '';
      if (type.endsWith('ReactNode')) return `'${inWords(name)}'`;
      if (/(?:ReactElement|JSX\.Element)$/.test(type)) return '<span />';
      if (/(?:EventHandler|Dispatch)$/.test(type)) return '() => {}';
      if (type.endsWith('Array')) return '[]';
      if (/(?:^Partial|CSSProperties)$/.test(type)) return '{}';
      if (type === 'Record') return node.typeArguments?.params[0]?.type === 'TSStringKeyword' ? '{}' : undefined;
      if (type === 'Date') return 'new Date(0)';
      const declared = isVariableName(type) ? exportedType(draft, type) : undefined;
      return declared && inner(declared.node);
    }
    default:
      return undefined;
  }
}

/** A value for each prop that has to be given, for a test or a story. */
export function requiredSamples(
  draft: Draft,
  props: Pick<Prop, 'name' | 'node' | 'optional'>[],
  isTyped: boolean,
): [name: string, code: string][] {
  return props
    .filter(({ optional }) => !optional)
    .map(({ name, node }) => [name, sampleOf(draft, node, name) ?? (isTyped ? '{} as never' : '{}')]);
}

/** Samples as JSX attributes, each with a space before it. */
export function attributesOf(samples: [name: string, code: string][]): string {
  return samples
    .map(([name, code]) => ` ${name}=${/^'[\w -]*'$/.test(code) ? `"${code.slice(1, -1)}"` : `{${code}}`}`)
    .join('');
}

/** The props that an existing component's type demands, as far as its own file declares them. */
export function demandedProps(source: SourceFile, component: string): Pick<Prop, 'name' | 'node' | 'optional'>[] {
  const declarations = new Map(
    [...walk(source.program)].flatMap((node) => ('id' in node ? [[nameOf(node.id), node]] : [])),
  );
  const declaration = declarations.get(component);
  const annotation = declaration && findAll(declaration, 'TSTypeAnnotation')[0];
  // The type of the variable or of a parameter, not one in the body.
  if (!annotation || ancestorsOf(annotation).some(({ type }) => type === 'BlockStatement')) return [];
  const named = findAll(annotation, 'TSTypeReference')
    .filter((reference) => !ancestorsOf(reference).some(({ type }) => type === 'TSPropertySignature'))
    .flatMap(({ typeName }) => declarations.get(nameOf(typeName)) ?? []);
  return [annotation, ...named.slice(0, 1)]
    .flatMap((type) => [...walk(type, (node) => node.type !== 'TSPropertySignature')])
    .flatMap((member) => {
      const node = member.type === 'TSPropertySignature' && !member.optional && member.typeAnnotation?.typeAnnotation;
      const name = keyOf(member) ?? '';
      return node && isVariableName(name) ? { name, node } : [];
    });
}
