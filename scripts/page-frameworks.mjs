// The page's code and the probe's debugger name no framework. This esbuild plugin hands them what those in the list know: see src/page/framework.ts.
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { inspect } from 'node:util';
import { compileFunction } from 'node:vm';
import { build } from 'esbuild';

const resolveDir = fileURLToPath(new URL('../src/frameworks', import.meta.url));

async function readList() {
  const contents = `import { gatherPageFacts } from '../protocol/page-facts.ts'; import { FRAMEWORKS } from './index.ts';
    export const facts = gatherPageFacts(FRAMEWORKS), names = new Set(FRAMEWORKS.map(({ name }) => name));`;
  const withoutLazy = ({ onResolve }) =>
    onResolve({ filter: /./ }, ({ kind }) => (kind === 'dynamic-import' ? { external: true } : undefined));
  const { outputFiles } = await build({
    stdin: { contents, resolveDir },
    bundle: true,
    platform: 'node',
    mainFields: ['module', 'main'],
    define: { 'import.meta.url': JSON.stringify(import.meta.url) },
    plugins: [{ name: 'without-lazy', setup: withoutLazy }],
    write: false,
  });
  const module = {};
  compileFunction(outputFiles[0].text, ['module', 'require'])(module, createRequire(import.meta.url));
  return module.exports;
}

function sourceOf(name, { facts, names }) {
  if (name === 'facts') return `export default ${inspect(facts, { depth: null, maxArrayLength: null })};`;
  const files = [...names].map((folder) => `${resolveDir}/${folder}/page/${name}.ts`).filter(existsSync);
  const imports = files.map((file, index) => `import _${index} from ${JSON.stringify(file)};`);
  return `${imports.join('')} export default [${files.map((_, index) => `_${index}`).join()}];`;
}

let reading;

export const pageFrameworks = {
  name: 'page-frameworks',
  async setup({ onResolve, onLoad }) {
    const list = await (reading ??= readList());
    onResolve({ filter: /^virtual:/ }, ({ path }) => ({ path: path.replace('virtual:', ''), namespace: 'virtual' }));
    onLoad({ filter: /./, namespace: 'virtual' }, ({ path }) => ({ contents: sourceOf(path, list), resolveDir }));
  },
};
