import type { Checker, CheckKind, Invocation, ScriptCall } from '../../../project/abilities/checker.ts';
import type { Package, Script } from '../../../project/package.ts';
import { scriptChecker, writesFiles } from '../checkers/script.ts';
import { callText, parseScript, scriptsCalledBy } from './script-text.ts';

/** A checker that a package calls for. */
export interface Task {
  checker: Checker;
  invocation?: Invocation;
  /** The script that asks for it. Absent if only the package's files and dependencies do. */
  script?: Script;
  /** A script that no checker knows, run as it is. */
  isScript?: boolean;
}

export interface TaskOptions {
  /** Every checker that there is. */
  known: Checker[];
  fix?: boolean;
  production?: boolean;
  /** The members of this monorepo are checked one by one, so what only passes the work on to them is left out. */
  skipsDelegation?: boolean;
}

const SCRIPT_NAMES: Record<CheckKind, string[]> = {
  test: ['test', 'test:unit', 'tests'],
  lint: ['lint', 'lint:check', 'check:lint'],
  typecheck: [
    'typecheck',
    'type-check',
    'check-types',
    'check:types',
    'types:check',
    'test:types',
    'lint:types',
    'tsc',
  ],
  format: ['format:check', 'check:format', 'check-format', 'format-check', 'fmt:check', 'fmt-check', 'format', 'fmt'],
  build: ['build'],
};
const CHECK_SCRIPT = /^(?:test|lint|type|check|format|fmt|prettier|eslint|stylelint)/;
const NOT_FOR_ONE_RUN = /watch|ui\b|debug|cov|update|dev|bench/;
const DELEGATES =
  /\b(?:turbo|nx|lerna|moon) |\b(?:pnpm|bun) (?:\S+ ){0,4}(?:-r|--recursive|--filter|-F|-C|--dir)\b|\bnpm (?:\S+ ){0,4}(?:--workspaces?|-ws?|--prefix)\b|\byarn (?:workspaces?|--cwd) /;
const MAX_DEPTH = 5;

const isFiller = ({ program }: ScriptCall): boolean => /^(?:echo|exit|true|:)$/.test(program);

export function delegates(pkg: Package, script: Script): boolean {
  return pkg.scriptChain(script).some(({ text }) => DELEGATES.test(text));
}

/** The script of each ecosystem that goes by a usual name for this kind. npm's "no test specified" is none. */
function mainScripts(pkg: Package, kind: CheckKind, { production }: TaskOptions): Script[] {
  const names = [...(production && kind === 'build' ? ['build:production', 'build:prod'] : []), ...SCRIPT_NAMES[kind]];
  const scripts = pkg
    .scripts()
    .filter(({ text, ecosystem }) => ecosystem === 'make' || !parseScript(text)?.every(isFiller));
  const named = names.flatMap((name) => scripts.filter((script) => script.name === name));
  return named.filter((script, index) => named.findIndex(({ ecosystem }) => ecosystem === script.ecosystem) === index);
}

/** A script that is not run without `fix`, because it writes and cannot be told not to. */
export function writingScript(pkg: Package, kind: CheckKind, known: Checker[]): Script | undefined {
  return mainScripts(pkg, kind, { known })
    .flatMap((script) => tasksOfScript(pkg, script, kind, { known }))
    .find(({ script, isScript }) => isScript && script && writesFiles(pkg, script, kind))?.script;
}

function checkerCalledBy(call: ScriptCall, kind: CheckKind, known: Checker[]): Checker | undefined {
  const text = callText(call).replace(/^(?:pnpm|yarn) /, '');
  const matching = known.filter((checker) => checker.kind !== 'build' && checker.invokedBy?.test(text));
  const checker = matching.find((one) => one.kind === kind) ?? matching[0];
  // In a test script, a compiler that emits is preparing for the tests.
  const isPreparation = checker?.kind === 'typecheck' && kind === 'test' && !call.args.includes('--noEmit');
  return isPreparation ? undefined : checker;
}

function invocationOf(call: ScriptCall, script: Script, position: Invocation['position']): Invocation {
  const [program = '', ...args] = /^(?:pnpm|yarn)$/.test(call.program) ? call.args : [call.program, ...call.args];
  return { ...call, program, args, script, position };
}

