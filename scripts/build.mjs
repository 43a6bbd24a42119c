// Bundles the package into dist/. Whatever package.json lists as a dependency for users stays external; all else is inlined.
import { createHash } from 'node:crypto';
import { chmod, cp, mkdir, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { runInThisContext } from 'node:vm';
import { build } from 'esbuild';
import { pageFrameworks } from './page-frameworks.mjs';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
const manifest = JSON.parse(await readFile('package.json', 'utf8'));
const shared = { bundle: true, metafile: true, logLevel: 'warning', legalComments: 'none', outdir: 'dist' };
/** The tables of the East Asian charsets, which their decoder loads when it meets one. */
const CHARSETS = 'multi-byte.encodings.json';
const forNode = {
  ...shared,
  platform: 'node',
  target: 'node20.19',
  mainFields: ['module', 'main'],
  // A lazily imported CommonJS package has only a default export, so take this one's ES build.
  alias: { yaml: './node_modules/yaml/browser/index.js' },
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  external: [...Object.keys({ ...manifest.dependencies, ...manifest.optionalDependencies }), `*/${CHARSETS}`],
};

/** Large, and of no use to most runs. In files of their own, they are not read at every start. */
const LIBRARIES_APART = {
  express: 'express',
  'undici/lib/dispatcher/pool.js': 'undici-pool',
  'php-parser': 'php-parser',
  yaml: 'yaml',
  diff: 'diff',
  'fast-xml-parser': 'fast-xml-parser',
  pngjs: 'pngjs',
  semver: 'semver',
  'tar-stream': 'tar-stream',
  execa: 'execa',
  ws: 'ws',
};

const keepMainSmall = {
  name: 'keep-main-small',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^\w/ }, ({ path }) =>
      Object.hasOwn(LIBRARIES_APART, path) ? { path: `./${LIBRARIES_APART[path]}.cjs`, external: true } : undefined,
    );
    // Zod's messages in some fifty other languages.
    onLoad({ filter: /zod[\\/]v4[\\/]locales[\\/]index\.js$/ }, () => ({
      contents: "export { default as en } from './en.js';",
    }));
  },
};

/** Its library sets itself up on import, which would keep it in programs that decode nothing, such as the watchdog. */
const decoderOnlyIfUsed = {
  name: 'decoder-only-if-used',
  setup({ onResolve }) {
    onResolve({ filter: /\/decode\.ts$/ }, ({ path, resolveDir }) => ({
      path: join(resolveDir, path),
      sideEffects: false,
    }));
  },
};

function buildLibraries() {
  const entryPoints = Object.entries(LIBRARIES_APART).map(([name, out]) => ({ in: name, out }));
  return build({ ...forNode, entryPoints, format: 'cjs', outExtension: { '.js': '.cjs' } });
}

/** Runs in the app's own Node, which may be older than ours. */
function buildNodeProbe() {
  const entryPoints = {
    'node-probe': 'src/frameworks/node/probe/preload.ts',
    'node-debugger': 'src/frameworks/node/probe/caught/server-debugger.ts',
    'node-tracer': 'src/frameworks/node/probe/trace/tracer.ts',
  };
  return build({
    ...forNode,
    entryPoints,
    target: 'node14',
    format: 'cjs',
    outExtension: { '.js': '.cjs' },
    plugins: [pageFrameworks],
  });
}

/** The server and the commands, as the one function that src/cli/load-bundle.ts compiles. Lazy imports stay lazy. */
async function buildMain() {
  const result = await build({
    ...forNode,
    entryPoints: ['src/cli/main.ts'],
    format: 'cjs',
    // A cached script cannot call import(). Without raw templates, only regular expressions hold text beyond ASCII.
    supported: { 'dynamic-import': false, 'template-literal': false },
    define: { 'import.meta.url': 'importMetaUrl' },
    plugins: [keepMainSmall],
    write: false,
  });
  // ASCII is read in a fraction of the time, and takes half the memory.
  const escape = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  const text = result.outputFiles[0].text.replace(/[\u0080-\uffff]/g, escape);
  const hash = createHash('sha1').update(text).digest('hex').slice(0, 12);
  const wrapped = `(function (require, module, importMetaUrl) {\n${text}return module.exports;\n})\n// build ${hash}\n`;
  await writeFile('dist/main.js', wrapped);
  return result;
}

/** What src/toolkit/roster.ts reads. */
async function writeRoster() {
  const url = pathToFileURL('dist/main.js').href;
  const main = runInThisContext(await readFile('dist/main.js', 'utf8'))(createRequire(url), {}, url);
  await writeFile('dist/tools.json', JSON.stringify(await main.toolCards()));
}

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

/** For the user's own bundler, which supplies React and `process.env`. It carries the tab's script as text. */
async function buildBridge() {
  const script = `${await readFile('dist/tab.js', 'utf8')}//# sourceURL=web-dev-mcp://page.js\n`;
  await build({
    ...shared,
    entryPoints: { bridge: 'src/bridge/index.ts' },
    platform: 'neutral',
    target: 'es2022',
    external: ['react'],
    define: { TAB_SCRIPT: JSON.stringify(script) },
    banner: { js: "'use client';" },
  });
  await cp('src/bridge/bridge.d.ts', 'dist/bridge.d.ts');
}

await rm('dist', { recursive: true, force: true });
await mkdir('dist');
const nodePrograms = await programsIn('src/bin');
const pageScripts = await programsIn('src/page/bin');
const results = await Promise.all([
  buildMain(),
  buildLibraries(),
  buildNodeProbe(),
  build({
    ...forNode,
    entryPoints: nodePrograms,
    format: 'esm',
    plugins: [decoderOnlyIfUsed],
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
    loader: { '.css': 'text' },
    plugins: [pageFrameworks],
    minify: true,
  }),
]);
// What a framework runs inside the app, in that app's own language.
for (const framework of await readdir('src/frameworks')) {
  const scripts = `src/frameworks/${framework}/scripts`;
  if (existsSync(scripts)) await cp(scripts, 'dist/scripts', { recursive: true });
}
await cp(`node_modules/@exodus/bytes/fallback/${CHARSETS}`, `dist/${CHARSETS}`);
await buildBridge();
await writeRoster();
await writeBundledLicences(results);
if (existsSync('dist/cli.js')) await chmod('dist/cli.js', 0o755);
