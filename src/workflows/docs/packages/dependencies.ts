import path from 'node:path';
import { ToolError } from '../../../core/errors.ts';
import { textOf } from '../../../core/files.ts';
import { isObject, stringEntries, tryParseJson, type JsonObject } from '../../../core/json.ts';
import { clip } from '../../../core/text.ts';
import type { WorkspacePath } from '../../../core/workspace.ts';
import type { Package } from '../../../project/package.ts';
import { inVendor } from '../../../project/php/composer-packages.ts';

export const REGISTRIES = ['npm', 'composer'] as const;
export type Registry = (typeof REGISTRIES)[number];

export interface Dependency {
  name: string;
  ecosystem: Registry;
  /** The folder of the package that uses it. */
  owner: string;
  /** The range in the manifest. Absent if only another dependency needs it. */
  declared?: string;
  dev: boolean;
  /** These are absent if it is not installed, and `folder` also if it is a link out of the workspace. */
  version?: string;
  manifest?: JsonObject;
  folder?: WorkspacePath;
}

type Installed = Pick<Dependency, 'version' | 'manifest' | 'folder'>;

const NAMES: Record<Registry, RegExp> = {
  npm: /^(?:@\w[\w.-]*\/)?\w[\w.-]*$/,
  composer: /^[a-z\d][\w.-]*\/[a-z\d][\w.-]*$/i,
};
const MAX_INSTALLED_BYTES = 50 * 1024 * 1024;
const composerLists = new WeakMap<Package, Map<string, Installed>>();

/** The ecosystem that a name belongs to: only Composer's have a slash and no `@`. */
export function registryOf(name: string, asked?: Registry): Registry {
  const registry = (asked ? [asked] : REGISTRIES).find((candidate) => NAMES[candidate].test(name));
  if (registry) return registry;
  throw new ToolError(
    `${JSON.stringify(clip(name, 100))} is not the name of ${asked ? `a package of ${asked}` : 'a package'}. Write name or @scope/name for npm, vendor/name for Composer.`,
  );
}

function declaredIn(pkg: Package, registry: Registry): Record<'main' | 'dev', Record<string, string>> {
  const manifest = pkg.json(registry === 'npm' ? 'package.json' : 'composer.json') ?? {};
  const ranges = (...keys: string[]): Record<string, string> =>
    Object.fromEntries(keys.flatMap((key) => Object.entries(stringEntries(manifest[key]))));
  return registry === 'npm'
    ? { main: ranges('optionalDependencies', 'dependencies'), dev: ranges('devDependencies') }
    : { main: ranges('require'), dev: ranges('require-dev') };
}

function installedByNpm(pkg: Package, name: string): Installed | undefined {
  for (const above of pkg.upwards()) {
    const folder = path.join(above, 'node_modules', name);
    const manifest = tryParseJson(textOf(path.join(folder, 'package.json')) ?? '');
    if (!isObject(manifest)) continue;
    return { manifest, version: stringEntries(manifest).version ?? 'unversioned', folder: pkg.workspace.find(folder) };
  }
  return undefined;
}

/** From installed.json and not composer.lock, which may be absent or ahead of what is installed. */
function installedByComposer(pkg: Package): Map<string, Installed> {
  const known = composerLists.get(pkg);
  if (known) return known;
  const home = pkg.workspace.find(inVendor(pkg, 'composer'), pkg.dir);
  const file = home && tryParseJson(textOf(path.join(home.absolute, 'installed.json'), MAX_INSTALLED_BYTES) ?? '');
  // Composer 1 wrote the bare list.
  const list = isObject(file) ? file.packages : file;
  const installed = new Map<string, Installed>();
  for (const manifest of Array.isArray(list) ? list.filter(isObject) : []) {
    const { name = '', version = 'unversioned', 'install-path': place = `../${name}` } = stringEntries(manifest);
    installed.set(name, {
      manifest,
      version: version.replace(/^v(?=\d)/, ''),
      folder: pkg.workspace.find(place, home),
    });
  }
  composerLists.set(pkg, installed);
  return installed;
}

/** Undefined if the package neither declares it nor has it installed. */
export function dependencyOf(pkg: Package, ecosystem: Registry, name: string): Dependency | undefined {
  const { main, dev } = declaredIn(pkg, ecosystem);
  const declared = new Map(Object.entries({ ...dev, ...main })).get(name);
  const installed = ecosystem === 'npm' ? installedByNpm(pkg, name) : installedByComposer(pkg).get(name.toLowerCase());
  if (declared === undefined && !installed) return undefined;
  const isDev = declared !== undefined && !Object.hasOwn(main, name);
  return { name, ecosystem, owner: pkg.dir.relative, declared, dev: isDev, ...installed };
}

/** What the manifests name, without platform requirements such as `php`. */
export function declaredDependencies(pkg: Package): Dependency[] {
  return REGISTRIES.flatMap((registry) => {
    const { main, dev } = declaredIn(pkg, registry);
    const names = Object.keys({ ...main, ...dev }).filter((name) => NAMES[registry].test(name));
    return names.flatMap((name) => dependencyOf(pkg, registry, name) ?? []);
  });
}

/** Each use of a name among the packages: the installed before the absent, and the declared before the indirect. */
export function usesOf(
  packages: Package[],
  registry: Registry,
  name: string,
): { pkg: Package; dependency: Dependency }[] {
  const merit = ({ version, declared }: Dependency): number => (version ? 2 : 0) + (declared ? 1 : 0);
  return packages
    .flatMap((pkg) => {
      const dependency = dependencyOf(pkg, registry, name);
      return dependency ? [{ pkg, dependency }] : [];
    })
    .toSorted((a, b) => merit(b.dependency) - merit(a.dependency));
}
