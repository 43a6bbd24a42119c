import type { Node } from 'oxc-parser';
import type { SourceFile } from '../../../source/syntax/source-file.ts';
import { ancestorsOf, findAll, keyOf, nameOf, type FunctionNode, type NodeOf } from '../../../source/syntax/walk.ts';
import { error, warning, type Finding } from './finding.ts';
import {
  enclosingFunction,
  functionAt,
  functionName,
  hookOf,
  isComponent,
  isHookName,
  ownNodes,
  wrapperOf,
} from './functions.ts';

/** Functions whose callbacks run after a render, or any number of times during one. */
const CALLS_BACK =
  /^(?:use(?:Layout|Insertion)?Effect|useMemo|useCallback|useState|useReducer|map|flatMap|forEach|filter|reduce|find|some|every|then|catch|setTimeout|setInterval|addEventListener)$/;

type HookCall = NodeOf<'CallExpression'>;

/** How `parent` keeps its child from running exactly once. */
function guardOf(parent: Node, child: Node): string | undefined {
  switch (parent.type) {
    case 'IfStatement':
    case 'ConditionalExpression':
      return parent.test === child ? undefined : 'conditionally';
    case 'LogicalExpression':
    case 'AssignmentPattern':
      return parent.right === child ? 'conditionally' : undefined;
    case 'SwitchCase':
      return 'conditionally';
    case 'TryStatement':
      return parent.finalizer === child || !parent.handler ? undefined : 'inside try/catch';
    case 'ForOfStatement':
    case 'ForInStatement':
      return parent.right === child ? undefined : 'in a loop';
    case 'ForStatement':
    case 'WhileStatement':
    case 'DoWhileStatement':
      return 'init' in parent && parent.init === child ? undefined : 'in a loop';
    default:
      return undefined;
  }
}

function orderFinding(call: HookCall, hook: string, fn: FunctionNode, source: SourceFile): Finding | undefined {
  const chain = [call, ...ancestorsOf(call)];
  const guard = chain
    .slice(0, chain.indexOf(fn))
    .map((child) => child.parent && guardOf(child.parent, child))
    .find(Boolean);
  if (guard)
    return error(
      call,
      'conditional-hook',
      `${hook} is called ${guard}; hooks must run in the same order at every render`,
    );
  const exit = ownNodes(fn).find((node) => node.type === 'ReturnStatement' && node.end <= call.start);
  return (
    exit &&
    error(
      call,
      'conditional-hook',
      `${hook} is called after the early return on line ${source.placeAt(exit.start).line}; move it above`,
    )
  );
}

/** Why a function that is no component or hook must not call one. Undefined if a library may render it as a component. */
function placeFinding(call: HookCall, hook: string, fn: FunctionNode): Finding | undefined {
  const holder = wrapperOf(fn).parent;
  const misplaced = (where: string): Finding =>
    error(
      call,
      'misplaced-hook',
      `${hook} is called ${where}; call it at the top level of a function component or hook`,
    );
  if (holder?.type === 'MethodDefinition' || holder?.type === 'PropertyDefinition') {
    const owner = holder.parent?.parent;
    const isClassComponent = owner && 'superClass' in owner && nameOf(owner.superClass)?.endsWith('Component');
    return isClassComponent ? misplaced('in a class component') : undefined;
  }
  const attribute = holder?.parent?.type === 'JSXAttribute' ? nameOf(holder.parent.name) : undefined;
  if (/^on[A-Z]/.test(attribute ?? '')) return misplaced(`in the ${attribute} handler`);
  const callee = holder?.type === 'CallExpression' ? (keyOf(holder.callee) ?? nameOf(holder.callee)) : undefined;
  if (callee !== undefined) {
    const makesComponent =
      callee === 'useCallback' &&
      holder?.parent?.type === 'VariableDeclarator' &&
      /^(?:use)?[A-Z]/.test(nameOf(holder.parent.id) ?? '');
    return CALLS_BACK.test(callee) && !makesComponent ? misplaced(`in a callback of ${callee}`) : undefined;
  }
  const name = functionName(fn);
  if (name === undefined || holder?.type === 'Property' || holder?.type === 'AssignmentExpression') return undefined;
  const outer = enclosingFunction(fn);
  if (outer && (isComponent(outer) || isHookName(functionName(outer))))
    return misplaced(`in the nested function ${name}`);
  return warning(
    call,
    'misplaced-hook',
    `${hook} is called in ${name}, which is named as neither a component nor a hook`,
  );
}

/** A function of this file that is named like a hook but calls none is an ordinary function. */
function isOrdinary(call: HookCall): boolean {
  const declared = functionAt(call.callee);
  return (
    declared !== undefined &&
    !findAll(declared, 'CallExpression').some(({ callee }) => /(?:^|\.)use(?:[A-Z]\w*)?$/.test(nameOf(callee) ?? ''))
  );
}

export function hookFindings(source: SourceFile): Finding[] {
  return findAll(source.program, 'CallExpression').flatMap((call) => {
    const hook = hookOf(call);
    if (!hook || isOrdinary(call)) return [];
    const fn = enclosingFunction(call);
    if (!fn) return error(call, 'misplaced-hook', `${hook} is called outside any component or hook`);
    if (!isComponent(fn) && !isHookName(functionName(fn))) {
      return placeFinding(call, hook, fn) ?? orderFinding(call, hook, fn, source) ?? [];
    }
    if (fn.async)
      return error(call, 'misplaced-hook', `${hook} is called in an async function, where hooks do not work`);
    return orderFinding(call, hook, fn, source) ?? [];
  });
}
