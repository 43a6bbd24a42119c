import path from 'node:path';
import type { App } from '../core/app.ts';
import { ToolError } from '../core/errors.ts';
import { grouped } from '../core/grouped.ts';
import type { Command } from '../core/runner/command.ts';
import type { ServiceSetting } from '../core/settings/definitions.ts';
import { listed } from '../core/text.ts';
import type { ServicePlan } from '../project/abilities/dev-server.ts';
import type { Framework, Target } from '../project/framework.ts';
import type { Package, Script } from '../project/package.ts';
import { folderList, Project, type Scope } from '../project/project.ts';
import { findScript, scriptCommand } from './scripts.ts';

const PARTS = ['api', 'server', 'backend', 'client', 'frontend', 'web', 'app', 'ui'];

/** Names of scripts that start a server, the likeliest first. One may be named after its framework. */
function serverScripts(pkg: Package): RegExp[] {
  const part = `(?:${[...PARTS, ...pkg.frameworks.map(({ name }) => name)].join('|')})`;
  return [
    /^dev$/,
    new RegExp(`^(?:dev[:-]${part}|${part}[:-](?:dev|watch)|start[:-]dev|develop)$`),
    new RegExp(`^(?:${part}|start[:-]${part}|${part}[:-]start|serve[:-]${part})$`),
    /^(?:start|serve)$/,
  ];
}

function withPort(command: Command, port: number | undefined): Command {
  return port ? { ...command, env: { ...command.env, PORT: String(port) } } : command;
}

/** The stacks whose servers a script starts, the one with the pages first. */
function stacksStartedBy(pkg: Package, text: string): Framework[] {
  const started = pkg.frameworks.filter(({ dev }) => dev?.startedBy?.test(text));
  return started.toSorted((a, b) => rank(pkg, a) - rank(pkg, b));
}

function rank(pkg: Package, stack: Framework | undefined): number {
  if (stack?.dev?.servesPages?.(pkg)) return 0;
  return stack?.target === 'backend' ? 2 : 1;
}

