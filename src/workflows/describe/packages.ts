import { messageOf, ToolError } from '../../core/errors.ts';
import { commandText } from '../../core/runner/command.ts';
import type { ManagerChoice } from '../../project/package-manager.ts';
import type { Package } from '../../project/package.ts';
import { versionNotes } from '../../project/version-range.ts';
import { plansFor } from '../../servers/service-plans.ts';

export interface PackageFacts {
  name: string;
  path: string;
  stacks: string[];
  versions: Record<string, string>;
  /** By stack: `{ next: { router: 'app', rsc: true } }`. */
  details: Record<string, Record<string, string | boolean>>;
  packageManager: string | null;
  /** One for each manifest, with the evidence for it. */
  managers: ManagerChoice[];
  scripts: Record<string, string>;
  /** What the tools would run, by purpose. */
  commands: Record<string, string[]>;
  /** For a PHP package: where its PHP runs. */
  php?: { runs: 'host' | 'container'; composeFile?: string; service?: string };
  /** A sentence for each framework whose version is outside the supported range. */
  unsupported?: string[];
  /** Why it could not be read. */
  problem?: string;
}

const USUAL_SCRIPTS = ['build', 'test', 'lint', 'typecheck'];

function commandsOf(pkg: Package): Record<string, string[]> {
  const scripted = USUAL_SCRIPTS.flatMap((name) => pkg.script(name) ?? []);
  const all = {
    install: pkg.ecosystems.flatMap((ecosystem) => ecosystem.install?.(pkg) ?? []).map(commandText),
    dev: plansFor(pkg).map(({ script, command }) => {
      const own = script === undefined ? undefined : pkg.script(script);
      const planned = own ? own.runner.command(pkg, own.name, []) : command(undefined);
      return planned.label ?? commandText(planned);
    }),
    ...Object.fromEntries(scripted.map(({ name, runner }) => [name, [commandText(runner.command(pkg, name, []))]])),
  };
  return Object.fromEntries(Object.entries(all).filter(([, commands]) => commands.length > 0));
}

async function describePackage(pkg: Package): Promise<PackageFacts> {
  const stacks = pkg.stacks.filter(({ stack }) => !stack.unlisted);
  const unsupported = await versionNotes(pkg);
  const managers = pkg.ecosystems.flatMap((ecosystem) => ecosystem.manager?.(pkg) ?? []);
  return {
    name: pkg.name,
    path: pkg.dir.relative,
    stacks: stacks.map(({ stack }) => stack.name),
    versions: Object.fromEntries(stacks.flatMap(({ stack, version }) => (version ? [[stack.name, version]] : []))),
    details: Object.fromEntries(stacks.flatMap(({ stack, details }) => (details ? [[stack.name, details]] : []))),
    packageManager: managers[0]?.name ?? null,
    managers,
    scripts: Object.fromEntries(pkg.scripts().map(({ name, text }) => [name, text])),
    commands: commandsOf(pkg),
    ...(unsupported.length > 0 && { unsupported }),
  };
}

/** Among several packages, one with a broken manifest is reported and does not hide the others. */
export function describePackages(packages: Package[]): Promise<PackageFacts[]> {
  const described = packages.map(async (pkg) => {
    try {
      return await describePackage(pkg);
    } catch (error) {
      if (!(error instanceof ToolError) || packages.length === 1) throw error;
      const nothing = {
        stacks: [],
        versions: {},
        details: {},
        packageManager: null,
        managers: [],
        scripts: {},
        commands: {},
      };
      return { name: pkg.dir.relative, path: pkg.dir.relative, ...nothing, problem: messageOf(error) };
    }
  });
  return Promise.all(described);
}
