import { symlinkSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { REPOSITORY } from '../support/client.ts';
import { edit, freePort, makeProject, placeOf, serveProject, type Files } from '../support/projects.ts';
import { expectBuildErrors } from '../support/replies.ts';

/** A project with this repository's own esbuild and tsc. */
function serveWithTools(files: Files) {
  const root = makeProject(files);
  symlinkSync(path.join(REPOSITORY, 'node_modules'), path.join(root, 'node_modules'), 'junction');
  return serveProject({}, { root });
}

const ESBUILD = `import { context } from 'esbuild';
const build = await context({ entryPoints: ['src/main.js'], bundle: true, outdir: 'www', write: false, logLevel: 'info' });
await build.watch();
await build.serve({ servedir: 'www', host: '127.0.0.1', port: Number(process.env.PORT) });
`;

test('a bundler that we do not know gets no all-clear, and its broken build is told at its line', async () => {
  const { root, call, ...server } = await serveWithTools({
    'package.json': { type: 'module', scripts: { dev: 'node dev.js' }, devDependencies: { esbuild: '*' } },
    'dev.js': ESBUILD,
    'www/index.html': '<title>Shop</title><h1>Shop</h1><script src="/main.js"></script>',
    'src/main.js': '\nconst sound = 1;\nconsole.log(sound);\n',
  });
  await call('start_dev_server', { port: await freePort() });
  expect((await call('browser_navigate', { url: '/' })).text).toMatch(/^200 .*the build of dev is not checked\n/);
  expect((await call('get_errors')).text).toMatch(/^Nothing thrown or logged, but the build of dev is not checked/);

  edit(root, 'src/main.js', '= 1', '= = 1');
  await expectBuildErrors({ call, ...server }).toMatchObject([{ file: 'src/main.js', line: 2 }]);
  expect((await call('browser_navigate', { url: '/' })).text).toContain('BUILD BROKEN\nsrc/main.js:2');
});

const PRINTER = `import { createServer } from 'node:http';
createServer((request, response) => {
  const text = new URL(request.url, 'http://here').searchParams.get('print');
  process.stderr.write(text ? text + '\\n' : '', () => response.setHeader('content-type', 'text/html').end('<h1>Shop</h1>'));
}).listen(process.env.PORT);
`;

test('the usual forms of a compiler’s report, a bare failure and a stack all reach the reply', async () => {
  const { root, call } = await serveProject({
    'package.json': { type: 'module', scripts: { dev: 'node serve.js --watch' } },
    'serve.js': PRINTER,
    ...Object.fromEntries(['a.ts', 'b.go', 'c.rs', 'd.js', 'e.js', 'f.js'].map((name) => [name, 'one\ntwo\n'])),
  });
  await call('start_dev_server', { port: await freePort() });
  const told = async (log: string) => {
    const since = (await call('get_errors')).data.cursor;
    await call('http_request', { url: `/?print=${encodeURIComponent(log)}` });
    const read = async () => (await call('get_errors', { since })).data.errors;
    await expect.poll(read).not.toEqual([]);
    return (await read()).map(({ source, file, line, message }) => `${source} ${file}:${line} ${message}`);
  };
  expect(await told("a.ts(2,1): error TS1005: ';' expected.")).toEqual(["build a.ts:2 TS1005: ';' expected."]);
  expect(await told('./b.go:2:1: undefined: two')).toEqual(['build b.go:2 undefined: two']);
  expect(await told('error[E0425]: no value\n --> c.rs:2:1')).toEqual(['build c.rs:2 no value']);
  expect(await told(`Build failed.\n\n@parcel/transformer-js: Unexpected token\n\n  ${root}/d.js:2:1`)).toEqual([
    'build d.js:2 Unexpected token',
  ]);
  expect(await told('Failed to compile\nthe theme is missing')).toEqual([
    'build undefined:undefined Failed to compile the theme is missing',
  ]);
  expect(await told(`TypeError: no cart\n    at total (${root}/f.js:2:1)`)).toEqual([
    `server ${placeOf(root, 'f.js', 'two')} TypeError: no cart`,
  ]);
});

test.each([
  ['*.svelte', { svelte: '5.0.0' }, 'src/App.svelte'],
  ['*.astro', { astro: '7.0.0' }, 'src/pages/index.astro'],
  ['*.vue', { vue: '3.5.0' }, 'src/App.vue'],
  ['Angular templates', { '@angular/core': '22.0.0' }, 'src/app.html'],
])('a type check that leaves out %s is no plain pass', async (gap, dependencies, file) => {
  const { call } = await serveWithTools({
    'package.json': { dependencies, scripts: { typecheck: 'tsc' } },
    'tsconfig.json': { include: ['src'], compilerOptions: { types: [] } },
    'src/main.ts': 'export const sound = 1;\n',
    [file]: '<h1>Shop</h1>\n',
  });
  const { text, data } = await call('run_project_checks', { checks: ['typecheck'] });
  expect(text).toMatch(/^PASS IN PART/);
  expect(text).toContain(`\nnot type-checked: ${gap}`);
  expect(data).toMatchObject({ ok: true, isPartial: true });
});

test('a server that loses its first request is asked again', async () => {
  const { call } = await serveProject({
    'package.json': { scripts: { dev: 'node serve.js' } },
    'serve.js': `let asked = 0;
require('node:http').createServer((request, response) => asked++ && response.end('up')).listen(process.env.PORT);
`,
  });
  const { data } = await call('start_dev_server', { port: await freePort(), timeoutMs: 100_000 });
  expect(data.services).toMatchObject([{ status: 200 }]);
});
