import type { App } from '../../../core/app.ts';
import type { Call } from '../../../core/call.ts';
import { ToolError } from '../../../core/errors.ts';
import { isObject, stringEntries, strings } from '../../../core/json.ts';
import { didYouMean } from '../../../core/text.ts';
import type { Package } from '../../../project/package.ts';
import { Project } from '../../../project/project.ts';
import { consoleCommands, type ConsoleCommands } from './console-commands.ts';
import { declaredDependencies, registryOf, usesOf, type Dependency } from './dependencies.ts';

export type DependencyFacts = Omit<Dependency, 'manifest' | 'folder'>;

export interface ProjectInfo {
  name: string;
  path: string;
  version?: string;
  scripts: Record<string, string>;
  dependencies: DependencyFacts[];
  commands?: ConsoleCommands;
  otherPackages: string[];
}

export interface DependencyInfo extends DependencyFacts {
  path?: string;
  description?: string;
  homepage?: string;
  license?: string;
  programs: string[];
  /** The paths that may be imported. */
  exports: string[];
  /** What it asks of the project: peer dependencies and engines, or Composer's requirements. */
  requires: Record<string, string>;
  otherUses: DependencyFacts[];
}

function factsOf({ manifest: _manifest, folder: _folder, ...facts }: Dependency): DependencyFacts {
  return facts;
}

async function projectInfo(app: App, pkg: Package, all: Package[], call: Call): Promise<ProjectInfo> {
  return {
    name: pkg.name,
    path: pkg.dir.relative,
    version: stringEntries(pkg.json('package.json')).version ?? stringEntries(pkg.json('composer.json')).version,
    scripts: Object.fromEntries(pkg.scripts().map(({ name, text }) => [name, text])),
    dependencies: declaredDependencies(pkg).map(factsOf),
    commands: await consoleCommands(app, pkg, call),
    otherPackages: all.filter((other) => other !== pkg).map(({ dir }) => dir.relative),
  };
}

function dependencyInfo(dependency: Dependency, others: Dependency[]): DependencyInfo {
  const { name, manifest = {}, folder } = dependency;
  const { description, homepage } = stringEntries(manifest);
  const { bin, exports, license, engines, peerDependencies, require } = manifest;
  return {
    ...factsOf(dependency),
    path: folder?.relative,
    description,
    homepage,
    license: strings([license].flat()).join(', ') || undefined,
    programs:
      typeof bin === 'string' ? [name.replace(/.*\//, '')] : [...Object.keys(stringEntries(bin)), ...strings(bin)],
    exports: Object.keys(isObject(exports) ? exports : {}).filter((key) => /^\.\/(?!package\.json)/.test(key)),
    requires: { ...stringEntries(engines), ...stringEntries(peerDependencies), ...stringEntries(require) },
    otherUses: others.filter(({ declared }) => declared).map(factsOf),
  };
}

/** About a dependency or a package of the workspace; without a name, about the project. */
export async function packageInfo(
  app: App,
  { name, package: scope }: { name?: string; package?: string },
  call: Call,
): Promise<ProjectInfo | DependencyInfo> {
  const packages = await app.use(Project).inScope(scope);
  const own = packages.find((pkg) => name === undefined || pkg.dir.relative === name);
  if (own) return projectInfo(app, own, packages, call);
  const wanted = name ?? '';
  const [dependency, ...others] = usesOf(packages, registryOf(wanted), wanted).map((use) => use.dependency);
  const member = packages.find((pkg) => pkg.name === wanted);
  if (member && (member.dir.relative !== '.' || !dependency)) return projectInfo(app, member, packages, call);
  if (dependency) return dependencyInfo(dependency, others);
  const hint = didYouMean(
    wanted,
    packages.flatMap(declaredDependencies).map((declared) => declared.name),
  );
  throw new ToolError(
    `${wanted} is neither declared nor installed here.${hint} search_package_docs can read it from the registry.`,
  );
}
