import type { Ecosystem } from '../ecosystem.ts';
import { tomlString, tomlStrings, tomlTable } from './toml.ts';

export const cargo: Ecosystem = {
  name: 'cargo',
  manifests: ['Cargo.toml'],
  packageName: (pkg) => tomlString(tomlTable(pkg.text('Cargo.toml'), 'package'), 'name'),
  manager: (pkg) => ({ name: 'cargo', evidence: pkg.first('Cargo.lock') ?? 'Cargo.toml' }),
  members: (pkg) => tomlStrings(tomlTable(pkg.text('Cargo.toml'), 'workspace'), 'members'),
  install: (pkg) => [{ program: 'cargo', args: ['fetch'], cwd: pkg.dir }],
  locking: () => ({ files: ['Cargo.lock'], frozen: { args: ['--locked'], refusal: /--locked was passed/ } }),
};
