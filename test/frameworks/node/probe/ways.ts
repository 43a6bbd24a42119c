import { expect } from 'vitest';
import type { Server } from '../../../support/client.ts';
import { placeOf } from '../../../support/files.ts';
import { repliesOf } from './support.ts';

// The ways in which an app reaches its database, each as a module with the same four functions.

export const TABLE = `CREATE TABLE notes (id INTEGER PRIMARY KEY, title TEXT NOT NULL); INSERT INTO notes VALUES (1, 'one');`;

const plain = (run: string, mark = '?') => ({
  read: `${run}('SELECT title FROM notes WHERE id = ${mark}', [id])`,
  update: `${run}("UPDATE notes SET title = 'one' WHERE id = ${mark}", [id])`,
  insert: `${run}("INSERT INTO notes VALUES (${mark}, 'again')", [id])`,
});
const tagged = {
  read: 'db`SELECT title FROM notes WHERE id = ${id}`',
  update: "db`UPDATE notes SET title = 'one' WHERE id = ${id}`",
  insert: "db`INSERT INTO notes VALUES (${id}, 'again')`",
};
const prepared = {
  read: "db.prepare('SELECT title FROM notes WHERE id = ?').get(id)",
  update: `db.prepare("UPDATE notes SET title = 'one' WHERE id = :id").run({ id })`,
  insert: `db.prepare("INSERT INTO notes VALUES (?, 'again')").run(id)`,
};
const drizzle = (driver: string, dialect: string, client: string) => ({
  setup: `import { eq } from 'drizzle-orm';
import { drizzle } from 'drizzle-orm/${driver}';
import { ${dialect}Table, ${dialect === 'mysql' ? 'int as ' : ''}integer, text } from 'drizzle-orm/${dialect}-core';
const notes = ${dialect}Table('notes', { id: integer(), title: text() });
const db = drizzle(${client});`,
  read: 'db.select().from(notes).where(eq(notes.id, id))',
  update: "db.update(notes).set({ title: 'one' }).where(eq(notes.id, id))",
  insert: "db.insert(notes).values({ id, title: 'again' })",
});
const knex = (client: string, connection: string) => ({
  setup: `import knex from 'knex';\nconst db = knex({ client: '${client}', connection: ${connection}, useNullAsDefault: true });`,
  read: "db('notes').where({ id })",
  update: "db('notes').where({ id }).update({ title: 'one' })",
  insert: "db('notes').insert({ id, title: 'again' })",
});
const POOL = "import pg from 'pg';\nconst db = new pg.Pool({ connectionString: process.env.PG, max: 2 });";
const MYSQL = "import mysql from 'mysql2/promise';\nconst db = mysql.createPool(process.env.MYSQL);";
const inFile = (driver: string) =>
  `import Database from '${driver}';\nconst db = new Database('${driver}.db');\ndb.exec("DROP TABLE IF EXISTS notes; ${TABLE}");`;

export const WAYS = {
  pg: { setup: POOL, ...plain('db.query', '$1') },
  postgres: { setup: "import postgres from 'postgres';\nconst db = postgres(process.env.PG);", ...tagged },
  postgres3: { setup: "import postgres from 'postgres3';\nconst db = postgres(process.env.PG);", ...tagged },
  mysql2: { setup: MYSQL, ...plain('db.query') },
  'mysql2-prepared': { setup: MYSQL, ...plain('db.execute') },
  libsql: { setup: inFile('libsql'), ...prepared },
  'better-sqlite3': { setup: inFile('better-sqlite3'), ...prepared },
  'node-sqlite': {
    setup: `import { DatabaseSync } from 'node:sqlite';\nconst db = new DatabaseSync(':memory:');\ndb.exec("${TABLE}");`,
    ...prepared,
  },
  'drizzle-pg': drizzle('node-postgres', 'pg', 'process.env.PG'),
  'drizzle-postgres': drizzle('postgres-js', 'pg', 'process.env.PG'),
  'drizzle-mysql2': drizzle('mysql2', 'mysql', 'process.env.MYSQL'),
  'drizzle-libsql': drizzle('libsql', 'sqlite', "'file:libsql.db'"),
  'drizzle-better-sqlite3': drizzle('better-sqlite3', 'sqlite', "'better-sqlite3.db'"),
  'knex-pg': knex('pg', 'process.env.PG'),
  'knex-mysql2': knex('mysql2', 'process.env.MYSQL'),
  'knex-better-sqlite3': knex('better-sqlite3', "{ filename: 'better-sqlite3.db' }"),
  prisma: {
    setup: `import { PrismaPg } from '@prisma/adapter-pg';
import { PrismaClient } from '@prisma/client';
export const db = new PrismaClient({ adapter: new PrismaPg({ connectionString: process.env.PG }) });`,
    read: 'db.notes.findFirst({ where: { id } })',
    update: "db.notes.updateMany({ where: { id }, data: { title: 'one' } })",
    insert: "db.notes.create({ data: { id, title: 'again' } })",
  },
};

// The helpers return the query unawaited, so no async stack has their lines.
const moduleOf = ({ setup, read, update, insert }) => `${setup}
const read = async (id: number) => ${read};
const change = async (id: number) => ${update};
const add = async (id: number) => ${insert};
export const healthy = async () => { await read(1); await change(1); };
export const loop = async () => { for (let id = 1; id <= 6; id++) await read(id); };
export const miss = () => change(404);
export const crash = () => add(1);
export const forget = (id = 1) => void ${update};
export const aside = async (id = 1) => void (await ${update});
export const nested = (id = 1) => (db.raw ? db.raw('?', [${update}]) : change(id));
export async function ensure(id = 1) {
  try {
    await ${insert};
  } catch (error) {
    if (!/P2002|23505|ER_DUP_ENTRY|UNIQUE constraint/.test([error.code, error.message, error.cause?.code, error.cause].join())) throw error;
  }
}
`;

/** Imports these ways' modules from a folder, as `ways`. */
export const importsOf = (ways: string[], folder: string) =>
  `${ways.map((way, at) => `import * as way${at} from '${folder}/${way}.ts';`).join('\n')}
const ways = { ${ways.map((way, at) => `'${way}': way${at}`).join(', ')} };`;

export const modulesOf = (ways: string[]) =>
  Object.fromEntries(ways.map((way) => [`ways/${way}.ts`, moduleOf(WAYS[way])]));

/** `/sql/<way>/<function>` runs that function. */
export async function expectSqlAtItsLines(server: Server, root: string, way: string) {
  const { notes, crash } = repliesOf(() => server);
  const at = (name: string) => placeOf(root, `ways/${way}.ts`, `const ${name} =`);
  expect(await notes(`/sql/${way}/healthy`)).toEqual([]);
  expect(await notes(`/sql/${way}/loop`)).toEqual([
    expect.stringMatching(new RegExp(`^N\\+1: one line ran this 6 times: select .* @ ${at('read')}$`, 'i')),
  ]);
  expect(await notes(`/sql/${way}/miss`)).toEqual([
    expect.stringMatching(new RegExp(`^update .*404.* matched no row @ ${at('change')}$`, 'i')),
  ]);
  expect(await notes(`/sql/${way}/ensure`)).toEqual([]);
  expect(await crash(`/sql/${way}/crash`)).toMatch(new RegExp(`(?:duplicate|unique).* @ ${at('add')}$`, 'is'));
}
