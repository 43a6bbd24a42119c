import type { Node } from 'oxc-parser';
import { keyOf, nameOf, unwrapped, type NodeOf } from '../walk.ts';
import type { Scope } from './scope.ts';
import { Closure, Element, forced, joined, Struct, Unknown, type Deferred, type Value } from './values.ts';

const MAX_ITEMS = 10_000;

/** Like `evaluate`, but an imported name stays unloaded: a route table need not load every page. */
function deferred(node: Node, scope: Scope): Value | Deferred {
  const isName = node.type === 'Identifier' || node.type === 'JSXIdentifier';
  return isName ? scope.lookup(node.name, node) : evaluate(node, scope);
}

function list(nodes: (Node | null)[], scope: Scope): Value[] {
  const items = nodes.flatMap((node) => {
    if (node?.type !== 'SpreadElement') return [node ? evaluate(node, scope) : undefined];
    const spread = evaluate(node.argument, scope);
    return Array.isArray(spread) ? spread : [spread];
  });
  return items.slice(0, MAX_ITEMS);
}

function object(node: NodeOf<'ObjectExpression'>, scope: Scope): Struct {
  const struct = new Struct(scope.site(node));
  for (const property of node.properties) {
    if (property.type === 'SpreadElement') struct.absorb(evaluate(property.argument, scope));
    else {
      const key = scope.evaluator.key(property, scope);
      if (key === undefined) struct.rest = scope.unknown(property);
      else struct.props.set(key, deferred(property.value, scope));
    }
  }
  return struct;
}

function element(node: NodeOf<'JSXElement' | 'JSXFragment'>, scope: Scope): Element {
  const opening = node.type === 'JSXElement' ? node.openingElement : undefined;
  const result = new Element(scope.site(node), opening && deferred(opening.name, scope));
  for (const attribute of opening?.attributes ?? []) {
    if (attribute.type === 'JSXSpreadAttribute') result.absorb(evaluate(attribute.argument, scope));
    else {
      const value = attribute.value?.type === 'JSXExpressionContainer' ? attribute.value.expression : attribute.value;
      result.props.set(nameOf(attribute.name) ?? '', value ? deferred(value, scope) : true);
    }
  }
  const children = node.children.filter((child) => child.type !== 'JSXText');
  if (children.length > 0) result.props.set('children', list(children, scope));
  return result;
}

function logical(node: NodeOf<'LogicalExpression'>, scope: Scope): Value {
  const left = evaluate(node.left, scope);
  if (!(left instanceof Unknown)) {
    const goesOn = { '&&': Boolean(left), '||': !left, '??': left === null || left === undefined };
    return goesOn[node.operator] ? evaluate(node.right, scope) : left;
  }
  const right = evaluate(node.right, scope);
  if (node.operator === '&&') return new Unknown(scope.site(node), { options: [right] });
  const fallback = left.clues.fallback ?? (typeof right === 'string' ? right : undefined);
  return new Unknown(scope.site(node), { options: [left, right], fallback });
}

function binary(node: NodeOf<'BinaryExpression'>, scope: Scope): Value {
  const [left, right] = [evaluate(node.left, scope), evaluate(node.right, scope)];
  if (node.operator === '+') {
    return typeof left === 'number' && typeof right === 'number'
      ? left + right
      : joined([left, right], scope.site(node));
  }
  if (left instanceof Unknown || right instanceof Unknown) return scope.unknown(node);
  if (node.operator === '===' || node.operator === '!==') return (left === right) === (node.operator === '===');
  return scope.unknown(node);
}

function assign(node: NodeOf<'AssignmentExpression'>, scope: Scope): Value {
  const right = evaluate(node.right, scope);
  const target = unwrapped(node.left);
  const value = ['=', '??=', '||='].includes(node.operator) ? right : scope.unknown(node);
  if (target.type === 'Identifier') {
    // Whether this line runs may not be known, so text that changes is no longer known either.
    const before = scope.lookup(target.name, target);
    scope.assign(target.name, typeof before === 'string' && before !== value ? scope.unknown(node) : value);
  } else if (target.type === 'MemberExpression') {
    const [owner, key] = [evaluate(target.object, scope), scope.evaluator.key(target, scope)];
    if (owner instanceof Struct && key !== undefined) owner.props.set(key, value);
  }
  return value;
}

