import { randomUUID } from 'node:crypto';
import type { App } from '../../../core/app.ts';
import { ToolError } from '../../../core/errors.ts';
import { listed } from '../../../core/text.ts';
import { isInside, type WorkspacePath } from '../../../core/workspace.ts';
import type { CheckKind, Plan, Checker } from '../../../project/abilities/checker.ts';
import type { Target } from '../../../project/framework.ts';
import type { Package } from '../../../project/package.ts';
import { folderList, Project } from '../../../project/project.ts';
import type { CheckRequest } from '../check-run.ts';
import { dividePackage, divideWorkspace, type Division, type Share } from './monorepo.ts';
import { callText } from './script-text.ts';
import { resolveFiles } from './selection.ts';
import { writingScript, applyingTo, type TaskOptions } from './tasks.ts';

export const REPORTS_FOLDER = 'checks';

/** No check of the kinds that were asked for is set up. */
export class NothingToCheck extends ToolError {}

/** One checker on one package, ready to run. */
export interface Step extends Pick<Share, 'pkg' | 'within' | 'isScript'> {
  kind: CheckKind;
  checker: string;
  plan: Plan;
  reportFile: string;
  /** Where else the paths in its output may start, since a root's script can run its members'. */
  members: WorkspacePath[];
  /** Why it cannot run. */
  problem?: string;
}

/** The order of a reply: a type error is often the cause of the rest. */
const ORDER: CheckKind[] = ['typecheck', 'lint', 'format', 'test', 'build'];

const MISSING: Record<CheckKind, [verdict: string, tool: string]> = {
  typecheck: ['not type-checked', 'type checker'],
  lint: ['not linted', 'linter'],
  format: ['format not checked', 'formatter'],
  test: ['not tested', 'test runner'],
  build: ['not built', 'build'],
};

function isForTarget({ pkg, checker }: Share, target: Target | undefined): boolean {
  const hasOtherHalf = pkg.ecosystems.some(({ name }) => name !== 'npm' && name !== 'make');
  if (!target || !hasOtherHalf || checker.ecosystem === 'make') return true;
  return (checker.ecosystem === 'npm') === (target === 'frontend');
}

/** `lint` may call tsc as well as `typecheck` does: it runs once. */
function withoutRepeats(shares: Share[]): Share[] {
  const isSame = (a: Share, b: Share): boolean =>
    a.pkg.dir.relative === b.pkg.dir.relative &&
    a.checker.name === b.checker.name &&
    a.checker.kind === b.checker.kind &&
    a.within === b.within;
  const words = ({ invocation, script }: Share): string | undefined =>
    invocation ? JSON.stringify([invocation.env, callText(invocation)]) : script?.name;
  const asked = shares.filter((share) => share.script || !shares.some((other) => other.script && isSame(share, other)));
  return asked.filter(
    (share, index) => asked.findIndex((other) => isSame(share, other) && words(share) === words(other)) === index,
  );
}

async function stepOf(app: App, share: Share, request: CheckRequest, packages: Package[]): Promise<Step> {
  const { pkg, checker, invocation, files, within, isScript } = share;
  // No linter or formatter knows this extension, so none reads another's report.
  const reportFile = app.store.path(`${REPORTS_FOLDER}/${randomUUID()}.report`).absolute;
  const members = isScript && pkg.dir.relative === '.' ? packages.map(({ dir }) => dir) : [];
  const step = { kind: checker.kind, checker: checker.name, pkg, within, isScript, reportFile, members };
  const { filter, fix, production, packageManager } = request;
  try {
    const context = { app, pkg, files, reportFile, invocation, filter, fix, production, packageManager };
    return { ...step, plan: await checker.plan(context) };
  } catch (error) {
    if (!(error instanceof ToolError)) throw error;
    return { ...step, plan: { commands: [] }, problem: error.message };
  }
}

/** A preset runs its checkers wherever they apply, whatever the scripts say. */
function presetShares(shares: Share[], packages: Package[], checkers: Checker[]): Share[] {
  const planned = shares.filter(({ checker }) => checkers.some(({ name }) => name === checker.name));
  if (planned.length > 0) return planned;
  return packages.flatMap((pkg) => {
    const checker = applyingTo(pkg, checkers)[0];
    const files = shares.find((share) => share.pkg === pkg)?.files ?? [];
    return checker ? [{ pkg, checker, files }] : [];
  });
}

interface Reach {
  packages: Package[];
  /** The folders that were asked about as a whole. */
  folders: WorkspacePath[];
  divide(kind: CheckKind): Division;
}

