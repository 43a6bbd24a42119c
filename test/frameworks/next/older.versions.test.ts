import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { connect, type Server } from '../../support/client.ts';
import { bareNextApp } from '../../support/frameworks.ts';
import { expectTrueLinesAfterEdit, MAPPED, NEXT_BUGS } from '../../support/next-bugs.ts';
import { edit, freePort } from '../../support/projects.ts';
import { copyOf } from '../../support/real-apps.ts';
import { expectBugTold, expectBuildErrors } from '../../support/replies.ts';

// Before 16, Next has no endpoint to ask for errors; and each version lays out its bundles in its own way.

describe.each([
  ['16.5.3', 19, 'next dev'],
  ['15.5.28', 19, 'next dev'],
  ['15.5.28', 19, 'next dev --turbopack'],
  ['14.2.35', 18, 'next dev'],
])('Next %s with React %i, by %s', (version, react, command) => {
  let root: string, server: Server;
  beforeAll(async () => {
    root = copyOf(await bareNextApp(version, react), NEXT_BUGS);
    edit(root, 'package.json', '"next dev"', JSON.stringify(command));
    // React 18 gives no place for a component that reads neither props nor hooks.
    for (const page of react === 18 ? ['app/clock/page.tsx', 'pages/old/clock.tsx'] : [])
      edit(root, page, 'Page()', 'Page({ params }: any)');
    server = await connect({ root });
    await server.call('start_dev_server', { port: await freePort(), timeoutMs: 300_000 });
  });
  afterAll(() => server?.close());

  test.each(MAPPED)('%s is told once, at its line', (...bug) => expectBugTold(server, root, bug));

  test('lines stay true after a hot update', () => expectTrueLinesAfterEdit(server, root));

  test.each([
    ['a syntax error', '</Link>', '</Link', 4],
    ['a missing module', 'next/link', '@/lib/link', 1],
  ])('%s is told at its line, until it is repaired', async (_fault, good, bad, line) => {
    const repair = edit(root, 'app/fine/page.tsx', good, bad);
    const { text } = await server.call('browser_navigate', { url: '/fine' });
    repair();
    expect(text).toContain(`BUILD BROKEN\napp/fine/page.tsx:${line}`);
    await expectBuildErrors(server).toEqual([]);
  });
});
