import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { connect, type Server } from '../../../support/client.ts';
import { startMariaDb, startPostgres, type DatabaseServer } from '../../../support/databases.ts';
import { node24Environment } from '../../../support/frameworks.ts';
import { freePort, placeOf } from '../../../support/projects.ts';
import { copyOf } from '../../../support/real-apps.ts';
import { libraries, repliesOf } from './support.ts';
import { expectSqlAtItsLines, importsOf, modulesOf, TABLE, WAYS } from './ways.ts';

const ALL = Object.keys(WAYS);
const SERVER = `import express from 'express';
${importsOf(ALL, './ways')}
import * as dropped from './dropped.ts';
import { PrismaClient } from '@prisma/client';
import { PrismaPg } from '@prisma/adapter-pg';
const prisma = new PrismaClient({ adapter: new PrismaPg({ connectionString: process.env.PG }) });
const app = express();
app.post('/dropped/:work', async (request, response) => response.json(await dropped[request.params.work](prisma)));
app.all('/sql/:way/:work', async (request, response) => {
  await ways[request.params.way][request.params.work]();
  response.json('done');
});
app.post('/aside/:way', (request, response) => {
  ways[request.params.way].aside();
  response.json('done');
});
app.get('/invalid', () => prisma.notes.create({ data: { id: 2 } }));
app.get('/unknown', async (request, response) => response.json(typeof (await import('mysql'))));
app.listen(process.env.PORT, () => console.log('listening on http://localhost:' + process.env.PORT));
`;

const DROPPED = `import { createClient } from '@supabase/supabase-js';
import mongoose from 'mongoose';
let sent = 0;
const fetch = async () => Response.json([++sent]);
const supabase = createClient('http://127.0.0.1:9', 'key', { global: { fetch } });
const Note = mongoose.model('Note', new mongoose.Schema({ title: String }, { statics: { deleteMany: async () => ++sent } }));
const pause = () => new Promise((resolve) => setTimeout(resolve, 100));
Note.collection.updateOne = async () => ++sent;

export async function prisma(db) {
  db.notes.create({
    data: { id: 7, title: 'lost' },
  });
  [8].forEach((id) => db.notes.upsert({ where: { id }, create: { id, title: 'lost' }, update: {} }));
  await pause();
  return db.notes.count({ where: { title: 'lost' } });
}
export async function others() {
  Note.updateOne({}, { title: 'lost' });
  supabase.from('notes').delete().eq('id', 1);
  await pause();
  return sent;
}
export async function healthy(db) {
  const store = { notes: { update: () => 1 } };
  // A breakpoint that stayed would take minutes for this.
  for (let id = 0; id < 2_000_000; id++) store.notes.update({ where: { id } });
  const soft = db.$extends({ model: { notes: { delete: async () => ++sent } } });
  soft.notes.delete({ where: { id: 1 } });
  Note.deleteMany({});
  db.notes.updateMany({ where: { id: 1 }, data: { title: 'one' } }).catch(console.error);
  supabase.from('notes').insert({}).then(String);
  Note.updateOne({}, { title: 'kept' }).exec();
  await pause();
  return sent;
}
`;

let server: Server;
let root: string;
let databases: DatabaseServer[] = [];
const { send, crash } = repliesOf(() => server);

beforeAll(async () => {
  databases = await Promise.all([startPostgres(), startMariaDb()]);
  for (const { sql } of databases) await sql(TABLE);
  root = copyOf(await libraries(), {
    'package.json': { type: 'module', scripts: { dev: 'tsx watch server.ts' }, dependencies: { express: '5' } },
    'server.ts': SERVER,
    'dropped.ts': DROPPED,
    ...modulesOf(ALL),
  });
  const env = { ...(await node24Environment()), PG: databases[0].url, MYSQL: databases[1].url };
  server = await connect({ root, env });
  await server.call('start_dev_server', { port: await freePort(), timeoutMs: 180_000 });
}, 600_000);
afterAll(() => Promise.all([server?.close(), ...databases.map(({ stop }) => stop())]));

describe("SQL at the user's line, under tsx watch", () => {
  test.each(ALL)('%s', (way) => expectSqlAtItsLines(server, root, way));

  test.each(ALL.filter((way) => /^(?:drizzle|knex)/.test(way)))('a write of %s that lacks its await', async (way) => {
    const notesOf = async (work: string) => (await send(`/sql/${way}/${work}`, { method: 'POST' })).data.notes;
    expect(await notesOf('healthy')).toEqual([]);
    expect((await send(`/aside/${way}`, { method: 'POST' })).data.notes).toEqual([]);
    expect(await notesOf('nested')).toEqual([]);
    const [{ message, file, line }] = await notesOf('forget');
    expect(message).toContain('this update never ran');
    expect(`${file}:${line}`).toBe(placeOf(root, `ways/${way}.ts`, 'const forget'));
  });

  test('a write of Prisma, Mongoose or Supabase that a statement drops', async () => {
    const outcome = async (work: string) => {
      const { body, notes } = (await send(`/dropped/${work}`, { method: 'POST' })).data;
      return [Number(body), ...notes.map(({ message, file, line }) => `${message.split(':')[0]} @ ${file}:${line}`)];
    };
    const lost = (method: string, code: string) => `this ${method} never ran @ ${placeOf(root, 'dropped.ts', code)}`;
    expect(await outcome('prisma')).toEqual([0, lost('create', 'db.notes.create'), lost('upsert', 'forEach')]);
    expect(await outcome('others')).toEqual([0, lost('updateOne', 'Note.updateOne'), lost('delete', '.delete()')]);
    expect(await outcome('healthy')).toEqual([4]);
  });

  test("Drizzle's wrapper, which the log has, is not told beside the database's error", async () => {
    await crash('/sql/drizzle-pg/crash');
    const logged = async () => (await server.call('get_process_logs', { processId: 'p1' })).text;
    await expect.poll(logged).toContain('Failed query');
    const { errors } = (await server.call('get_errors')).data;
    expect(errors.filter(({ source, message }) => source === 'server' && /Failed query/.test(message))).toEqual([]);
  });

  test("Prisma's error is told by its reason, without the drawing before that", async () => {
    expect(await crash('/invalid')).toBe(
      `PrismaClientValidationError: prisma.notes.create(): Argument \`title\` is missing. @ ${placeOf(root, 'server.ts', '/invalid')}`,
    );
  });

  test('a driver that is not known is said to be not observed', async () => {
    expect((await send('/unknown')).text).toContain('not observed: SQL through mysql');
  });
});
