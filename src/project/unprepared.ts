import type { Package } from './package.ts';

// What shows at a glance that `prepare_project` has work to do.

export function lacksInstall(pkg: Package): boolean {
  return pkg.ecosystems.some((ecosystem) => ecosystem.installState?.(pkg) === 'missing');
}

export function lacksEnvFile(pkg: Package): boolean {
  return pkg.has('.env.example') && !pkg.first('.env', '.env.local');
}
