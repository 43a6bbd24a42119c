import { openSync, rmSync } from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { encode } from 'gpt-tokenizer/encoding/o200k_base';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { connect, userEnvironment, type Server } from '../../support/client.ts';
import { nextApp } from '../../support/frameworks.ts';
import { expectTrueLinesAfterEdit, MAPPED, NEXT_BUGS, OTHERS } from '../../support/next-bugs.ts';
import { edit, freePort, readText, serveProject, writeFiles } from '../../support/projects.ts';
import { copyOf } from '../../support/real-apps.ts';
import { expectBuildErrors, expectBugTold } from '../../support/replies.ts';
import { slowVariant } from '../../support/variants.ts';

const MISSING = 'import { Chart } from "@/lib/chart";\n\nexport default function Page() {\n  return <Chart />;\n}\n';

describe.each([
  ['Turbopack', 'next dev', [...MAPPED, ...OTHERS]],
  ...slowVariant(['webpack', 'next dev --webpack', MAPPED]),
])('Next with %s', (_bundler, command, bugs) => {
  let root: string, server: Server;
  beforeAll(async () => {
    root = copyOf(await nextApp(), NEXT_BUGS);
    edit(root, 'package.json', 'next dev', command);
    // With this, which Rust developers set, the compiler's reports end in a native stack.
    server = await connect({ root, env: { RUST_BACKTRACE: '1' } });
    await server.call('start_dev_server', { port: await freePort(), timeoutMs: 300_000 });
  });
  afterAll(() => server?.close());

  test('with no browser open, a syntax error in a page that was never loaded is found', async () => {
    const repair = edit(root, 'app/fine/page.tsx', '</Link>', '</Link');
    await expectBuildErrors(server).toMatchObject([{ file: 'app/fine/page.tsx', line: 4 }]);
    repair();
    await expectBuildErrors(server).toEqual([]);
  });

  test.each(bugs)('%s is told once, at its line', (...bug) => expectBugTold(server, root, bug));

  test('lines stay true after a hot update', () => expectTrueLinesAfterEdit(server, root));

  test('while a loaded route does not compile, Next fails every page, and a sweep blames only that route', async () => {
    await server.call('browser_navigate', { url: '/nesting' });
    const repair = edit(root, 'app/nesting/page.tsx', '</p>', '</p');
    await expectBuildErrors(server).toMatchObject([{ file: 'app/nesting/page.tsx' }]);
    const { data } = await server.call('check_routes', { paths: ['/nesting', '/fine'] });
    repair();
    expect(data.routes).toMatchObject([
      { path: '/nesting', errors: [{ source: 'build', file: 'app/nesting/page.tsx' }] },
    ]);
    expect(data.skipped).toEqual([{ path: '/fine', reason: expect.stringContaining('app/nesting/page.tsx') }]);
    await expectBuildErrors(server).toEqual([]);
  });

  test('a missing module is told once, until it is repaired', async () => {
    const repair = edit(root, 'app/fine/page.tsx', 'next/link', '@/lib/link');
    const { text } = await server.call('browser_navigate', { url: '/fine' });
    expect(text).toContain("BUILD BROKEN\napp/fine/page.tsx:1:1 Module not found: Can't resolve '@/lib/link'");
    expect(text.split('Module not found')).toHaveLength(2);
    repair();
    await expectBuildErrors(server).toEqual([]);
  });
});

test('check_routes names exactly the 3 broken of 20 routes, with causes, in under 600 tokens', async () => {
  const healthy = Array.from({ length: 16 }, (_, index) => [`app/p${index}/page.tsx`, NEXT_BUGS['app/fine/page.tsx']]);
  const root = copyOf(await nextApp(), {
    ...Object.fromEntries(healthy),
    'app/chart/page.tsx': MISSING,
    'app/clock/page.tsx': NEXT_BUGS['app/clock/page.tsx'],
    'app/streams/page.tsx': NEXT_BUGS['app/streams/page.tsx'],
  });
  const server = await serveProject({}, { root });
  await server.call('start_dev_server', { port: await freePort() });
  const heard = [];
  const { data, text } = await server.call('check_routes', {}, { onprogress: ({ message }) => heard.push(message) });
  expect(heard).toContainEqual(expect.stringMatching(/\/p\d/));
  expect(data.routes).toHaveLength(20);
  expect(data.routes.filter(({ ok }) => !ok).toSorted((a, b) => a.path.localeCompare(b.path))).toMatchObject([
    { path: '/chart', errors: [{ file: 'app/chart/page.tsx', line: 1 }] },
    { path: '/clock', status: 200, errors: [{ file: 'app/clock/page.tsx', line: 8 }] },
    { path: '/streams', status: 200, errors: [{ file: 'app/streams/page.tsx', line: 6 }] },
  ]);
  expect(encode(text).length).toBeLessThan(600);

  await server.call('browser_navigate', { url: '/chart' });
  const blocked = await server.call('check_routes', { paths: ['/chart', '/p1'] });
  expect(blocked.data.routes).toMatchObject([{ path: '/chart', ok: false }]);
  expect(blocked.data.skipped).toEqual([{ path: '/p1', reason: expect.stringContaining('app/chart/page.tsx') }]);
}, 900_000);

test("a Next that the user runs is attached to, and its log gives the server's stacks", async () => {
  const root = copyOf(await nextApp(), NEXT_BUGS);
  const url = `http://localhost:${await freePort()}`;
  const log = openSync(path.join(root, 'dev.log'), 'w') as 1;
  const own = execa('npx', ['next', 'dev', '--port', new URL(url).port], {
    cwd: root,
    env: userEnvironment(),
    extendEnv: false,
    stdio: ['ignore', log, log],
    detached: true,
    reject: false,
  });
  onTestFinished(async () => {
    process.kill(-Number(own.pid), 'SIGKILL');
    await own;
  });
  await expect.poll(() => readText(root, 'dev.log'), { timeout: 120_000 }).toContain('Ready');
  await fetch(url);

  const server = await serveProject({}, { root });
  expect((await server.call('start_dev_server')).data.services).toMatchObject([{ url, origin: 'attached' }]);
  const errors = () => expect.poll(async () => (await server.call('get_errors')).data.errors, { timeout: 120_000 });
  for (const bug of MAPPED.filter(([name]) => /server component|route handler|Action/.test(name)))
    await expectBugTold(server, root, bug);

  await server.call('browser_tabs', { action: 'close' });
  await server.call('attach_log', { path: 'dev.log' });
  await fetch(`${url}/api/pay`, { method: 'POST' });
  await errors().toContainEqual(expect.objectContaining({ source: 'server', file: 'pages/api/pay.ts', line: 2 }));
  writeFiles(root, { 'app/chart/page.tsx': MISSING });
  await expectBuildErrors(server).toMatchObject([{ file: 'app/chart/page.tsx', line: 1 }]);
  rmSync(path.join(root, 'app/chart'), { recursive: true });
  await expectBuildErrors(server).toEqual([]);
});
