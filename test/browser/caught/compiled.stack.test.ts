import { expect, test } from 'vitest';
import { libraries } from '../../frameworks/node/probe/support.ts';
import { nextApp } from '../../support/frameworks.ts';
import { edit, freePort, placeOf, serveProject } from '../../support/projects.ts';
import { copyOf } from '../../support/real-apps.ts';
import { slowVariant } from '../../support/variants.ts';

const BOOKS = `export interface Book {
  title: string;
  subtitle: string | null;
}

export async function headings(book: Book) {
  try {
    return [book.title, book.subtitle!.trim()];
  } catch {
    return [];
  }
}

export async function shout(book: Book) {
  await null;
  return book.subtitle!.toUpperCase();
}

export const emma: Book = { title: 'Emma', subtitle: null };

// As long as a real file, which tsx makes one line of.
export const blurb = '${'A novel about youthful hubris. '.repeat(100)}';
`;

const TSX = `import express from 'express';
import { emma, headings, shout } from './books';

express()
  .get('/api/headings', async (_, response) => response.json(await headings(emma)))
  .get('/api/shout', async (_, response) => response.json(await shout(emma)))
  .listen(process.env.PORT, () => console.log('listening on http://localhost:' + process.env.PORT));
`;

const route = (name: string) => `import { emma, ${name} } from '../../../src/books';

export async function GET() {
  return Response.json(await ${name}(emma));
}
`;

const NEXT = {
  'app/globals.css': '',
  'app/api/headings/route.ts': route('headings'),
  'app/api/shout/route.ts': route('shout'),
  'app/shelf/page.tsx': `import { emma, headings } from '../../src/books';

export default async function Shelf() {
  return <p>{await headings(emma)}</p>;
}
`,
  'app/page.tsx': `'use client';
import { emma, headings } from '../src/books';

export default function Page() {
  return <button onClick={() => headings(emma)}>Headings</button>;
}
`,
};

async function expectSeenInside(root: string) {
  const server = await serveProject({ 'src/books.ts': BOOKS }, { root });
  await server.call('start_dev_server', { port: await freePort(), timeoutMs: 300_000 });
  const at = (code: string) => placeOf(root, 'src/books.ts', code);
  const get = async (url: string) => (await server.call('http_request', { url, tab: 'api' })).text;
  const expectSwallowed = (reply: string) => {
    expect(reply).toContain(`note: caught and not reported at ${at('catch')}: TypeError`);
    expect(reply).toContain(`${at('trim')} > return [book.title, book.subtitle!.trim()];   with book.subtitle = null`);
  };
  expectSwallowed(await get('/api/headings'));
  const crash = await get('/api/shout');
  expect(crash).toContain('toUpperCase();   with book.subtitle = null');
  expect(crash).not.toContain('note');

  await server.call('watch_line', { at: at('trim'), expressions: ['book.title'] });
  expect(await get('/api/headings')).toContain(`watched ${at('trim')} ran with book.title = "Emma"`);
  edit(root, 'src/books.ts', '  try {', "  book.title = 'Persuasion';\n  try {");
  await expect
    .poll(() => get('/api/headings').catch(String), { timeout: 120_000, interval: 500 })
    .toContain(`watched ${at('trim')} ran with book.title = "Persuasion"`);
  return { server, expectSwallowed };
}

test('tsx', async () => {
  const scripts = { dev: 'tsx watch src/server.ts' };
  await expectSeenInside(
    copyOf(await libraries(), { 'package.json': { scripts, dependencies: { express: '5' } }, 'src/server.ts': TSX }),
  );
});

const LOANS = `import express from 'express';

const loans: string[] = [];

function find(title?: string) {
  if (!title) return null;
  return title;
}

function lend(title?: string) {
  if (title === undefined) return 'no title';
  loans.push(title);
  if (title === 'Emma') return loans.length;
}

express()
  .get('/:title', ({ params }, response) => {
    const title = params.title === 'none' ? undefined : params.title;
    response.json([find(title), lend(title)]);
  })
  .listen(process.env.PORT, () => console.log('listening on http://localhost:' + process.env.PORT));
`;

test('tsx, which leaves no space between a return and what follows it', async () => {
  const files = { 'package.json': { scripts: { dev: 'tsx loans.ts' }, dependencies: { express: '5' } } };
  const root = copyOf(await libraries(), files);
  const server = await serveProject({ 'loans.ts': LOANS }, { root });
  await server.call('start_dev_server', { port: await freePort(), timeoutMs: 300_000 });
  const at = (code: string) => placeOf(root, 'loans.ts', code);
  const get = async (url: string, trace = false) => (await server.call('http_request', { url, trace })).text;

  const [none, emma, other] = [await get('/none', true), await get('/Emma', true), await get('/Dune', true)];
  expect(none).toContain('find(title = undefined) returned null at :6');
  expect(emma).toContain('find(title = "Emma") returned "Emma" at :7');
  expect(emma).toContain('lend(title = "Emma") returned 1 at :13');
  expect(other).toContain('lend(title = "Dune")');
  expect(none + emma + other).not.toMatch(/×2|of 2|did not return/);

  for (const code of ['return title;', 'loans.push']) await server.call('watch_line', { at: at(code) });
  expect((await get('/none')).match(/^watched .*/gm)).toEqual([
    `watched ${at('return title;')} did not run`,
    `watched ${at('loans.push')} did not run`,
  ]);
  const lent = await get('/Dune');
  expect(lent).toContain(`watched ${at('return title;')} ran with title = "Dune"`);
  expect(lent).toContain(`watched ${at('loans.push')} ran with title = "Dune", loans = ["Emma", "Dune"]\n`);

  // The server does not restart, and its line of that number is another.
  edit(root, 'loans.ts', 'const loans', '\n'.repeat(6) + 'const loans');
  const stale = await get('/Emma', true);
  expect(stale).toContain(`watched ${at('return title;')} was not seen to run`);
  expect(stale).toMatch(/find\(.*old code/);
  expect(stale).not.toContain(' > ');
});

test.each([['Turbopack', 'next dev'], ...slowVariant(['webpack', 'next dev --webpack'])])(
  'Next with %s',
  async (_, command) => {
    const root = copyOf(await nextApp(), NEXT);
    edit(root, 'package.json', 'next dev', command);
    const { server, expectSwallowed } = await expectSeenInside(root);
    // Next would blame the app for a look at the clock during this render.
    const shelf = (await server.call('browser_navigate', { url: '/shelf', tab: 'shelf' })).text;
    expectSwallowed(shelf);
    expect(shelf + (await server.call('get_errors')).text).not.toContain('Date.now');
    expect((await server.call('browser_navigate', { url: '/' })).text).toContain('no errors');
    const { text } = await server.call('browser_click', { selector: 'button "Headings"' });
    expectSwallowed(text);
    expect(text).toContain('ran with book.title = "Persuasion"');
  },
);