/** Takes a script apart into the checkers it calls, so that one's failure does not hide the next one's. */
function tasksOfScript(pkg: Package, script: Script, kind: CheckKind, options: TaskOptions, depth = 0): Task[] {
  const whole = [{ checker: scriptChecker(script, kind), script, isScript: true }];
  const calls = kind === 'build' || depth > MAX_DEPTH ? undefined : parseScript(script.text);
  if (!calls) return options.skipsDelegation && DELEGATES.test(script.text) ? [] : whole;
  const siblings = pkg.scripts().filter(({ ecosystem }) => ecosystem === script.ecosystem);
  const parts = calls.map((call): Task[] | undefined => {
    if (isFiller(call) || (options.skipsDelegation && DELEGATES.test(`${callText(call)} `))) return [];
    const called = scriptsCalledBy(call, siblings)?.filter(({ name }) => name !== script.name);
    if (called?.every(({ name }) => CHECK_SCRIPT.test(name))) {
      return called.flatMap((next) => tasksOfScript(pkg, next, kind, options, depth + 1));
    }
    const checker = checkerCalledBy(call, kind, options.known);
    return (
      checker && [{ checker, script, invocation: invocationOf(call, script, calls.length > 1 ? 'part' : 'alone') }]
    );
  });
  const isSeparable = calls.length === 1 || !pkg.script(`pre${script.name}`);
  if (isSeparable && parts.every((part) => part !== undefined)) return parts.flat();
  const [last] = parts.at(-1) ?? [];
  const staysInPlace = calls.every(({ program }) => program !== 'cd');
  const isOnlyCheck = parts.flatMap((part) => part ?? []).length === 1;
  if (last?.invocation?.script !== script || !staysInPlace || !isOnlyCheck) return whole;
  return [{ ...last, invocation: { ...last.invocation, position: 'last' } }];
}

/** A checker that no main script calls still takes its flags from another script that does: `build` has `tsc -b`. */
export function inferredTask(pkg: Package, checker: Checker): Task {
  const isRelated = ({ name }: Script): boolean =>
    (CHECK_SCRIPT.test(name) || name === 'e2e' || (name === 'build' && checker.kind === 'typecheck')) &&
    !NOT_FOR_ONE_RUN.test(name);
  for (const script of pkg.scripts().filter(isRelated)) {
    const calls = parseScript(script.text) ?? [];
    const call = calls.find((one) => checker.invokedBy?.test(callText(one)));
    const position = calls.length === 1 && script.name !== 'build' ? 'alone' : 'part';
    if (call && calls.every(({ program }) => program !== 'cd'))
      return { checker, invocation: invocationOf(call, script, position) };
  }
  return { checker };
}

/** Those that the package is set up for, without any that another of them stands in for. */
export function applyingTo(pkg: Package, checkers: Checker[]): Checker[] {
  const applying = checkers.filter((checker) => checker.applies(pkg));
  return applying.filter((checker) => !applying.some(({ replaces }) => replaces?.includes(checker)));
}

/**
 * What checks a package for one kind. An npm script decides for its half of the package. Elsewhere the configured
 * tools run, and a Composer script or Make target is the fallback.
 */
export function tasksFor(pkg: Package, kind: CheckKind, options: TaskOptions): Task[] {
  const isAllowed = ({ script, isScript }: Task): boolean =>
    !isScript || !script || options.fix === true || !writesFiles(pkg, script, kind);
  const scripts = mainScripts(pkg, kind, options);
  const npmScript = scripts.find(({ ecosystem }) => ecosystem === 'npm');
  const scripted = npmScript ? tasksOfScript(pkg, npmScript, kind, options) : [];
  const isDecided = npmScript !== undefined && scripted.every(isAllowed);
  const candidates = options.known.filter(
    (checker) => checker.kind === kind && !(isDecided && checker.ecosystem === 'npm'),
  );
  const configured = applyingTo(pkg, candidates);
  const hasRival = (checker: Checker): boolean =>
    configured.some((one) => one.ecosystem === checker.ecosystem && !one.claims);
  const inferred = configured.filter((checker) => !checker.claims || !hasRival(checker));
  const tasks = [...(isDecided ? scripted : []), ...inferred.map((checker) => inferredTask(pkg, checker))];
  for (const script of scripts.filter((one) => one !== npmScript)) {
    const isCovered = tasks.some(
      ({ checker }) => script.ecosystem === 'make' || checker.ecosystem === script.ecosystem,
    );
    if (!isCovered) tasks.push({ checker: scriptChecker(script, kind), script, isScript: true });
  }
  return tasks.filter(isAllowed);
}
