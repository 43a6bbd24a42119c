// Writes the tool reference, the table of frameworks and the snapshot of every schema. Node 20 cannot import TypeScript, hence the bundle.
import { rm, writeFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { build } from 'esbuild';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
const outdir = resolve(`node_modules/.cache/web-dev-mcp/reference-${process.pid}`);
await build({
  entryPoints: ['src/cli/reference.ts'],
  absWorkingDir: process.cwd(),
  outdir,
  outExtension: { '.js': '.mjs' },
  bundle: true,
  splitting: true,
  packages: 'external',
  platform: 'node',
  format: 'esm',
});
try {
  const { generatedFiles } = await import(pathToFileURL(resolve(outdir, 'reference.mjs')).href);
  for (const [file, content] of Object.entries(await generatedFiles())) {
    await writeFile(file, content);
    console.log(`wrote ${file}`);
  }
} finally {
  await rm(outdir, { recursive: true });
}
