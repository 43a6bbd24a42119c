// Node 20 cannot run TypeScript, so the benchmark is bundled first.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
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

// The servers under test must not fill the user's own state folder.
const stateHome = mkdtempSync(path.join(tmpdir(), 'web-dev-mcp-state-'));
process.env.XDG_STATE_HOME = stateHome;
process.once('exit', () => rmSync(stateHome, { recursive: true, force: true, maxRetries: 5 }));
await import(bundle.href);
