// Node 20 cannot run TypeScript, so the benchmark is bundled first.
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

// As deep in the repository as test/support, whose modules find it by their own URL.
const bundle = new URL('../bench/dist/main.js', import.meta.url);
await build({
  entryPoints: [fileURLToPath(new URL('../bench/main.ts', import.meta.url))],
  outfile: fileURLToPath(bundle),
  bundle: true,
  platform: 'node',
  format: 'esm',
  packages: 'external',
  logLevel: 'warning',
});
await import(bundle.href);
