import { counted } from '../../core/text.ts';
import { problemCount, type CheckDiagnostic, type CheckResult, type CheckRun } from '../checks/check-run.ts';

const SYNTAX_ERROR = /^TS1\d{3}\b|syntax ?error|pars(?:e|ing) error|unexpected token/i;

const nameOf = ({ kind, checker, package: folder }: CheckResult): string => `${kind} ${checker} ${folder}`;

/** Without lines, which any edit moves. */
function problemsOf({ diagnostics, checks }: CheckRun): string {
  const errors = diagnostics.filter(({ severity }) => severity === 'error');
  const told = errors.map(({ file, code, test, message, actual }) =>
    JSON.stringify([file, code, test, message, actual]),
  );
  // What a crashed tool prints has times and process ids in it.
  const crashes = checks.flatMap(({ failure, output = '' }) => (failure ? failure + output.replace(/\d+/g, '') : []));
  return [...told, ...crashes].sort().join('\n');
}

/** What stops a tool from seeing the rest: once one is mended, more problems may show, and that is progress. */
function blockersOf({ diagnostics, checks }: CheckRun): number {
  const isSyntax = ({ code = '', message }: CheckDiagnostic): boolean => SYNTAX_ERROR.test(`${code} ${message}`.trim());
  return diagnostics.filter(isSyntax).length + checks.filter(({ failure }) => failure).length;
}

/** Why a round should not be kept, judged by the runs before and after it. Undefined if it should. */
export function setbackOf(before: CheckRun, after: CheckRun): string | undefined {
  const ran = ({ tests }: CheckRun): number => tests.passed + tests.failed;
  if (after.tests.passed < before.tests.passed)
    return `${counted(before.tests.passed - after.tests.passed, 'test')} fewer passed`;
  if (ran(after) < ran(before)) return 'fewer tests ran';

  const now = new Map(after.checks.map((check) => [nameOf(check), check]));
  const lost = before.checks.find((check) => !now.has(nameOf(check)));
  if (lost) return `${lost.label} no longer ran`;
  const broken = before.checks.find((check) => check.ok && !now.get(nameOf(check))?.ok);
  if (broken && blockersOf(after) >= blockersOf(before)) return `${broken.label} passed before and failed after`;

  const [was, is] = [problemCount(before), problemCount(after)];
  if (blockersOf(after) > blockersOf(before)) return 'it brought a syntax error or a crash';
  const seesMore =
    blockersOf(after) < blockersOf(before) || (ran(after) > ran(before) && after.tests.passed > before.tests.passed);
  if (is > was && !seesMore) return `${counted(was, 'problem')} became ${is}`;
  return !after.ok && problemsOf(after) === problemsOf(before) ? 'the same problems remained' : undefined;
}
