import { tomlString, tomlTable } from '../../project/ecosystems/toml.ts';
import type { Framework } from '../../project/framework.ts';
import type { Package } from '../../project/package.ts';

function language(name: string, ecosystem: string, version: (pkg: Package) => string | undefined): Framework {
  return {
    name,
    target: 'backend',
    detect: (pkg) => (pkg.ecosystems.some((one) => one.name === ecosystem) ? { version: version(pkg) } : undefined),
  };
}

/** Each with the version of the language that the project asks for. */
export const languages: Framework[] = [
  language('python', 'python', (pkg) => {
    const pinned = /^\d[\w.]*/m.exec(pkg.text('.python-version') ?? '')?.[0];
    return pinned ?? tomlString(tomlTable(pkg.text('pyproject.toml'), 'project'), 'requires-python');
  }),
  language('go', 'go', (pkg) => /^go +(\S+)/m.exec(pkg.text('go.mod') ?? '')?.[1]),
  language('rust', 'cargo', (pkg) => tomlString(tomlTable(pkg.text('Cargo.toml'), 'package'), 'rust-version')),
];
