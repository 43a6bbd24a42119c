import type { ArrowFunctionExpression, Function as FunctionSyntax, Node } from 'oxc-parser';

export type FunctionNode = FunctionSyntax | ArrowFunctionExpression;
export type NodeOf<Type extends Node['type']> = Extract<Node, { type: Type }>;

function isNode(value: unknown): value is Node {
  return typeof value === 'object' && value !== null && 'type' in value;
}

export function childrenOf(node: Node): Node[] {
  const children: Node[] = [];
  for (const key in node) {
    if (key === 'parent') continue;
    const value: unknown = node[key as keyof Node];
    if (isNode(value)) children.push(value);
    else if (Array.isArray(value)) for (const item of value) if (isNode(item)) children.push(item);
  }
  return children;
}

/** A node and all below it, in source order. `enters` may keep the walk out of a node below the root. */
export function* walk(root: Node, enters: (node: Node) => boolean = () => true): Generator<Node> {
  const pending = [root];
  for (let node = pending.pop(); node; node = pending.pop()) {
    yield node;
    if (node === root || enters(node)) for (const child of childrenOf(node).toReversed()) pending.push(child);
  }
}

export function findAll<Type extends Node['type']>(root: Node, type: Type): NodeOf<Type>[] {
  return [...walk(root)].filter((node): node is NodeOf<Type> => node.type === type);
}

/** The nodes around a node, nearest first. */
export function ancestorsOf(node: Node): Node[] {
  const ancestors: Node[] = [];
  for (let above = node.parent; above; above = above.parent) ancestors.push(above);
  return ancestors;
}

export function isFunction(node: Node | null | undefined): node is FunctionNode {
  return ['FunctionDeclaration', 'FunctionExpression', 'ArrowFunctionExpression'].includes(node?.type ?? '');
}

/** An expression without what does not change its value: `as`, `satisfies`, `!` and the mark of an optional chain. */
export function unwrapped(node: Node): Node {
  switch (node.type) {
    case 'TSAsExpression':
    case 'TSSatisfiesExpression':
    case 'TSNonNullExpression':
    case 'TSTypeAssertion':
    case 'TSInstantiationExpression':
    case 'ChainExpression':
      return unwrapped(node.expression);
    default:
      return node;
  }
}

/** The text of a string literal, or of a template without placeholders. */
export function stringOf(node: Node | null | undefined): string | undefined {
  const bare = node && unwrapped(node);
  if (bare?.type === 'Literal' && typeof bare.value === 'string') return bare.value;
  if (bare?.type !== 'TemplateLiteral' || bare.expressions.length > 0) return undefined;
  return bare.quasis[0]?.value.cooked ?? undefined;
}

/** A name as it is written, dots included: `React.useState`, `Tabs.Item`. */
export function nameOf(node: Node | null | undefined): string | undefined {
  const bare = node && unwrapped(node);
  switch (bare?.type) {
    case 'Identifier':
    case 'JSXIdentifier':
    case 'PrivateIdentifier':
      return bare.name;
    case 'TSQualifiedName':
      return `${nameOf(bare.left)}.${bare.right.name}`;
    case 'MemberExpression':
    case 'JSXMemberExpression': {
      const [object, key] = [nameOf(bare.object), keyOf(bare)];
      return object && key && `${object}.${key}`;
    }
    default:
      return undefined;
  }
}

/** The fixed key of a property, a class or type member, or a member access. */
export function keyOf(node: Node): string | undefined {
  const key = 'property' in node ? node.property : 'key' in node ? node.key : undefined;
  if (key?.type === 'Literal') return String(key.value);
  return 'computed' in node && node.computed ? stringOf(key) : nameOf(key);
}
