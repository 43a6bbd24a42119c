import type { Node } from 'oxc-parser';
import { childrenOf, keyOf, nameOf, type FunctionNode } from '../../source/syntax/walk.ts';

// Compiled code calls `useEffect` as `(0, _react.useEffect)(…)`, and wraps functions to name or to cache them.

const MADE_UP = /^(?:t\d+|_temp\d*|_c\d*|__.*|default)$/;
const TIMERS = /^(?:set(?:Timeout|Interval|Immediate)|request\w+|queueMicrotask|watch\w*)$/;
const DRAWS = /^_?(?:jsx(?:s|DEV)?|createElement|create(?:Element)?(?:VNode|Block)|ssrRender\w+)\d*$/;

export function calleeName(call: Node): string {
  if (call.type !== 'CallExpression' && call.type !== 'NewExpression') return '';
  const callee = call.callee.type === 'SequenceExpression' ? call.callee.expressions.at(-1) : call.callee;
  return (callee?.type === 'Identifier' ? callee.name : callee && keyOf(callee)) ?? '';
}

export function drawsElement(node: Node): boolean {
  if (node.type !== 'CallExpression' || !DRAWS.test(calleeName(node))) return false;
  return node.callee.type !== 'MemberExpression' || !/document$/i.test(nameOf(node.callee.object) ?? '');
}

/** Whether its value may be an element. A handler that only passes one on draws nothing. */
export function isElement(node: Node | null): boolean {
  const isChoice = /^(?:Conditional|Logical|Sequence|Array)Expression$/.test(node?.type ?? '');
  return !!node && (isChoice ? childrenOf(node).some(isElement) : drawsElement(node));
}

/** The outermost expression that stands for the function itself. */
function outermost(node: Node): Node {
  const { parent } = node;
  if (!parent) return node;
  const holder = parent.type === 'Property' ? parent.parent : undefined;
  if (holder?.parent?.type === 'MemberExpression' && holder.parent.object === holder) return outermost(holder.parent);
  const isCache =
    parent.type === 'AssignmentExpression' && parent.left.type === 'MemberExpression' && parent.left.computed;
  const isChoice = parent.type === 'LogicalExpression' || parent.type === 'ConditionalExpression';
  const isAlias =
    parent.type === 'AssignmentExpression' && parent.left.type === 'Identifier' && /^_c\d*$/.test(parent.left.name);
  const isNaming = /^(?:__name|_s\d*|_with(?:Modifiers|Keys))$/.test(calleeName(parent));
  return isCache || isChoice || isAlias || isNaming ? outermost(parent) : node;
}

function givenName(node: Node): string | undefined {
  const { parent } = outermost(node);
  switch (parent?.type) {
    case 'VariableDeclarator':
      return parent.id.type === 'Identifier' ? parent.id.name : undefined;
    case 'AssignmentExpression':
    case 'AssignmentPattern':
      return parent.left.type === 'Identifier' ? parent.left.name : keyOf(parent.left);
    case 'Property':
    case 'PropertyDefinition':
      return keyOf(parent);
    case 'MethodDefinition': {
      const owner = parent.parent?.parent;
      const className = owner && 'id' in owner && owner.id?.type === 'Identifier' ? `${owner.id.name}.` : '';
      return className + (keyOf(parent) ?? '');
    }
    default:
      return undefined;
  }
}

/** The call that it is an argument of. */
export function callAround(fn: FunctionNode): Node | undefined {
  const argument = outermost(fn);
  const { parent } = argument;
  const isCall = parent?.type === 'CallExpression' || parent?.type === 'NewExpression';
  return isCall && parent.callee !== argument ? parent : undefined;
}

/** Its own name, or what it is assigned to, also through a wrapper such as `useCallback`, or else `map callback`. */
export function nameOfFunction(fn: FunctionNode): string {
  const call = callAround(fn);
  const callee = call ? calleeName(call) : '';
  const isWrapper =
    call?.type === 'CallExpression' &&
    !TIMERS.test(callee) &&
    (call.callee.type !== 'MemberExpression' || /^(?:use[A-Z]|memo$|forwardRef$)/.test(callee));
  const names = [fn.id?.name, givenName(fn), isWrapper ? givenName(call) : undefined];
  return (
    names.find((name) => name && !MADE_UP.test(name)) ??
    (callee ? `${callee.replace(/^_+/, '')} callback` : 'anonymous')
  );
}
