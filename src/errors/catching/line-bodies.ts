import type { Node } from 'oxc-parser';
import { isFunction, keyOf, type FunctionNode } from '../../source/syntax/walk.ts';
import { boundBy, scopeOf } from '../tracing/scopes.ts';

const MOST_FUNCTIONS = 3;
/** These call back before they return, so the line's own statement runs whenever their callback does. */
const ITERATES = /^(?:map|flatMap|filter|forEach|reduce\w*|find\w*|some|every|sort|toSorted)$/;
const DEFINES = /^(?:VariableDeclarator|AssignmentExpression|ExportDefaultDeclaration)$/;

export const parametersOf = (fn: FunctionNode): string[] => fn.params.flatMap(boundBy);

function isIterating({ parent }: Node): boolean {
  return parent?.type === 'CallExpression' && ITERATES.test(keyOf(parent.callee) ?? '');
}

/**
 * A line may both make a function and be its code. Gives the functions among its nodes in which a watch has to stop, and
 * whether it also stops where they are made.
 */
export function functionsToWatch(nodes: Node[], expressions: string[]): { inner: FunctionNode[]; isOuterToo: boolean } {
  const all = nodes.filter(isFunction).toSorted((a, b) => a.start - b.start);
  const words = new Set(expressions.join(' ').match(/(?<![.\w$])[\w$]+/g));
  const needed = all.flatMap(parametersOf).filter((name) => words.has(name));
  const knowing = all.filter((fn) => needed.every((name) => scopeOf(name, fn.body ?? fn)));
  if (needed.length > 0 && knowing.length > 0) return { inner: knowing.slice(0, 1), isOuterToo: false };
  const inner = all.filter((fn) => !isIterating(fn)).slice(0, MOST_FUNCTIONS);
  return { inner, isOuterToo: !inner.some(({ parent }) => DEFINES.test(parent?.type ?? '')) };
}