function scriptPlan(pkg: Package, script: Script): ServicePlan {
  const stacks = stacksStartedBy(
    pkg,
    pkg
      .scriptChain(script)
      .map(({ text }) => text)
      .join('\n'),
  );
  // Arguments land at the end of the script, so they reach the server only if its command is the last one.
  const lastCommand = script.text.split(/&&|;/).at(-1) ?? '';
  const direct = /["'&|]/.test(lastCommand) ? undefined : stacksStartedBy(pkg, lastCommand)[0];
  const isUsualName = ['dev', 'start', 'serve'].includes(script.name);
  // Errors are labelled with this name, so that of a script which starts both halves has both.
  const halves = grouped(stacks, ({ target }) => target === 'backend');
  const usual = halves.map(([isBackEnd, [{ name }]]) => (isBackEnd ? 'api' : name)).join('+') || script.name;
  return {
    name: isUsualName ? usual : script.name.replace(/^(?:dev|start)[:-]|[:-](?:dev|start)$/, ''),
    pkg,
    script: script.name,
    stacks,
    command(port) {
      const args = port && script.ecosystem === 'npm' ? direct?.dev?.portArgs?.(port) : undefined;
      return withPort(scriptCommand(pkg, script, args), port);
    },
  };
}

/** What one package needs: a server for each of its stacks, by its own scripts where it has them. */
export function plansFor(pkg: Package): ServicePlan[] {
  const scripts = pkg.scripts().filter(({ ecosystem }) => ecosystem !== 'composer');
  const scripted = serverScripts(pkg)
    .flatMap((names) => scripts.filter(({ name }) => names.test(name)))
    .map((script) => scriptPlan(pkg, script));
  const plans: ServicePlan[] = [];
  const isCovered = (stack: Framework): boolean =>
    plans.some(({ stacks }) => stacks.some(({ dev }) => dev === stack.dev || dev?.wraps?.includes(stack.name)));
  const withServers = pkg.frameworks.filter(({ dev }) => dev);
  for (const stack of withServers) {
    const plan = scripted.find(({ stacks }) => stacks.includes(stack) && !stacks.some(isCovered));
    if (plan && !isCovered(stack)) plans.push(plan);
  }
  // A `dev` script that we cannot read (turbo, a shell script) is trusted to start everything.
  const unread = scripted.find(
    ({ script, stacks }) => stacks.length === 0 && /^(?:dev|start|serve)$/.test(script ?? ''),
  );
  if (unread && plans.length === 0) return [unread];
  for (const stack of withServers) {
    const own = isCovered(stack) ? undefined : stack.dev?.plan?.(pkg);
    if (own) plans.push({ ...own, pkg, stacks: [stack] });
  }
  return plans;
}

function configuredPlan(name: string, service: ServiceSetting, pkg: Package): ServicePlan {
  if (service.script) return { ...scriptPlan(pkg, findScript(pkg, service.script)), name, port: service.port };
  const [program = '', ...args] = service.command ?? [];
  const stacks = stacksStartedBy(pkg, [program, ...args].join(' '));
  return { name, pkg, stacks, port: service.port, command: (port) => withPort({ program, args, cwd: pkg.dir }, port) };
}

function isFor(target: Target | undefined, { stacks }: ServicePlan): boolean {
  return !target || stacks.length === 0 || stacks.some((stack) => stack.target === target);
}

/** Whether it only builds the assets of a back end's own pages, as the Vite that comes with Laravel does. */
export function servesAssets({ pkg, stacks }: ServicePlan): boolean {
  const hasOwnPages = pkg.frameworks.some(({ target, dev }) => target === 'backend' && dev?.servesPages);
  return hasOwnPages && stacks.length > 0 && stacks.every(({ target }) => target !== 'backend');
}

/** A monorepo's root starts its members if it has a script for that; else one front end starts with every back end. */
function workspacePlans(packages: Package[], target: Target | undefined): ServicePlan[] {
  const root = packages.find((pkg) => pkg.dir.relative === '.');
  const members = packages.filter((pkg) => pkg !== root && pkg.frameworks.some(({ dev }) => dev));
  const own = root ? plansFor(root) : [];
  const [first] = own;
  if (first && first.stacks.length === 0 && (!target || members.length === 0)) {
    const parts = members.flatMap(plansFor).toSorted(pagesFirst);
    return [{ ...first, parts }];
  }
  const ownKnown = own.filter(({ stacks }) => stacks.length > 0);
  const rootStarts = (half: Target): boolean => ownKnown.some((plan) => isFor(half, plan));
  // The root's script may start a member by its folder: `concurrently vite "npm --prefix server run dev"`.
  const rootText = ownKnown
    .flatMap(({ script }) => (script && root?.script(script) ? root.scriptChain(findScript(root, script)) : []))
    .map(({ text }) => text);
  const isMentioned = (pkg: Package): boolean =>
    rootText.some((text) => text.split(/[\s"'=/]+/).includes(path.basename(pkg.dir.absolute)));
  const ofMembers = members
    .filter((pkg) => !isMentioned(pkg))
    .flatMap((pkg) =>
      plansFor(pkg)
        .toSorted((a, b) => Number(servesAssets(a)) - Number(servesAssets(b)))
        .map((plan, index) => (index > 0 ? plan : { ...plan, name: path.basename(pkg.dir.absolute) })),
    )
    .filter((plan) => isFor(target, plan) && !rootStarts(plan.stacks[0]?.target ?? 'frontend'));
  const frontends = ofMembers.filter((plan) => plan.stacks[0]?.target !== 'backend' && !servesAssets(plan));
  if (frontends.length > 1) {
    throw new ToolError(
      `Several apps could start. Name one with package: ${folderList(frontends.map(({ pkg }) => pkg))}.`,
    );
  }
  // Beside a front end, a back end is its API, and shows no pages that would need assets.
  const needed = ofMembers.filter(
    (plan) =>
      frontends.length === 0 ||
      !servesAssets(plan) ||
      plan.pkg.frameworks.some(({ servedByBackend }) => servedByBackend),
  );
  return [...ownKnown.filter((plan) => isFor(target, plan)), ...needed];
}

export function pagesFirst(a: ServicePlan, b: ServicePlan): number {
  return rank(a.pkg, a.stacks[0]) - rank(b.pkg, b.stacks[0]);
}

/** What `start_dev_server` starts, the service whose URL to open first. `script` is a script's or a service's name. */
export async function planServices(app: App, scope: Scope & { script?: string }): Promise<ServicePlan[]> {
  const project = app.use(Project);
  const configured = Object.entries(app.settings.services ?? {});
  const planOf = async ([name, service]: [string, ServiceSetting]): Promise<ServicePlan> =>
    configuredPlan(name, service, await project.named(service.package ?? '.'));

  if (scope.script !== undefined) {
    const service = configured.find(([name]) => name === scope.script);
    if (service) return [await planOf(service)];
    const pkg = await project.select(scope);
    return [scriptPlan(pkg, findScript(pkg, scope.script, scope.target))];
  }
  const packages = await project.inScope(scope.package);
  const wanted = configured.filter(([, { target }]) => !scope.target || !target || target === scope.target);
  let plans = (await Promise.all(wanted.map(planOf))).filter(
    ({ pkg }) => scope.package === undefined || pkg.dir.relative === packages[0]?.dir.relative,
  );
  if (plans.length === 0) {
    plans = packages.length > 1 ? workspacePlans(packages, scope.target) : packages.flatMap(plansFor);
  }
  plans = plans.filter((plan) => isFor(scope.target, plan)).toSorted(pagesFirst);
  if (plans.length > 0) return plans;
  const scripts = packages[0]?.scripts().map(({ name }) => name) ?? [];
  const next = scripts.length > 0 ? `Name a script: ${listed(scripts)}.` : 'Add a "dev" script to package.json.';
  throw new ToolError(`No ${scope.target ?? 'dev'} server was found in ${folderList(packages)}. ${next}`);
}

/** What a command that the user typed in this package starts. */
export async function planOfCommand(app: App, pkg: Package, words: string[]): Promise<ServicePlan> {
  const [program = '', ...args] = words;
  const name = args.find((word) => !word.startsWith('-') && word !== 'run' && word !== 'run-script');
  const script = /^(?:npm|pnpm|yarn|bun|composer)\b/.test(path.basename(program))
    ? pkg.script(name ?? '')
    : pkg.scripts().find(({ text }) => text.trim() === words.join(' '));
  const plan = script ? scriptPlan(pkg, script) : configuredPlan('', { command: words }, pkg);
  const usual = await planServices(app, {}).catch(() => []);
  const isAlike = (other: ServicePlan): boolean =>
    other.pkg.dir.relative === pkg.dir.relative &&
    (script ? other.script === script.name : plan.stacks.some((stack) => other.stacks.includes(stack)));
  const like = usual.find(isAlike);
  return { ...plan, parts: like?.parts, name: like?.name ?? (plan.name || path.basename(program)) };
}
