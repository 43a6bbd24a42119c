import type { Node } from 'oxc-parser';
import { isFunction, keyOf } from '../../source/syntax/walk.ts';
import { declaredIn, scopeOf } from '../tracing/scopes.ts';

/** Of a function or a loop, with the names that its head gives it. */
export interface Body {
  node: Node;
  names: string[];
}

const MOST_FUNCTIONS = 3;
/** These call back before they return, so the line's own statement runs whenever their callback does. */
const ITERATES = /^(?:map|flatMap|filter|forEach|reduce\w*|find\w*|some|every|sort|toSorted)$/;
const DEFINES = /^(?:VariableDeclarator|AssignmentExpression|ExportDefaultDeclaration)$/;

function bodyOf(head: Node): Body[] {
  const isLoop = head.type === 'ForStatement' || head.type === 'ForOfStatement' || head.type === 'ForInStatement';
  const node = (isLoop || isFunction(head)) && head.body;
  return node ? [{ node, names: declaredIn(head) }] : [];
}

function isIterating({ parent }: Node): boolean {
  return parent?.type === 'CallExpression' && ITERATES.test(keyOf(parent.callee) ?? '');
}

/**
 * A line may both make a function and be its code, and a loop's variable is set only in its body. Gives the bodies of the
 * line's nodes in which a watch has to stop, and whether it also stops at the line's own statement.
 */
export function bodiesToWatch(nodes: Node[], expressions: string[]): { inner: Body[]; isOuterToo: boolean } {
  const heads = nodes.toSorted((a, b) => a.start - b.start);
  const all = heads.flatMap(bodyOf);
  const words = new Set(expressions.join(' ').match(/(?<![.\w$])[\w$]+/g));
  const needed = all.flatMap(({ names }) => names).filter((name) => words.has(name));
  const knowing = needed.length > 0 && all.find(({ node }) => needed.every((name) => scopeOf(name, node)));
  if (knowing) return { inner: [knowing], isOuterToo: false };
  const functions = heads.filter((head) => isFunction(head) && !isIterating(head)).slice(0, MOST_FUNCTIONS);
  return {
    inner: functions.flatMap(bodyOf),
    isOuterToo: !functions.some(({ parent }) => DEFINES.test(parent?.type ?? '')),
  };
}
