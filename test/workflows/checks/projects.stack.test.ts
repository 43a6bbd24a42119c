import { existsSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { userEnvironment } from '../../support/client.ts';
import { nextApp, node24Environment } from '../../support/frameworks.ts';
import { makeProject, serveProject } from '../../support/projects.ts';
import { copyOf, run } from '../../support/real-apps.ts';
import { javascriptTools } from './javascript-tools.ts';

const places = ({ data }) => data.diagnostics.map(({ kind, file, line }) => `${kind} ${file}:${line}`);

function member(name: string, isBroken: boolean) {
  const scripts = { test: 'vitest run', typecheck: 'tsc --noEmit', build: 'tsc' };
  const compilerOptions = { strict: true, types: [], lib: ['es2020'], outDir: 'dist' };
  return {
    [`packages/${name}/package.json`]: { name: `@shop/${name}`, type: 'module', scripts },
    [`packages/${name}/tsconfig.json`]: { compilerOptions, include: ['src'] },
    [`packages/${name}/src/index.ts`]: isBroken ? 'export const n: string = 1;\ndebugger;\n' : 'export const n = 1;\n',
    [`packages/${name}/n.test.js`]: `import { expect, test } from 'vitest';\ntest('n', () => expect(${isBroken}).toBe(false));\n`,
  };
}

test.each([
  ['npm', { workspaces: ['packages/*'] }, {}, 'npm run --workspaces'],
  ['pnpm', {}, { 'pnpm-workspace.yaml': 'packages: [packages/*]\n' }, 'pnpm -r'],
])('package scopes every check in a %s monorepo', async (manager, fields, files, inAll) => {
  const tools = await javascriptTools();
  const root = copyOf(tools, {
    'package.json': {
      ...fields,
      scripts: { test: `${inAll} test`, build: `${inAll} build`, lint: 'oxlint -D no-debugger packages' },
    },
    ...files,
    ...member('api', true),
    ...member('ui', false),
  });
  const pnpmFolder = makeProject();
  await run(pnpmFolder, ['ln', '-s', path.join(tools, 'node_modules/.bin/pnpm')]);
  const server = await serveProject({}, { root, env: { PATH: pnpmFolder + path.delimiter + userEnvironment().PATH } });
  const typeError = 'packages/api/src/index.ts:1';
  const all = [`typecheck ${typeError}`, 'lint packages/api/src/index.ts:2', 'test packages/api/n.test.js:2'];

  const ui = await server.call('run_project_checks', {
    package: '@shop/ui',
    checks: ['test', 'lint', 'typecheck', 'build'],
  });
  expect(ui.data).toMatchObject({ ok: true, tests: { passed: 1, failed: 0 } });
  expect(ui.data.checks.map(({ kind }) => kind)).toEqual(['typecheck', 'lint', 'test', 'build']);
  expect(ui.data.checks.at(-1).commands).toEqual([`${manager} run build`]);
  expect(places(await server.call('run_project_checks', { package: 'packages/api' }))).toEqual(all);
  const whole = await server.call('run_project_checks');
  expect(places(whole)).toEqual(all);
  expect(whole.data.tests).toMatchObject({ passed: 1, failed: 1 });
  expect(places(await server.call('build_project'))).toEqual([`build ${typeError}`]);
});

test('run_react_tests names the query that failed, and leaves out the document', async () => {
  const root = copyOf(await javascriptTools(), {
    'package.json': { scripts: { test: 'vitest --environment happy-dom' } },
    'Save.test.jsx': `import { render, screen } from '@testing-library/react';
import { test } from 'vitest';
test('saves', () => {
  render(<button>Store</button>);
  screen.getByRole('button', { name: 'Save' });
});
`,
  });
  const { text, data } = await (await serveProject({}, { root })).call('run_react_tests');
  expect(data.diagnostics).toMatchObject([
    { file: 'Save.test.jsx', line: 5, query: "getByRole('button', { name: 'Save' })" },
  ]);
  expect(text).toContain('failed query: getByRole');
  expect(text).not.toContain('<body>');
});

test("Next's build errors are at their lines", async () => {
  const root = copyOf(await nextApp(), {
    'app/page.tsx': "\nimport Gone from './gone';\nexport default () => <Gone />;\n",
  });
  const server = await serveProject({}, { root, env: await node24Environment() });
  const reply = await server.call('build_project');
  expect(places(reply)).toEqual(['build app/page.tsx:2']);
  expect(reply.text).toContain("Can't resolve './gone'");
});

test('target picks one half of a package that has two', async () => {
  const server = await serveProject({
    'package.json': { scripts: { test: 'node --test' } },
    'a.test.js': "require('node:test')('fine', () => {});",
    'requirements.txt': 'pytest\n',
    'test_a.py': 'def test_a():\n    raise ValueError("no")\n',
  });
  const checkers = async (target?: string) =>
    (await server.call('run_tests', { target })).data.checks.map(({ checker }) => checker);
  expect(await checkers('frontend')).toEqual(['node:test']);
  expect(await checkers('backend')).toEqual(['pytest']);
  expect(await checkers()).toEqual(['node:test', 'pytest']);
});

test.each([
  ['pip', { 'requirements.txt': '# none yet\n' }],
  ['uv', { 'pyproject.toml': '[project]\nname = "shop"\nversion = "1"\nrequires-python = ">=3.8"\n\n[tool.uv]\n' }],
])("%s installs into the project's own environment", async (manager, files) => {
  const server = await serveProject(files, { env: { UV_OFFLINE: '1', PIP_NO_INDEX: '1' } });
  expect((await server.call('detect_framework')).data.packages).toMatchObject([
    { stacks: ['python'], packageManager: manager },
  ]);
  await server.call('run_install');
  expect(existsSync(path.join(server.root, '.venv/pyvenv.cfg'))).toBe(true);
});

test('paths in a Cargo workspace and a Go module below the root are relative to the workspace', async () => {
  const server = await serveProject({
    'Cargo.toml': '[workspace]\nmembers = ["crates/*"]\nresolver = "2"\n',
    'crates/tax/Cargo.toml': '[package]\nname = "tax"\nversion = "0.1.0"\nedition = "2021"\n',
    'crates/tax/src/lib.rs': '#[test]\nfn adds() {\n    assert_eq!(1, 2);\n}\n',
    'api/go.mod': 'module example.com/api\n\ngo 1.19\n',
    'api/rate.go': 'package api\n\nfunc Rate(rates []int) int {\n\treturn rates[3]\n}\n',
    'api/rate_test.go': 'package api\n\nimport "testing"\n\nfunc TestRate(t *testing.T) { Rate(nil) }\n',
  });
  const stacks = (await server.call('detect_workspace')).data.packages.map((pkg) => `${pkg.path} ${pkg.stacks}`);
  expect(stacks).toEqual(['. rust', 'api go', 'crates/tax rust']);
  expect(places(await server.call('run_tests'))).toEqual(['test crates/tax/src/lib.rs:3', 'test api/rate.go:4']);
  expect(places(await server.call('run_tests', { package: 'tax' }))).toEqual(['test crates/tax/src/lib.rs:3']);
});
