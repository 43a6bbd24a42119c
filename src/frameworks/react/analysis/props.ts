import type { Node } from 'oxc-parser';
import type { SourceFile } from '../../../source/syntax/source-file.ts';
import {
  ancestorsOf,
  findAll,
  isFunction,
  keyOf,
  nameOf,
  walk,
  type FunctionNode,
  type NodeOf,
} from '../../../source/syntax/walk.ts';
import { warning, type Finding } from './finding.ts';
import { declarationOf, functionName, hasJsx, isComponent, wrapperOf } from './functions.ts';

const PASSES_PROPS_ON = /^(?:React\.)?(?:Readonly|Partial|Required|PropsWithChildren|FC|FunctionComponent|VFC)$/;

/** Whether an identifier reads a variable, rather than naming a property. */
function isReference(node: Node): boolean {
  const { parent } = node;
  if (!parent || parent.type === 'JSXAttribute') return false;
  const isName = ('property' in parent && parent.property === node) || ('key' in parent && parent.key === node);
  return !isName || ('computed' in parent && parent.computed);
}

function referencesTo(binding: Node, fn: FunctionNode): Node[] {
  const name = nameOf(binding);
  const isSame = (node: Node): boolean =>
    (node.type === 'Identifier' || node.type === 'JSXIdentifier') && node.name === name;
  const isHostTag = (node: Node): boolean =>
    node.type === 'JSXIdentifier' && /^[a-z]/.test(node.name) && node.parent?.type !== 'JSXMemberExpression';
  return [...walk(fn)].filter(
    (node) => isSame(node) && node.start !== binding.start && isReference(node) && !isHostTag(node),
  );
}

function withoutDefault(pattern: Node): Node {
  return pattern.type === 'AssignmentPattern' ? pattern.left : pattern;
}

interface Usage {
  /** The props that the component names. */
  named: Set<string | undefined>;
  /** Taken out of the props, and then never used. */
  idle: NodeOf<'Property'>[];
  /** The props go on as a whole, so any of them may be used. */
  escapes: boolean;
}

function noteUsage(pattern: Node, fn: FunctionNode, usage: Usage): void {
  if (pattern.type === 'ObjectPattern') {
    // Naming a prop beside a rest element is the way to keep it out of the rest.
    const hasRest = pattern.properties.some(({ type }) => type === 'RestElement');
    usage.escapes ||= hasRest;
    for (const property of pattern.properties) {
      if (property.type === 'RestElement') continue;
      usage.named.add(keyOf(property));
      const binding = withoutDefault(property.value);
      const isIdle =
        binding.type === 'Identifier' && !binding.name.startsWith('_') && referencesTo(binding, fn).length === 0;
      if (isIdle && !hasRest) usage.idle.push(property);
    }
    return;
  }
  usage.escapes ||= pattern.type !== 'Identifier' || pattern.name.startsWith('_');
  for (const { parent } of referencesTo(pattern, fn)) {
    if (parent?.type === 'VariableDeclarator' && parent.id.type === 'ObjectPattern') noteUsage(parent.id, fn, usage);
    else if (parent && keyOf(parent) !== undefined && parent.type.endsWith('MemberExpression'))
      usage.named.add(keyOf(parent));
    else usage.escapes = true;
  }
}

/** The members that a type lists for this component alone. A type that others use may list more than one needs. */
function membersOf(type: Node | null | undefined, source: SourceFile): Node[] {
  if (type?.type === 'TSTypeAnnotation') return membersOf(type.typeAnnotation, source);
  if (type?.type === 'TSTypeLiteral') return type.members;
  if (type?.type === 'TSIntersectionType') return type.types.flatMap((part) => membersOf(part, source));
  if (type?.type !== 'TSTypeReference') return [];
  const name = nameOf(type.typeName) ?? '';
  if (PASSES_PROPS_ON.test(name)) return membersOf(type.typeArguments?.params[0], source);
  const declaration = declarationOf(name, type);
  const statementOf = (node: Node): Node | undefined => ancestorsOf(node).at(-2);
  const others = findAll(source.program, 'Identifier').filter(
    (node) =>
      node.name === name &&
      node.parent?.type !== 'ExportSpecifier' &&
      node.parent?.type !== 'TSIndexedAccessType' &&
      node.parent !== declaration &&
      statementOf(node) !== statementOf(type),
  );
  if (others.length > 0) return [];
  if (declaration?.type === 'TSInterfaceDeclaration') return declaration.body.body;
  return declaration?.type === 'TSTypeAliasDeclaration' ? membersOf(declaration.typeAnnotation, source) : [];
}

/** From the parameter's type, `FC<Props>`, `forwardRef<Ref, Props>` or `propTypes`. */
function declaredProps(fn: FunctionNode, source: SourceFile): Node[] {
  const [parameter] = fn.params;
  const holder = wrapperOf(fn).parent;
  const wrapper = fn.parent?.type === 'CallExpression' ? fn.parent : undefined;
  const annotated = [
    parameter && withoutDefault(parameter),
    holder?.type === 'VariableDeclarator' ? holder.id : undefined,
  ];
  const [own, variable] = annotated.map((node) => (node && 'typeAnnotation' in node ? node.typeAnnotation : undefined));
  const generic = wrapper?.typeArguments?.params[nameOf(wrapper.callee)?.endsWith('forwardRef') ? 1 : 0];
  const propTypes = findAll(source.program, 'AssignmentExpression').find(
    ({ left }) => nameOf(left) === `${functionName(fn)}.propTypes`,
  )?.right;
  return propTypes?.type === 'ObjectExpression' ? propTypes.properties : membersOf(own ?? generic ?? variable, source);
}

/** Whether `memo` is given a comparison, which may read props that the component does not. */
function hasComparison(fn: FunctionNode, source: SourceFile): boolean {
  const isThis = (node: Node | undefined): boolean => node === fn || (nameOf(node) ?? '') === functionName(fn);
  return findAll(source.program, 'CallExpression').some(
    ({ callee, arguments: args }) => nameOf(callee)?.endsWith('memo') && args.length > 1 && isThis(args[0]),
  );
}

function unusedProps(fn: FunctionNode, source: SourceFile): Finding[] {
  const usage: Usage = { named: new Set(['key', 'ref', undefined]), idle: [], escapes: hasComparison(fn, source) };
  if (fn.params[0]) noteUsage(withoutDefault(fn.params[0]), fn, usage);
  const unread = usage.escapes ? [] : declaredProps(fn, source).filter((member) => !usage.named.has(keyOf(member)));
  const component = functionName(fn) ?? 'the component';
  return [...usage.idle, ...unread].map((node) =>
    warning(node, 'unused-prop', `${component} never uses its prop ${keyOf(node)}`),
  );
}

export function propFindings(source: SourceFile): Finding[] {
  const components = [...walk(source.program)].filter(isFunction).filter((fn) => isComponent(fn) && hasJsx(fn));
  return components.flatMap((fn) => unusedProps(fn, source));
}
