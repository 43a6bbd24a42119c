import type { Node } from 'oxc-parser';
import { distinct } from '../../core/grouped.ts';
import { ancestorsOf, childrenOf, isFunction, keyOf, unwrapped } from '../../source/syntax/walk.ts';
import { scopeOf } from '../tracing/scopes.ts';
import type { Code } from './code.ts';

/** One step of `order.lines[at].price`. */
export interface Step {
  /** All of it up to here, as the source spells it. */
  label: string;
  key: string;
  /** The key is what the variable of that name holds. */
  isVariable?: boolean;
}

export interface Read {
  steps: [Step, ...Step[]];
  /** Its last step is called, or assigned to. */
  use?: 'call' | 'write';
}

/** What a template's compiler puts before its names. */
const IMPLIED = /^(?:\$setup|\$props|\$data|_ctx|__props)$/;

function stepsOf(given: Node, code: Code): Read['steps'] | undefined {
  const node = unwrapped(given);
  if (node.type === 'ThisExpression') return [{ label: 'this', key: 'this' }];
  if (node.type === 'Identifier')
    return scopeOf(node.name, node) ? [{ label: IMPLIED.test(node.name) ? '' : node.name, key: node.name }] : undefined;
  if (node.type !== 'MemberExpression' || node.property.type === 'PrivateIdentifier') return undefined;
  const { property, computed } = node;
  const variable =
    computed && property.type === 'Identifier' && scopeOf(property.name, node) ? property.name : undefined;
  const [steps, key] = [stepsOf(node.object, code), variable ?? keyOf(node)];
  if (!steps || key === undefined) return undefined;
  const before = steps.at(-1)?.label;
  const label = before ? before + (computed ? `[${code.text.slice(property.start, property.end)}]` : `.${key}`) : key;
  return [...steps, { label, key, isVariable: variable !== undefined }];
}

/** What the line at an offset reads of the user's own variables, without what its callbacks do. */
export function readsAt(code: Code, offset: number): Read[] {
  const [line, here] = [code.lineAround(offset), code.nodeAt(offset)];
  const around = here ? [here, ...ancestorsOf(here)] : [];
  const visit = (node: Node | null | undefined, use?: Read['use']): Read[] => {
    if (!node || node.end <= line.start || node.start >= line.end) return [];
    if (isFunction(node)) return around.includes(node) ? visit(node.body) : [];
    const steps = stepsOf(node, code);
    if (steps) {
      const keys = steps
        .filter(({ isVariable }) => isVariable)
        .map(({ key }): Read => ({ steps: [{ label: key, key }] }));
      return [{ steps, use }, ...keys];
    }
    switch (node.type) {
      case 'VariableDeclarator':
        return visit(node.init);
      case 'CatchClause':
        return visit(node.body);
      case 'Property':
        return visit(node.value);
      case 'MemberExpression':
        return [...visit(node.object), ...(node.computed ? visit(node.property) : [])];
      case 'AssignmentExpression':
        return [...visit(node.left, node.operator === '=' ? 'write' : undefined), ...visit(node.right)];
      case 'CallExpression':
        return [...visit(node.callee, 'call'), ...node.arguments.flatMap((one) => visit(one))];
      default:
        return childrenOf(node).flatMap((child) => visit(child));
    }
  };
  return here ? distinct(visit(code.program), ({ steps }) => steps.at(-1)?.label ?? '') : [];
}

/** `throw error` says nothing of the line that made it, which is the one that its stack names. */
export function isRethrowAt(code: Code, offset: number): boolean {
  const node = code.nodeAt(offset);
  return (
    node?.type === 'ThrowStatement' &&
    node.argument.type !== 'NewExpression' &&
    node.argument.type !== 'Literal' &&
    node.argument.type !== 'ObjectExpression'
  );
}
