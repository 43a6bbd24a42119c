import { chmodSync, cpSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { run } from '../support/app-cache.ts';
import { REPOSITORY } from '../support/client.ts';
import { edit, freePort, makeProject, readText, serveProject, writeFiles } from '../support/projects.ts';

const PEBBLE = `#!/usr/bin/env node
const port = process.argv[process.argv.indexOf('--at') + 1];
require('http')
  .createServer(({ url }, response) => {
    if (url === '/about') console.error('CRACK pages/about.peb@2 no such tag: gravel');
    response.writeHead(url === '/about' ? 500 : 200, { 'content-type': 'text/html' }).end('<h1>Pebble</h1>');
  })
  .listen(port, () => console.log('Rolling at http://localhost:' + port));
`;

/** A build of this server with the example of the manual added, as the manual says to. */
async function serverWithPebble() {
  const copy = makeProject();
  for (const name of ['src', 'scripts', 'package.json', 'tsconfig.json'])
    cpSync(path.join(REPOSITORY, name), path.join(copy, name), { recursive: true });
  symlinkSync(path.join(REPOSITORY, 'node_modules'), path.join(copy, 'node_modules'), 'junction');
  const blocks = readText(REPOSITORY, 'docs/contributing.md').matchAll(/```ts\n\/\/ (src\/\S+)\n([^]*?)```/g);
  writeFiles(copy, Object.fromEntries([...blocks].map(([, file, code]) => [file, code])));
  edit(copy, 'src/frameworks/index.ts', 'import {', "import { pebble } from './pebble/index.ts';\nimport {");
  edit(copy, 'src/frameworks/index.ts', '  astro,\n', '  astro,\n  pebble,\n');
  await run(copy, [process.execPath, 'scripts/build.mjs']);
  return path.join(copy, 'dist/cli.js');
}

test("the manual's example is all that a new framework takes", async () => {
  const files = {
    'package.json': { scripts: { dev: 'pebble dev' }, dependencies: { pebble: '^2.1.0' } },
    'node_modules/.bin/pebble': PEBBLE,
    'pages/index.peb': '<h1>Pebble</h1>\n',
    'pages/about.peb': '<h1>About</h1>\n<gravel />\n',
    '.pebble/about.peb': '<gravel />\n',
  };
  const { call, root } = await serveProject(files, { cli: await serverWithPebble() });
  chmodSync(path.join(root, 'node_modules/.bin/pebble'), 0o755);
  const port = await freePort();

  expect((await call('detect_framework')).text).toContain(': pebble ^2.1.0\n');
  expect((await call('search_code', { query: 'gravel' })).text).not.toContain('.pebble/');
  expect((await call('start_dev_server', { port })).text).toContain(`pebble ready at http://localhost:${port}`);
  expect((await call('route_map')).text).toContain('page /about pages/about.peb:1');
  const { text } = await call('check_routes');
  expect(text).toMatch(/^FAIL, 1 of 2 routes/);
  expect(text).toMatch(/no such tag: gravel[^]*pages\/about\.peb:2/);

  edit(root, 'package.json', '^2.1.0', '^1.9.0');
  expect((await call('detect_framework')).text).toContain(
    'pebble ^1.9.0 is older than the supported versions (>=2 <4)',
  );
});
