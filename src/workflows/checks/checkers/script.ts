import { commandText } from '../../../core/runner/command.ts';
import type { Checker, CheckKind, Findings, Outcome, TestCounts } from '../../../project/abilities/checker.ts';
import type { Package, Script } from '../../../project/package.ts';
import { runScript } from '../launch.ts';

const WRITING_FLAG = /\s(?:--(?:fix|write|apply)(?![\w-]*dry-run)|-w\b)/;
const CHECKING_FLAG = /check|--(?:test|dry-run|diff|list-different)\b|\s-[ld]\b/;
const NO_TESTS = /\b(?:no tests? (?:found|ran|executed|to run|files found)|0 passing|Ran 0 tests)\b/i;

/** Whether a lint or format script would rewrite the source. A formatter does, unless it is told only to check. */
export function writesFiles(pkg: Package, script: Script, kind: CheckKind): boolean {
  if (kind !== 'lint' && kind !== 'format') return false;
  const text = pkg
    .scriptChain(script)
    .map((one) => one.text)
    .join('\n');
  return (
    WRITING_FLAG.test(text.replace(/\b(?:npm|pnpm) [^&;\n]*/g, '')) ||
    (kind === 'format' && !CHECKING_FLAG.test(`${script.name} ${text}`))
  );
}

/** Python's unittest ends with `FAILED (failures=1, errors=2)`. */
export function unittestTotals(output: string): TestCounts | undefined {
  const [, ran, verdict = ''] = /^Ran (\d{1,9}) tests? in .*\n+(.*)/m.exec(output) ?? [];
  if (ran === undefined) return undefined;
  const count = (name: string): number =>
    Number(new RegExp(String.raw`[(,] ?${name}=(\d{1,9})`).exec(verdict)?.[1] ?? 0);
  const [failed, skipped] = [count('failures') + count('errors'), count('skipped')];
  return { passed: Math.max(0, Number(ran) - failed - skipped), failed, skipped };
}

/** The totals that most runners print: `3 passing`, `1 failed`, `# pass 3`. */
export function readTestTotals({ output }: Pick<Outcome, 'output'>): Findings {
  const tests = unittestTotals(output);
  if (tests) return { findings: [], tests };
  const total = (word: string): number | undefined => {
    const last = [
      ...output.matchAll(new RegExp(String.raw`\b(\d{1,9}) (?:tests? )?${word}\b|^[#ℹ] ${word} (\d{1,9})$`, 'gm')),
    ].at(-1);
    return last && Number(last[1] ?? last[2]);
  };
  const [passed, failed] = [total('pass(?:ed|ing)?'), total('fail(?:ed|ing)?')];
  if (passed === undefined && failed === undefined && !NO_TESTS.test(output)) return { findings: [] };
  return {
    findings: [],
    tests: { passed: passed ?? 0, failed: failed ?? 0, skipped: total('(?:skip(?:ped)?|pending)') ?? 0 },
  };
}

/** A script or Make target that no checker knows, and every build script: run as it is, and read as plain text. */
export function scriptChecker(script: Script, kind: CheckKind): Checker {
  return {
    name: kind === 'build' ? 'build' : script.ecosystem === 'make' ? 'make' : 'script',
    kind,
    ecosystem: script.ecosystem,
    applies: () => true,
    plan(context) {
      const fixing = context.fix ? context.pkg.script(`${script.name.replace(/[:-]check$/, '')}:fix`) : undefined;
      const command = runScript(context, fixing ?? script);
      const label = commandText(command);
      const isNarrowed = kind !== 'build' && (context.files.length > 0 || context.filter !== undefined);
      return {
        label,
        // Most runners that would watch run once under CI.
        commands: [kind === 'test' ? { ...command, env: { ...command.env, CI: 'true' } } : command],
        read: kind === 'test' ? readTestTotals : undefined,
        notes: isNarrowed ? [`${label} ran whole: it is not known to take files or a filter`] : [],
      };
    },
  };
}
