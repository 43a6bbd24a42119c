import path from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { connect, type Server } from '../../../support/client.ts';
import { startMariaDb, startPostgres, type DatabaseServer } from '../../../support/databases.ts';
import { nextApp } from '../../../support/frameworks.ts';
import { edit, freePort, placeOf, writeFiles } from '../../../support/projects.ts';
import { copyOf, copyTree } from '../../../support/real-apps.ts';
import {
  expectCallNotedAndMocked,
  expectRightPairings,
  libraries,
  repliesOf,
  startPartner,
  type Partner,
} from './support.ts';
import { expectSqlAtItsLines, importsOf, modulesOf, TABLE } from './ways.ts';

/** Next bundles all but pg and Prisma. */
const USED = ['postgres', 'drizzle-postgres', 'mysql2', 'drizzle-pg', 'prisma'];

const WORK_ROUTE = 'app/work/[id]/route.ts';

const FILES = {
  ...modulesOf(USED),
  'app/globals.css': '',
  'app/sql/[way]/[work]/route.ts': `${importsOf(USED, '@/ways')}
export async function GET(request: Request, { params }) {
  const { way, work } = await params;
  await ways[way][work]();
  return Response.json('done');
}
`,
  'app/page.tsx': `import { charge } from '@/lib/work';
import { crash, miss } from '@/ways/drizzle-postgres.ts';

export default async function Page({ searchParams }) {
  if ((await searchParams).crash) await crash();
  async function archive() {
    'use server';
    await miss();
  }
  async function add() {
    'use server';
    await crash();
  }
  async function pay() {
    'use server';
    await charge();
  }
  return <form><button formAction={pay}>Pay</button><button formAction={archive}>Archive</button><button formAction={add}>Add</button></form>;
}
`,
  'lib/work.ts': `export async function charge() {
  const reply = await fetch(process.env.PARTNER + '/v1/charges', { method: 'POST' });
  return reply.json();
}

export async function row(id: number) {
  await new Promise((resolve) => setTimeout(resolve, 100 - 2 * id));
  throw new Error('row ' + id + ' is broken');
}
`,
  'lib/held.ts': `export async function held() {
  await (await fetch(process.env.PARTNER + '/hold', { signal: new AbortController().signal })).text();
  throw new Error('held too long');
}
`,
  'app/staff/route.ts': `import { NextResponse } from 'next/server';

export async function POST() {
  return NextResponse.json({ error: 'Forbidden' }, { status: 403 });
}

export const PUT = () => new Response(null, { status: 400 });
`,
  'app/gone/page.tsx': `import { notFound } from 'next/navigation';

// Or Next would log an error of its own, some time after the answer.
export const instant = false;

export default function Gone() {
  notFound();
}
`,
  'app/contexts/page.tsx': `import { getHeapStatistics } from 'node:v8';

export const instant = false;

export default async function Contexts({ searchParams }) {
  await searchParams;
  return <p>{getHeapStatistics().number_of_native_contexts + ' contexts'}</p>;
}
`,
  'app/dropped/route.ts': `import { db } from '@/ways/prisma.ts';

export async function POST() {
  db.notes.delete({ where: { id: 1 } });
  return Response.json('done');
}
`,
  'app/held/route.ts': `import { held } from '@/lib/held';

export const GET = async () => Response.json(await held());
`,
  [WORK_ROUTE]: `import { charge, row } from '@/lib/work';

export async function GET(request: Request, { params }) {
  const { id } = await params;
  return Response.json(id === 'charge' ? await charge() : await row(Number(id)));
}
`,
};

let databases: DatabaseServer[] = [];
let partner: Partner;

beforeAll(async () => {
  [partner, ...databases] = await Promise.all([startPartner(), startPostgres(), startMariaDb()]);
  for (const { sql } of databases) await sql(TABLE);
});
afterAll(() => Promise.all([partner?.close(), ...databases.map(({ stop }) => stop())]));