function call(node: NodeOf<'CallExpression' | 'NewExpression'>, scope: Scope): Value {
  const { evaluator } = scope;
  const callee = unwrapped(node.callee);
  if (callee.type !== 'MemberExpression') {
    const self = callee.type === 'Super' ? forced(scope.lookup('this', node)) : undefined;
    return evaluator.call(evaluate(callee, scope), list(node.arguments, scope), scope.site(node), self);
  }
  const owner = evaluate(callee.object, scope);
  return evaluator.callMethod(owner, evaluator.key(callee, scope), list(node.arguments, scope), scope.site(node));
}

export function evaluate(wrapped: Node, scope: Scope): Value {
  const node = unwrapped(wrapped);
  const { evaluator } = scope;
  if (!evaluator.step()) return scope.unknown(node);
  switch (node.type) {
    case 'Literal':
      return 'regex' in node || 'bigint' in node ? scope.unknown(node) : node.value;
    case 'TemplateLiteral': {
      const values = list(node.expressions, scope);
      const parts = node.quasis.flatMap(({ value, tail }, index) => [value.cooked, tail ? '' : values[index]]);
      return joined(parts, scope.site(node));
    }
    case 'Identifier':
    case 'JSXIdentifier':
      return forced(scope.lookup(node.name, node));
    case 'ThisExpression':
      return forced(scope.lookup('this', node));
    case 'Super':
      return forced(scope.lookup('super', node));
    case 'MetaProperty':
      return forced(scope.lookup('import.meta', node));
    case 'ArrayExpression':
      return list(node.elements, scope);
    case 'ObjectExpression':
      return object(node, scope);
    case 'JSXElement':
    case 'JSXFragment':
      return element(node, scope);
    case 'JSXExpressionContainer':
      return node.expression.type === 'JSXEmptyExpression' ? undefined : evaluate(node.expression, scope);
    case 'FunctionDeclaration':
    case 'FunctionExpression':
    case 'ArrowFunctionExpression':
      return new Closure(node, scope);
    case 'ClassDeclaration':
    case 'ClassExpression': {
      const made = new Closure(node, scope);
      for (const member of node.body.body) {
        const value = 'static' in member && member.static && 'value' in member ? member.value : undefined;
        if (value) made.props.set(keyOf(member) ?? '', evaluate(value, scope));
      }
      return made;
    }
    case 'MemberExpression':
    case 'JSXMemberExpression':
      return evaluator.member(evaluate(node.object, scope), evaluator.key(node, scope), scope.site(node));
    case 'CallExpression':
    case 'NewExpression':
      return call(node, scope);
    case 'ImportExpression':
      return evaluator.modules.require(evaluate(node.source, scope), scope.site(node), '*');
    case 'AwaitExpression':
      return evaluate(node.argument, scope);
    case 'SequenceExpression':
      return list(node.expressions, scope).at(-1);
    case 'AssignmentExpression':
      return assign(node, scope);
    case 'UpdateExpression':
      if (node.argument.type === 'Identifier') scope.assign(node.argument.name, scope.unknown(node));
      return scope.unknown(node);
    case 'LogicalExpression':
      return logical(node, scope);
    case 'BinaryExpression':
      return binary(node, scope);
    case 'UnaryExpression': {
      const operand = evaluate(node.argument, scope);
      if (node.operator === '-' && typeof operand === 'number') return -operand;
      return node.operator === '!' && !(operand instanceof Unknown) ? !operand : scope.unknown(node);
    }
    case 'ConditionalExpression': {
      const test = evaluate(node.test, scope);
      if (!(test instanceof Unknown)) return evaluate(test ? node.consequent : node.alternate, scope);
      return new Unknown(scope.site(node), { options: list([node.consequent, node.alternate], scope) });
    }
    default:
      return scope.unknown(node);
  }
}
