import { isTestSuite, roleOf, titleOf } from '../../core/file-roles.ts';
import type { ImportGraph } from '../relevance/import-graph.ts';

/** What a change to one file may touch. */
export interface Reach {
  /** The files that use it, tests apart. */
  dependants: string[];
  /** Those that import it or are named after it; failing that, those that import a dependant. */
  tests: string[];
}

const MOST_FOLLOWED = 10;

/** `cart` for `CartTest.php`, `test_cart.py` and `cart.spec.ts`, with the family of the language. */
function subjectOf(file: string): string {
  const language = /\.(php|py|rb|go|rs)$/.exec(file)?.[1] ?? 'js';
  return `${titleOf(file)
    .replace(/^test_|_?(?:[Tt]est|spec)$/, '')
    .toLowerCase()} ${language}`;
}

export function reachOf(file: string, files: Iterable<string>, graph: ImportGraph): Reach {
  const users = graph.dependantsOf(file);
  const dependants = users.filter((user) => roleOf(user) !== 'test');
  if (roleOf(file) !== 'code') return { dependants, tests: users.filter(isTestSuite) };
  const subject = subjectOf(file);
  // A namesake that imports another file of that name is that file's test.
  const namesakes = [...files].filter(
    (other) =>
      isTestSuite(other) &&
      subjectOf(other) === subject &&
      !graph.importsOf(other).some((to) => subjectOf(to) === subject),
  );
  const direct = [...namesakes, ...users.filter(isTestSuite)];
  const indirect = (): string[] =>
    dependants.slice(0, MOST_FOLLOWED).flatMap((user) => graph.dependantsOf(user).filter(isTestSuite));
  return { dependants, tests: [...new Set(direct.length > 0 ? direct : indirect())] };
}
