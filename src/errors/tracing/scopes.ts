import type { Node } from 'oxc-parser';
import { ancestorsOf, childrenOf, isFunction, keyOf } from '../../source/syntax/walk.ts';

/** A name and the keys that are read from it: `['order', 'lines', 'length']`. */
export type NamePath = [string, ...string[]];

export function boundBy(pattern: Node | null): string[] {
  switch (pattern?.type) {
    case 'Identifier':
      return [pattern.name];
    case 'AssignmentPattern':
      return boundBy(pattern.left);
    case 'RestElement':
      return boundBy(pattern.argument);
    case 'Property':
      return boundBy(pattern.value);
    case 'ObjectPattern':
    case 'ArrayPattern':
      return childrenOf(pattern).flatMap(boundBy);
    default:
      return [];
  }
}

/** The variables that a node declares for what is inside it. One that holds a function says nothing. */
export function declaredIn(node: Node, before = Infinity): string[] {
  if (isFunction(node)) return node.params.flatMap(boundBy);
  if (node.type === 'CatchClause') return boundBy(node.param);
  return childrenOf(node)
    .map((child) => (child.type === 'ExportNamedDeclaration' && child.declaration) || child)
    .flatMap((child) => (child.type === 'VariableDeclaration' ? child.declarations : []))
    .flatMap(({ id, init, end }) => (end <= before && !isFunction(init) ? boundBy(id) : []));
}

const declared = new WeakMap<Node, Set<string>>();

/** Undefined for an import, a function or a global, which may be a getter of the window's. */
export function scopeOf(name: string, at: Node): Node | undefined {
  return ancestorsOf(at).find((scope) => {
    if (!declared.has(scope)) declared.set(scope, new Set(declaredIn(scope)));
    return declared.get(scope)?.has(name);
  });
}

function pathOf(node: Node): NamePath | undefined {
  if (node.type === 'Identifier') return [node.name];
  if (node.type === 'ThisExpression') return ['this'];
  if (node.type !== 'MemberExpression' || node.property.type === 'PrivateIdentifier') return undefined;
  const [object, key] = [pathOf(node.object), keyOf(node)];
  return object && key !== undefined ? [...object, key] : undefined;
}

/** What an expression reads, in order, without what its callbacks do. */
export function readBy(node: Node | null | undefined): NamePath[] {
  if (!node || isFunction(node)) return [];
  const path = pathOf(node);
  if (path) return [path];
  if (node.type === 'Property') return readBy(node.value);
  if (node.type === 'MemberExpression')
    return [...readBy(node.object), ...(node.computed ? readBy(node.property) : [])];
  if (node.type !== 'CallExpression' && node.type !== 'NewExpression') return childrenOf(node).flatMap(readBy);
  const owner = node.callee.type === 'MemberExpression' ? node.callee.object : undefined;
  // `onSave?.()` may be why nothing happened.
  const isOptional = node.type === 'CallExpression' && node.optional;
  return [isOptional ? node.callee : owner, ...node.arguments].flatMap(readBy);
}
