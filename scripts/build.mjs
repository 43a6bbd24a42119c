// Bundles the package into dist/. Whatever package.json lists under "dependencies" stays external; all else is inlined.
import { chmod, mkdir, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
const manifest = JSON.parse(await readFile('package.json', 'utf8'));
const shared = { bundle: true, metafile: true, logLevel: 'warning', legalComments: 'none', outdir: 'dist' };

/** Every file of a `bin/` folder is a program of its own, built to `dist/<name>.js`. */
async function programsIn(folder) {
  const names = existsSync(folder) ? await readdir(folder) : [];
  return names.map((name) => `${folder}/${name}`);
}

async function licenceOf(folder) {
  const name = (await readdir(folder)).find((file) => /^licen[cs]e/i.test(file));
  const about = JSON.parse(await readFile(`${folder}/package.json`, 'utf8'));
  const text = name ? await readFile(`${folder}/${name}`, 'utf8') : '';
  return `## ${about.name} ${about.version} (${about.license})\n\n${text.trim()}\n`;
}

async function writeBundledLicences(results) {
  const inputs = results.flatMap((result) => Object.keys(result.metafile.inputs));
  const folders = new Set(inputs.flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []));
  const licences = await Promise.all([...folders].toSorted((a, b) => a.localeCompare(b)).map(licenceOf));
  await writeFile('dist/THIRD_PARTY_LICENSES.md', `# Bundled packages\n\n${licences.join('\n')}`);
}

await rm('dist', { recursive: true, force: true });
await mkdir('dist');
const nodePrograms = await programsIn('src/bin');
const pageScripts = await programsIn('src/page/bin');
const results = await Promise.all([
  build({
    ...shared,
    entryPoints: nodePrograms,
    platform: 'node',
    target: 'node20.19',
    format: 'esm',
    mainFields: ['module', 'main'],
    splitting: true,
    // A lazily imported CommonJS package has only a default export, so take this one's ES build.
    alias: { yaml: './node_modules/yaml/browser/index.js' },
    loader: { '.php': 'copy' },
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 200,
    external: Object.keys(manifest.dependencies),
    // Inlined CommonJS packages call require().
    banner: {
      js: "import { createRequire as __createRequire } from 'node:module'; const require = __createRequire(import.meta.url);",
    },
  }),
  build({
    ...shared,
    entryPoints: pageScripts,
    platform: 'browser',
    target: 'es2022',
    format: 'iife',
    minify: true,
  }),
]);
await writeBundledLicences(results);
if (existsSync('dist/cli.js')) await chmod('dist/cli.js', 0o755);