describe.each([
  ['Turbopack', 'next dev'],
  ['webpack', 'next dev --webpack'],
])('the probe in Next with %s', (_bundler, command) => {
  let root: string, url: string, server: Server;
  const { send, crash } = repliesOf(() => server);
  /** It may take longer than `http_request` waits. */
  const compile = (route: string) => fetch(url + route, { method: 'OPTIONS' });
  const query = (name: string) => placeOf(root, 'ways/drizzle-postgres.ts', `const ${name} =`);

  beforeAll(async () => {
    // As in a monorepo, the libraries are installed above the app.
    root = path.join(copyOf(await libraries(), { 'own.cjs': 'process.env.PARTNER = process.env.OWN_PARTNER;' }), 'web');
    copyTree(await nextApp(), root);
    writeFiles(root, FILES);
    edit(root, 'package.json', 'next dev', command);
    const preload = { NODE_OPTIONS: `--require ${path.join(root, '../own.cjs')}`, OWN_PARTNER: partner.origin };
    server = await connect({ root, env: { ...preload, PG: databases[0].url, MYSQL: databases[1].url } });
    ({ url } = (await server.call('start_dev_server', { port: await freePort(), timeoutMs: 300_000 })).data);
    await compile('/sql/any/any');
  });
  afterAll(() => server?.close());

  test.each(USED)('SQL through %s', (way) => expectSqlAtItsLines(server, root, way));

  test("a write of Prisma's that lacks its await", async () => {
    await compile('/dropped');
    expect((await send('/dropped', { method: 'POST' })).text).toContain(
      'note: this delete never ran: a query runs only when it is awaited, app/dropped/route.ts:4',
    );
  });

  test('a database error points at the query, not at the component', async () => {
    const { text } = await server.call('browser_navigate', { url: '/?crash=1' });
    expect(text.match(/duplicate key/g), text).toHaveLength(1);
    expect(text).toMatch(new RegExp(`duplicate key.*\\n +${query('add')}\\b`));
  });

  test("a Server Action's SQL and its error are at their lines", async () => {
    await server.call('browser_navigate', { url: '/' });
    const archived = await server.call('browser_click', { selector: 'button "Archive"' });
    expect(archived.text).toMatch(new RegExp(`note.*: update notes .*, ${query('change')}`));
    const { text } = await server.call('browser_click', { selector: 'button "Add"' });
    expect(text.match(/duplicate key/g), text).toHaveLength(1);
    expect(text).toMatch(new RegExp(`duplicate key.*\\n +${query('add')}\\b`));
  });

  test("a Server Action's failed call and a route's refusal are at their lines", async () => {
    await server.call('browser_navigate', { url: '/' });
    const { text } = await server.call('browser_click', { selector: 'button "Pay"' });
    expect(text).toMatch(new RegExp(`answered 402.*, ${placeOf(root, 'lib/work.ts', 'fetch(')}`));
    await compile('/staff');
    const refused = await send('/staff', { method: 'POST' });
    expect(refused.text).toContain(`answered at ${placeOf(root, 'app/staff/route.ts', 'Forbidden')}`);
    const bare = await send('/staff', { method: 'PUT' });
    expect(bare.text).toContain(`handled at ${placeOf(root, 'app/staff/route.ts', 'PUT')}`);
    const gone = await server.call('browser_navigate', { url: '/gone' });
    expect(gone.text).toContain(`handled at ${placeOf(root, 'app/gone/page.tsx', 'export default')}`);
    expect((await server.call('browser_navigate', { url: '/nowhere' })).text).not.toContain('handled at');
  });

  test("a call is noted and mocked, at an address that the app's own preload gives", async () => {
    await compile('/work/charge');
    await expectCallNotedAndMocked(server, partner, '/work/charge', placeOf(root, 'lib/work.ts', 'fetch('));
  });

  test("a page's requests pile up no contexts, each of which would slow down every promise", async () => {
    const contexts = async () => Number(/(\d+) contexts/.exec(await (await fetch(`${url}/contexts`)).text())[1]);
    const counts = [];
    for (let request = 0; request < 15; request++) counts.push(await contexts());
    const rises = counts.slice(1).filter((count, at) => count > counts[at]);
    expect(rises.length, counts.join()).toBeLessThan(5);
  });

  test('50 requests that fail together get their own errors', async () => {
    await server.call('browser_navigate', { url: '/' });
    await compile('/work/0');
    await expectRightPairings(server, root, '/work/', 'lib/work.ts', 'is broken');
  });

  test('an error from a module that has been fixed meanwhile is called old code, at the line that ran', async () => {
    const thrown = `Error: held too long @ ${placeOf(root, 'lib/held.ts', 'throw new')}`;
    await compile('/held');
    expect(await crash('/held')).toBe(thrown);
    let release: () => void;
    partner.pages['/hold'] = (response) => (release = () => response.end());
    const held = send('/held');
    await expect.poll(() => release).toBeDefined();
    delete partner.pages['/hold'];
    edit(root, 'lib/held.ts', "throw new Error('held too long');", "const fine = 'fine';\n  return fine;");
    await expect.poll(async () => (await fetch(`${url}/held`)).status, { timeout: 120_000 }).toBe(200);
    release();
    const { text } = await held;
    expect(text).toContain("throw new Error('held too long')");
    expect(text).toContain('old code of lib/held.ts');
  });

  test('after an edit, lines stay true in the edited module and in those around it', async () => {
    const padding = 'console.log(1);\nconsole.log(2);\nconsole.log(3);\n';
    const places = async () => {
      const { serverError: error } = (await send('/work/50')).data.failedRequests[0];
      return [
        error.message,
        error.note,
        ...[error, ...(error.callers ?? [])].map(({ file, line }) => `${file}:${line}`),
      ];
    };
    const expectPlaces = (message: string) =>
      expect
        .poll(places, { timeout: 120_000 })
        .toEqual([
          message,
          undefined,
          placeOf(root, 'lib/work.ts', 'is broken'),
          placeOf(root, WORK_ROUTE, 'await row'),
        ]);
    await expectPlaces('Error: row 50 is broken');
    edit(root, WORK_ROUTE, '  const { id } = await params;', `${padding}  const id = '49';`);
    await expectPlaces('Error: row 49 is broken');
    edit(root, 'lib/work.ts', "  throw new Error('row '", `${padding}  throw new Error('line '`);
    await expectPlaces('Error: line 49 is broken');
  });

  test("an edited module's error in a page is told once, at its line", async () => {
    edit(root, 'app/page.tsx', 'await crash();', "{\n    throw new Error('the page is edited');\n  }");
    const open = async () => (await server.call('browser_navigate', { url: '/?crash=1' })).text;
    await expect.poll(open, { timeout: 120_000 }).toContain('the page is edited');
    const text = await open();
    expect(text.match(/Error: the page is edited/g), text).toHaveLength(1);
    expect(text).toContain(`${placeOf(root, 'app/page.tsx', 'the page is edited')}:`);
  });
});
