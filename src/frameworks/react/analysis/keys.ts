import type { Node } from 'oxc-parser';
import type { SourceFile } from '../../../source/syntax/source-file.ts';
import { ancestorsOf, keyOf, nameOf, unwrapped, walk, type NodeOf } from '../../../source/syntax/walk.ts';
import { warning, type Finding } from './finding.ts';
import { declarationOf, functionAt, ownNodes } from './functions.ts';

type Jsx = NodeOf<'JSXElement' | 'JSXFragment'>;

const CHANGES_EVERY_RENDER = /^(?:Math\.random|Date\.now|crypto\.randomUUID|uuid(?:v4)?|nanoid)$/;

/** The elements that an expression may be. */
function elementsIn(expression: Node | null): Jsx[] {
  const node = expression && unwrapped(expression);
  if (node?.type === 'JSXElement' || node?.type === 'JSXFragment') return [node];
  if (node?.type === 'ConditionalExpression') return [node.consequent, node.alternate].flatMap(elementsIn);
  return node?.type === 'LogicalExpression' ? elementsIn(node.right) : [];
}

function returnedBy(callback: Node | undefined): Jsx[] {
  const fn = callback && functionAt(callback);
  if (!fn) return [];
  return [fn.body, ...ownNodes(fn).flatMap((node) => (node.type === 'ReturnStatement' ? [node.argument] : []))].flatMap(
    elementsIn,
  );
}

/** Whether an array is given to JSX as one child, directly or through a variable of its own. */
function isRendered(array: Node): boolean {
  const { parent } = array;
  if (parent?.type === 'JSXExpressionContainer') return parent.parent?.type !== 'JSXAttribute';
  if (parent?.type === 'ConditionalExpression' || parent?.type === 'LogicalExpression') return isRendered(parent);
  return parent?.type === 'VariableDeclarator' && isRenderedVariable(parent.id);
}

function isRenderedVariable(variable: Node): boolean {
  const name = variable.type === 'Identifier' ? variable.name : undefined;
  const declaration = name && declarationOf(name, variable);
  const block = declaration && declaration.parent;
  if (!block) return false;
  return [...walk(block)].some(
    (node) =>
      node.type === 'Identifier' &&
      node.name === name &&
      node.parent?.type !== 'VariableDeclarator' &&
      isRendered(node),
  );
}

/** The elements that a node puts into a list. */
function listItems(node: Node): Jsx[] {
  if (node.type === 'ArrayExpression') {
    const items = node.elements.flatMap(elementsIn);
    return items.length > 0 && isRendered(node) ? items : [];
  }
  if (node.type !== 'CallExpression') return [];
  const callee = unwrapped(node.callee);
  const method = keyOf(callee);
  if (nameOf(callee) === 'Array.from') return returnedBy(node.arguments[1]);
  if (method === 'push' && callee.type === 'MemberExpression') {
    const items = node.arguments.flatMap(elementsIn);
    return items.length > 0 && isRenderedVariable(callee.object) ? items : [];
  }
  // React.Children gives keys by itself, and a list that is mapped again gets its keys there.
  const isKeyed = [node, ...ancestorsOf(node)].some(
    (around) => around.type === 'CallExpression' && /\bChildren\.(?:toArray|map)$/.test(nameOf(around.callee) ?? ''),
  );
  const isMappedAgain = node.parent?.type === 'MemberExpression' && keyOf(node.parent) === 'map';
  return (method === 'map' || method === 'flatMap') && !isKeyed && !isMappedAgain ? returnedBy(node.arguments[0]) : [];
}

function keyFinding(item: Jsx): Finding | undefined {
  if (item.type === 'JSXFragment')
    return warning(item, 'missing-key', '<> in a list cannot have a key: use <Fragment key={…}>');
  const { attributes, name } = item.openingElement;
  const key = attributes.find((attribute) => attribute.type === 'JSXAttribute' && nameOf(attribute.name) === 'key');
  if (key) {
    const isUnstable = [...walk(key)].some(
      (node) => node.type === 'CallExpression' && CHANGES_EVERY_RENDER.test(nameOf(node.callee) ?? ''),
    );
    return isUnstable
      ? warning(key, 'unstable-key', 'this key changes at every render, so the item is remounted and loses its state')
      : undefined;
  }
  // Prop getters, such as `getRowProps()`, supply a key.
  const mayBeSpreadIn = attributes.some(
    (attribute) =>
      attribute.type === 'JSXSpreadAttribute' &&
      (attribute.argument.type === 'CallExpression' || /props$/i.test(nameOf(attribute.argument) ?? '')),
  );
  return mayBeSpreadIn ? undefined : warning(item, 'missing-key', `<${nameOf(name)}> in a list has no key`);
}

export function keyFindings(source: SourceFile): Finding[] {
  return [...new Set([...walk(source.program)].flatMap(listItems))].flatMap((item) => keyFinding(item) ?? []);
}
