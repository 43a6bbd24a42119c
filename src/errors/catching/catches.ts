import type { Node } from 'oxc-parser';
import type { Site, Spot } from '../../protocol/caught/sites.ts';
import { childrenOf, isFunction, keyOf, walk, type NodeOf } from '../../source/syntax/walk.ts';
import { calleeName } from '../tracing/function-names.ts';
import type { Code } from './code.ts';
import { handlingOf } from './handling.ts';

export interface Catch {
  site: Site;
  /** Where its breakpoints go: at its start, or if it is empty at what may run next. None if it only throws the error on. */
  stops: Spot[];
  throwsAtOnce?: boolean;
  isEmpty?: boolean;
  parameter?: string;
  /** The start of its `try` block, if the catch cannot itself show what it gets. */
  blindFrom?: Spot;
  /** The offsets of its `try` block. */
  guards?: { start: number; end: number };
}

export const MAY_CATCH = /\bcatch\b|\.then\(/;
const MOST_IN_TRIAL = 2;

const runs = ({ type }: Node): boolean => !/^(?:EmptyStatement|(?:Function|Class)Declaration)$/.test(type);

/**
 * Where each turn of a loop begins, for the engine: at the last token of its declaration. Given a position that is not
 * exact, the engine takes the first after it in the order of its bytecode, which is that of the list.
 */
function turnOf({ left }: NodeOf<'ForOfStatement' | 'ForInStatement'>): number {
  const id = left.type === 'VariableDeclaration' ? left.declarations[0]?.id : undefined;
  return !id ? left.start : id.type === 'Identifier' ? id.start : id.end - 1;
}

/** The offsets of what may run next after a statement that ends in the ordinary way. */
function after(statement: Node): number[] {
  const { parent } = statement;
  const at = (next: Node | false | undefined): number[] => (next ? [next.start] : after(parent ?? statement));
  if (!parent || isFunction(parent)) return [(parent ?? statement).end - 1];
  switch (parent.type) {
    case 'TryStatement':
      return at(statement !== parent.finalizer && parent.finalizer?.body.find(runs));
    case 'ForStatement':
      return at(parent.test ?? parent.body);
    // A newer engine has no stop between the last turn and what follows the loop.
    case 'ForOfStatement':
    case 'ForInStatement':
      return [turnOf(parent), ...after(parent)];
    case 'WhileStatement':
    case 'DoWhileStatement':
      return at(parent.test);
    case 'IfStatement':
      return after(parent);
    default:
      return at(childrenOf(parent).find((next) => next.start >= statement.end && runs(next)));
  }
}

const nameOf = (parameter: Node | null | undefined): string | undefined =>
  parameter?.type === 'Identifier' ? parameter.name : undefined;

function clauseOf(code: Code, clause: NodeOf<'CatchClause'>, { block }: NodeOf<'TryStatement'>): Catch {
  const tried = [...walk(block, (node) => !isFunction(node))];
  const awaits = tried.some(
    (node) => node.type === 'AwaitExpression' || (node.type === 'ForOfStatement' && node.await),
  );
  const isTrial = !awaits && block.body.length <= MOST_IN_TRIAL;
  const first = clause.body.body.find(runs);
  const [handling, throwsAtOnce] = [handlingOf(clause.body, clause.param), first?.type === 'ThrowStatement'];
  return {
    site: { at: code.spotAt(clause.start), handling, awaits, isTrial },
    throwsAtOnce,
    stops:
      throwsAtOnce && handling !== 'tells' ? [] : (first ? [first.start] : after(clause)).map((at) => code.spotAt(at)),
    isEmpty: !first,
    parameter: nameOf(clause.param),
    blindFrom: first && nameOf(clause.param) ? undefined : code.spotAt(block.start),
    guards: { start: block.start, end: block.end },
  };
}

function handlerGivenTo(call: Node | null | undefined): Node | undefined {
  if (call?.type !== 'CallExpression' || call.callee.type !== 'MemberExpression') return undefined;
  const method = keyOf(call.callee);
  return method === 'catch' ? call.arguments[0] : method === 'then' ? call.arguments[1] : undefined;
}

/** The function behind `.catch(ignore)`, at its first use, if the script has it for nothing else. */
function namedHandler(code: Code, use: Node & { name: string }): Node | undefined {
  const mentions = code.nodes.filter((node) => node.type === 'Identifier' && node.name === use.name);
  // A compiler may pass it to `__name`, which keeps its name.
  const [name, ...others] = mentions.filter(
    (node) => handlerGivenTo(node.parent) !== node && !(node.parent && calleeName(node.parent) === '__name'),
  );
  if (others.length > 0 || mentions.find((node) => handlerGivenTo(node.parent) === node) !== use) return undefined;
  const held = name?.parent?.type === 'VariableDeclarator' ? name.parent.init : undefined;
  if (held?.type === 'CallExpression') return calleeName(held) === '__name' ? held.arguments[0] : undefined;
  return held ?? (name?.parent?.type === 'FunctionDeclaration' && name.parent.id === name ? name.parent : undefined);
}

function handlerOf(code: Code, call: NodeOf<'CallExpression'>): Catch[] {
  const given = handlerGivenTo(call);
  const handler = given?.type === 'Identifier' ? namedHandler(code, given) : given;
  if (!isFunction(handler) || !handler.body) return [];
  const { body, params } = handler;
  const first = body.type === 'BlockStatement' ? body.body.find(runs) : body;
  const site = { at: code.spotAt(handler.start), handling: handlingOf(body, params[0]), isHandler: true };
  const throwsAtOnce = first?.type === 'ThrowStatement';
  const stops = throwsAtOnce && site.handling !== 'tells' ? [] : [code.spotAt(first?.start ?? body.end - 1)];
  return [{ site, stops, throwsAtOnce, parameter: nameOf(params[0]) }];
}

/** Where a script catches errors, outer ones first. */
export function catchesIn(code: Code): Catch[] {
  return code.nodes.flatMap((node) => {
    if (node.type === 'TryStatement') return node.handler ? clauseOf(code, node.handler, node) : [];
    return node.type === 'CallExpression' ? handlerOf(code, node) : [];
  });
}
