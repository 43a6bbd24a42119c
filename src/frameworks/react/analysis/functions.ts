import type { Node } from 'oxc-parser';
import { boundNames } from '../../../source/syntax/module-shape.ts';
import {
  ancestorsOf,
  isFunction,
  keyOf,
  nameOf,
  unwrapped,
  walk,
  type FunctionNode,
  type NodeOf,
} from '../../../source/syntax/walk.ts';

const COMPONENT_WRAPPER = /^(?:React\.)?(?:memo|forwardRef|observer)$/;

/** The outermost node that still stands for a function: itself, a cast, or `memo(forwardRef(…))` around it. */
export function wrapperOf(node: Node): Node {
  const { parent } = node;
  const isWrapped =
    parent?.type === 'CallExpression' &&
    parent.arguments[0] === node &&
    COMPONENT_WRAPPER.test(nameOf(parent.callee) ?? '');
  return parent && (isWrapped || unwrapped(parent) !== parent) ? wrapperOf(parent) : node;
}

/** A function's own name, or that of the variable or property that it is given to. */
export function functionName(fn: FunctionNode): string | undefined {
  const holder = wrapperOf(fn).parent;
  if (holder?.type === 'VariableDeclarator') return nameOf(holder.id);
  if (holder?.type === 'AssignmentExpression') return keyOf(holder.left) ?? nameOf(holder.left);
  return fn.id?.name ?? (holder?.type === 'Property' ? keyOf(holder) : undefined);
}

export function isHookName(name: string | undefined): boolean {
  return /^use[A-Z0-9]/.test(name ?? '');
}

export function isComponent(fn: FunctionNode): boolean {
  const name = functionName(fn);
  if (isHookName(name)) return false;
  if (wrapperOf(fn).type === 'CallExpression' || /^_?[A-Z]/.test(name ?? '') || /^[A-Z]/.test(fn.id?.name ?? ''))
    return true;
  const isDefault = (node: Node): boolean =>
    node.type === 'ExportDefaultDeclaration' &&
    (node.declaration === fn || (name !== undefined && nameOf(node.declaration) === name));
  const program = ancestorsOf(fn).at(-1);
  return program?.type === 'Program' && program.body.some(isDefault) && hasJsx(fn);
}

export function hasJsx(root: Node): boolean {
  return [...walk(root)].some(({ type }) => type === 'JSXElement' || type === 'JSXFragment');
}

export function enclosingFunction(node: Node): FunctionNode | undefined {
  return ancestorsOf(node).find(isFunction);
}

/** The nodes that run when a function is called, leaving out the functions inside it. */
export function ownNodes(fn: Node): Node[] {
  return [...walk(fn, (node) => !isFunction(node))];
}

/** The hook that a call names: `useState` for `React.useState()`. Not `jest.useFakeTimers()`. */
export function hookOf(call: NodeOf<'CallExpression'>): string | undefined {
  return /^(?:[A-Z]\w*\.)?(use[A-Z0-9]\w*)$/.exec(nameOf(call.callee) ?? '')?.[1];
}

/** What declares the name that a node uses: a statement, or the function whose parameter it is. */
export function declarationOf(name: string, from: Node): Node | undefined {
  for (const around of ancestorsOf(from)) {
    if (isFunction(around) && around.params.some((parameter) => boundNames(parameter).includes(name))) return around;
    if (around.type !== 'BlockStatement' && around.type !== 'Program') continue;
    const statements = around.body.map(
      (statement): Node => ('declaration' in statement && statement.declaration) || statement,
    );
    const found = statements.find((statement) => boundNames(statement).includes(name));
    if (found) return found;
  }
  return undefined;
}

/** The function that an expression is, or names in this file. */
export function functionAt(expression: Node): FunctionNode | undefined {
  const node = unwrapped(expression);
  if (isFunction(node)) return node;
  const declaration = node.type === 'Identifier' ? declarationOf(node.name, node) : undefined;
  if (declaration?.type === 'FunctionDeclaration')
    return declaration.id?.name === nameOf(node) ? declaration : undefined;
  const init =
    declaration?.type === 'VariableDeclaration'
      ? declaration.declarations.find(({ id }) => nameOf(id) === nameOf(node))?.init
      : undefined;
  const value = init?.type === 'CallExpression' && hookOf(init) === 'useCallback' ? init.arguments[0] : init;
  return isFunction(value) ? value : undefined;
}
