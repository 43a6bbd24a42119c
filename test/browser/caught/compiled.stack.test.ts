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
