import type { Decorator, Node } from 'oxc-parser';
import type { Evaluator } from './evaluation/evaluator.ts';
import { originOf, type Site, type Value } from './evaluation/values.ts';
import type { SourceFile } from './source-file.ts';

export interface LibraryDecorator {
  /** As its library exports it: `Get`. */
  name: string;
  args: Value[];
  site: Site;
}

/** The calls by which a class or a member is decorated with that library's exports. */
export function decoratorsOf(
  evaluator: Evaluator,
  source: SourceFile,
  node: Node,
  library: string,
): LibraryDecorator[] {
  const scope = evaluator.modules.scopeOf(source);
  const all: Decorator[] = ('decorators' in node && node.decorators) || [];
  return all.flatMap(({ expression }) => {
    if (expression.type !== 'CallExpression') return [];
    const origin = originOf(evaluator.evaluate(expression.callee, scope));
    if (!origin?.startsWith(`${library}.`)) return [];
    const args = expression.arguments.map((argument) => evaluator.evaluate(argument, scope));
    return { name: origin.slice(library.length + 1), args, site: { source, node: expression } };
  });
}
