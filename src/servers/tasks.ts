import type { App } from '../core/app.ts';
import type { Call } from '../core/call.ts';
import { ToolError } from '../core/errors.ts';
import type { Command } from '../core/runner/command.ts';
import type { Job } from '../core/runner/job.ts';
import { within } from '../core/waiting.ts';
import { LogObserver } from '../errors/timeline/log-observer.ts';
import type { DependencyChange, Ecosystem } from '../project/ecosystem.ts';
import { ECOSYSTEMS } from '../project/ecosystems/index.ts';
import type { Target } from '../project/framework.ts';
import type { Package } from '../project/package.ts';
import { Project, type Scope } from '../project/project.ts';
import { commandLoss } from './erasing-commands.ts';
import { installKeepingLockfile, type Installed, type InstallStep } from './lockfiles.ts';
import { findScript, scriptCommand } from './scripts.ts';
import type { Finished } from '../core/runner/runner.ts';

export interface ScriptRequest extends Scope {
  script: string;
  args?: string[];
  background?: boolean;
  timeoutMs?: number;
}

/** Long enough for a command that cannot start at all to say so in the same reply. */
const EARLY_EXIT_MS = 500;
const INSTALL_HOOK = /^(?:install|prepare|(?:pre|post)(?:install|-install-cmd|-autoload-dump))$/;

/** Starts a long-running command whose errors reach the timeline under `name`. */
async function startInBackground(app: App, name: string, command: Command): Promise<Job> {
  // It may be a dev server.
  await app.store.moveOutPrivateFiles();
  const job = await app.runner.start(command);
  job.restart = () => startInBackground(app, name, command);
  LogObserver.follow(app, job, { name, base: command.cwd });
  await within(EARLY_EXIT_MS, job.ended);
  return job;
}

/** What data the script would delete, if any. */
export async function scriptLoss(app: App, request: ScriptRequest, call: Call): Promise<string | undefined> {
  const pkg = await app.use(Project).select(request);
  return commandLoss(app, scriptCommand(pkg, findScript(pkg, request.script, request.target), request.args), call);
}

export async function runScript(app: App, request: ScriptRequest, call: Call): Promise<Job> {
  const pkg = await app.use(Project).select(request);
  const command = scriptCommand(pkg, findScript(pkg, request.script, request.target), request.args);
  if (request.background) return startInBackground(app, request.script, command);
  // Test runners leave watch mode for CI. Other scripts do not get it: some builds then fail on a warning.
  const env = /test/.test(request.script) ? { ...command.env, CI: 'true' } : command.env;
  return (await app.runner.run({ ...command, env }, call, { timeoutMs: request.timeoutMs })).job;
}

/** In a package with both halves, npm is the front end's. */
function ecosystemsFor(pkg: Package, target: Target | undefined): Ecosystem[] {
  const installing = pkg.ecosystems.filter((ecosystem) => ecosystem.install);
  const ofTarget = installing.filter(({ name }) => !target || (name === 'npm') === (target === 'frontend'));
  return ofTarget.length > 0 ? ofTarget : installing;
}

/** Every package that no other one installs as a member. */
async function installRoots(app: App, scope: Scope): Promise<Package[]> {
  const project = app.use(Project);
  if (scope.package !== undefined || scope.target) return [await project.select(scope)];
  const packages = await project.packages();
  const root = packages.find((pkg) => pkg.dir.relative === '.');
  const members = await Promise.all(
    root?.ecosystems.map(async (ecosystem) => (await ecosystem.members?.(root)) ?? []) ?? [],
  );
  return root && members.flat().length > 0 ? [root] : packages;
}

function installSteps(packages: Package[], { target }: Scope): InstallStep[] {
  return packages.flatMap((pkg) =>
    ecosystemsFor(pkg, target).flatMap((ecosystem) =>
      (ecosystem.install?.(pkg) ?? []).map((command) => ({ pkg, command, locking: ecosystem.locking?.(pkg) })),
    ),
  );
}

/** What data the scripts that run with an install would delete, if any. */
export async function installLoss(app: App, scope: Scope, call: Call): Promise<string | undefined> {
  for (const pkg of await installRoots(app, scope)) {
    const installing = ecosystemsFor(pkg, scope.target).map(({ name }) => name);
    const hooks = pkg
      .scripts()
      .filter(({ name, ecosystem }) => installing.includes(ecosystem) && INSTALL_HOOK.test(name));
    for (const { name, runner } of hooks) {
      const loss = await commandLoss(app, runner.command(pkg, name, []), call);
      if (loss) return loss;
    }
  }
  return undefined;
}

/** Stops at the first command that fails. */
export async function installDependencies(app: App, scope: Scope, call: Call): Promise<Installed[]> {
  const steps = installSteps(await installRoots(app, scope), scope);
  if (steps.length === 0)
    throw new ToolError('There is nothing to install: no manifest such as package.json was found.');
  const results: Installed[] = [];
  for (const step of steps) {
    const installed = await installKeepingLockfile(app, step, call);
    results.push(installed);
    if (!installed.ok) break;
  }
  return results;
}

export async function changeDependencies(
  app: App,
  request: Scope & DependencyChange & { ecosystem?: string },
  call: Call,
): Promise<Job> {
  const pkg = await app.use(Project).select(request);
  const able = ecosystemsFor(pkg, request.ecosystem ? undefined : request.target).filter(
    (each) => each.changeDependencies,
  );
  // Only Composer has names of the form vendor/name without an @ before them.
  const byShape = request.packages.every((name) => /^[^@/]+\//.test(name)) ? 'composer' : 'npm';
  const rival = able.find(({ name }) => name === 'bundler' || name === 'python');
  if (!request.ecosystem && rival && able.length > 1) {
    throw new ToolError(
      `The names could be of several kinds. Say which with ecosystem: ${able.map(({ name }) => name).join(', ')}.`,
    );
  }
  const wanted = request.ecosystem ?? (able.length > 1 ? byShape : able[0]?.name);
  const commands = able.find(({ name }) => name === wanted)?.changeDependencies?.(pkg, request);
  if (!commands) {
    const [manifest] = ECOSYSTEMS.find(({ name }) => name === wanted)?.manifests ?? ['package.json'];
    throw new ToolError(`${pkg.name} has no ${manifest}. Name another package, or create that file first.`);
  }
  return (await runInOrder(app, commands, call)).job;
}

/** Gives the first that fails, or else the last. */
export async function runInOrder(app: App, [first, ...rest]: Command[], call: Call): Promise<Finished> {
  if (!first) throw new ToolError('There is no command to run.');
  const finished = await app.runner.run(first, call);
  return finished.ok && rest.length > 0 ? runInOrder(app, rest, call) : finished;
}
