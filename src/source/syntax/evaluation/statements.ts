import type { Node } from 'oxc-parser';
import { boundNames } from '../module-shape.ts';
import { nameOf, stringOf, type NodeOf } from '../walk.ts';
import { evaluate } from './expressions.ts';
import type { Scope } from './scope.ts';
import { itemsOf, Struct, Unknown, type Value } from './values.ts';

/** How a statement left for certain; undefined if what follows it may run. */
type Exit = 'function' | 'loop' | undefined;

function declarationIn(statement: Node): Node {
  const isExport = statement.type === 'ExportNamedDeclaration' || statement.type === 'ExportDefaultDeclaration';
  return (isExport && statement.declaration) || statement;
}

export function hoistFunctions(statements: Node[], scope: Scope): void {
  for (const node of statements.map(declarationIn)) {
    if (node.type === 'FunctionDeclaration' && node.id) scope.declare(node.id.name, evaluate(node, scope));
  }
}

/** Runs statements in turn, and adds to `results` every value that they may return. */
export function runAll(statements: Node[], scope: Scope, results: Value[] = []): Exit {
  hoistFunctions(statements, scope);
  for (const statement of statements) {
    const exit = run(statement, scope, results);
    if (exit) return exit;
  }
  return undefined;
}

function loop(node: NodeOf<'ForOfStatement' | 'ForInStatement'>, scope: Scope, results: Value[]): void {
  const subject = evaluate(node.right, scope);
  const keys = subject instanceof Struct ? [...subject.props.keys()] : undefined;
  const items = node.type === 'ForInStatement' ? keys : subject;
  for (const item of Array.isArray(items)
    ? items.slice()
    : itemsOf(subject instanceof Unknown ? subject : scope.unknown(node))) {
    const inner = scope.inner();
    inner.bind(
      node.left.type === 'VariableDeclaration' ? (node.left.declarations[0]?.id ?? node.left) : node.left,
      item,
    );
    run(node.body, inner, results);
  }
}

function run(node: Node | null, scope: Scope, results: Value[]): Exit {
  switch (node?.type) {
    case 'ExpressionStatement':
      evaluate(node.expression, scope);
      break;
    case 'VariableDeclaration':
      for (const { id, init } of node.declarations) scope.bind(id, init ? evaluate(init, scope) : undefined);
      break;
    case 'ClassDeclaration':
      scope.declare(node.id?.name ?? 'default', evaluate(node, scope));
      break;
    case 'TSEnumDeclaration': {
      const members = node.body.members.map(({ id, initializer }): [string, Value] => [
        nameOf(id) ?? stringOf(id) ?? '',
        initializer ? evaluate(initializer, scope) : scope.unknown(id),
      ]);
      scope.declare(node.id.name, new Struct(scope.site(node), Object.fromEntries(members)));
      break;
    }
    case 'ExportNamedDeclaration':
      return run(node.declaration, scope, results);
    case 'ExportDefaultDeclaration': {
      const [name = 'default'] = boundNames(node.declaration);
      if (node.declaration.type !== 'Identifier') scope.declare(name, evaluate(node.declaration, scope));
      break;
    }
    case 'BlockStatement':
      return runAll(node.body, scope.inner(), results);
    case 'IfStatement': {
      const test = evaluate(node.test, scope);
      if (!(test instanceof Unknown)) return run(test ? node.consequent : node.alternate, scope, results);
      const [first, second] = [run(node.consequent, scope, results), run(node.alternate, scope, results)];
      return first === second ? first : undefined;
    }
    case 'SwitchStatement':
      for (const { consequent } of node.cases) runAll(consequent, scope.inner(), results);
      break;
    case 'TryStatement':
      return run(node.block, scope, results) ?? run(node.finalizer, scope, results);
    case 'ForOfStatement':
    case 'ForInStatement':
      loop(node, scope, results);
      break;
    case 'ForStatement':
    case 'WhileStatement':
    case 'DoWhileStatement': {
      // One pass with unknown counters, so that what the loop does is at least noticed.
      const inner = scope.inner();
      for (const name of 'init' in node ? boundNames(node.init) : []) inner.declare(name, scope.unknown(node));
      run(node.body, inner, results);
      break;
    }
    case 'ReturnStatement':
      results.push(node.argument ? evaluate(node.argument, scope) : undefined);
      return 'function';
    case 'ThrowStatement':
      return 'function';
    case 'BreakStatement':
    case 'ContinueStatement':
      return 'loop';
  }
  return undefined;
}
