import { fileURLToPath } from 'node:url';

/** The path of a built file, such as `page.js`. Bundled code sits in dist/ itself; under test this file is in src/core/. */
export function distFile(name: string): string {
  const folder = import.meta.url.endsWith('.ts') ? '../../dist/' : './';
  return fileURLToPath(new URL(folder + name, import.meta.url));
}
