import path from 'node:path';
import { isObject, stringEntries, strings } from '../../core/json.ts';
import type { Folder } from '../folder.ts';

/** A path inside the package's vendor folder. */
export function inVendor(pkg: Folder, name: string): string {
  return path.posix.join(stringEntries(pkg.json('composer.json')?.config)['vendor-dir'] ?? 'vendor', name);
}

export function isInstalled(pkg: Folder, name: string): boolean {
  return pkg.has(inVendor(pkg, name));
}

/** The version of a Composer dependency that composer.json declares: the installed one, else the declared range. */
export function composerVersion(pkg: Folder, name: string): string | undefined {
  const manifest = pkg.json('composer.json');
  const declared = stringEntries(manifest?.require)[name] ?? stringEntries(manifest?.['require-dev'])[name];
  if (declared === undefined) return undefined;
  const entry = pkg.text(inVendor(pkg, 'composer/installed.php'))?.split(`'${name}' =>`)[1];
  return /^\s*array ?\(\s*'pretty_version' => 'v?([^']+)'/.exec(entry ?? '')?.[1] ?? declared;
}

/** The PSR-4 map, as pairs of a namespace and a folder, each with its closing separator. */
export function autoloadFolders(pkg: Folder): [string, string][] {
  return ['autoload', 'autoload-dev'].flatMap((key) => {
    const section = pkg.json('composer.json')?.[key];
    const map = isObject(section) && isObject(section['psr-4']) ? section['psr-4'] : {};
    return Object.entries(map).flatMap(([namespace, folders]) =>
      strings([folders].flat()).map((folder): [string, string] => [namespace, path.posix.join(folder, '/')]),
    );
  });
}

/** The file of one of the project's own classes, relative to the package. */
export function classFile(pkg: Folder, className: string): string | undefined {
  const name = className.replace(/^\\/, '');
  // CodeIgniter loads its app folder without Composer.
  const candidates = [...autoloadFolders(pkg), ['App\\', 'app/'] as const]
    .filter(([namespace]) => name.startsWith(namespace))
    .map(([namespace, folder]) => `${folder}${name.slice(namespace.length).replaceAll('\\', '/')}.php`);
  return pkg.first(...candidates);
}