async function reachOf(app: App, request: CheckRequest & TaskOptions): Promise<Reach> {
  const project = app.use(Project);
  const named = request.package === undefined ? undefined : await project.named(request.package);
  const files = await resolveFiles(app, request.files ?? [], named);
  const all = named ? [named] : await project.packages();
  const halves = all.filter((pkg) => request.target && pkg.serves(request.target));
  if (request.target && halves.length === 0 && all.length > 1) {
    throw new ToolError(`No package has a ${request.target}. Name one with package: ${folderList(all)}.`);
  }
  const packages = halves.length > 0 ? halves : all;
  if (files.length === 0 && !named && halves.length === 0) {
    return { packages, folders: [app.workspace.root], divide: (kind) => divideWorkspace(packages, kind, request) };
  }
  const ownerOf = ({ absolute }: WorkspacePath): Package | undefined =>
    packages.findLast(({ dir }) => isInside(dir.absolute, absolute));
  const filesOf = (pkg: Package): WorkspacePath[] =>
    files.length === 0
      ? [pkg.dir]
      : files.filter((file) => ownerOf(file) === pkg || isInside(file.absolute, pkg.dir.absolute));
  const touched = packages.filter((pkg) => filesOf(pkg).length > 0);
  const root = project.owning('.');
  const divide = (kind: CheckKind): Division => {
    const each = touched.map((pkg) => dividePackage(pkg, root, filesOf(pkg), kind, request));
    return { shares: each.flat(), unchecked: touched.filter((_, index) => each[index]?.length === 0) };
  };
  return { packages: touched, folders: files.length > 0 ? [] : packages.map(({ dir }) => dir), divide };
}

/** Test runners that are set up but that the `test` script does not call, such as Playwright. */
function idleRunnerNotes(shares: Share[], packages: Package[], known: Checker[]): string[] {
  const tests = shares.filter(({ checker }) => checker.kind === 'test');
  if (tests.length === 0 || tests.some(({ isScript }) => isScript)) return [];
  const idle = known.filter((checker) => checker.claims && !tests.some((share) => share.checker === checker));
  return idle
    .filter((checker) => packages.some((pkg) => checker.applies(pkg)))
    .map(({ name }) => `not run: the ${name} tests (name their files to run them)`);
}

/** Decides what runs. Throws a ToolError if nothing can. */
export async function planChecks(
  app: App,
  request: CheckRequest,
): Promise<{ steps: Step[]; notes: string[]; folders: WorkspacePath[] }> {
  const { allCheckers } = await import('../checkers/index.ts');
  const known = await allCheckers(app);
  const reach = await reachOf(app, { ...request, known });
  const { packages, folders } = reach;
  const kinds = ORDER.filter((kind) => request.kinds.includes(kind));
  const divisions = kinds.map((kind) => {
    const { shares, unchecked } = reach.divide(kind);
    const preset = known.filter((checker) => checker.kind === kind && request.checkers?.includes(checker.name));
    const chosen = request.checkers ? presetShares(shares, packages, preset) : shares;
    return { kind, unchecked, shares: chosen.filter((share) => isForTarget(share, request.target)) };
  });
  const shares = withoutRepeats(divisions.flatMap((division) => division.shares)).toSorted(
    (a, b) => ORDER.indexOf(a.checker.kind) - ORDER.indexOf(b.checker.kind),
  );
  const forFiles = request.files?.length ? ' for these files' : '';
  const heldBack = (request.fix ? [] : kinds)
    .flatMap((kind) => packages.flatMap((pkg) => writingScript(pkg, kind, known) ?? []))
    .map(
      ({ name }) => `not run: the script "${name}" would rewrite files. Call run_lint or run_format with fix: true.`,
    );
  if (shares.length === 0) {
    if (heldBack[0]) throw new NothingToCheck(`Nothing was checked; ${heldBack[0]}`);
    const wanted = listed(request.checkers ?? kinds.map((kind) => MISSING[kind][1])).replace(/, (?!.*, )/, ' or ');
    const where = packages.length === 1 ? packages[0]?.name : folderList(packages) || 'the workspace';
    throw new NothingToCheck(
      `Nothing was checked: no ${wanted} is set up${forFiles} in ${where}. Add one, or call a script with run_script.`,
    );
  }
  const notes = divisions.flatMap(({ kind, unchecked }) => {
    const [verdict, tool] = MISSING[kind];
    if (!shares.some(({ checker }) => checker.kind === kind)) return [`${verdict}: no ${tool} is set up${forFiles}`];
    return unchecked.length > 0 && !request.checkers ? [`${verdict}: ${folderList(unchecked)}`] : [];
  });
  const idle = forFiles || request.checkers ? [] : idleRunnerNotes(shares, packages, known);
  const steps = await Promise.all(shares.map((share) => stepOf(app, share, request, packages)));
  return { steps, notes: [...notes, ...heldBack, ...idle], folders };
}
