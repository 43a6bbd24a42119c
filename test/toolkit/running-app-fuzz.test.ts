// Without an app, these tools refuse before they read most of their arguments. Here each has all that it needs.
import path from 'node:path';
import fc from 'fast-check';
import Database from 'libsql';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { isClear, variantsOf } from '../support/bad-arguments.ts';
import { connect, type Server } from '../support/client.ts';
import { freePort, makeProject, writeFiles } from '../support/projects.ts';

const [SECRET, OUTSIDE] = ['k9Zr41xQ7bLw83Tn', 'beyond the workspace'];
const parent = makeProject({ 'outside.js': `// ${OUTSIDE}\n` });
const root = path.join(parent, 'app');
const SERVER = `const fs = require('node:fs');
require('node:http').createServer(async (request, response) => {
  const asked = request.url;
  if (asked === '/relay') await fetch('http://127.0.0.1:' + process.env.PORT + '/far').then((reply) => reply.text(), String);
  const [, id, status] = /^\\/tell\\/(\\w+)\\/(\\d+)/.exec(asked) ?? [];
  if (id) fs.appendFileSync(process.env.WEB_DEV_MCP_PROBE + '/records.jsonl', fs.readFileSync('told.txt'));
  response.writeHead(Number(status ?? 200), { 'content-type': 'text/html', ...(id && { 'server-timing': 'wdm;desc=' + id }) });
  response.end(id ? 'told' : '<button onclick="this.textContent = Math.random()">Go</button>');
}).listen(process.env.PORT);`;
let server: Server, origin: string;

beforeAll(async () => {
  writeFiles(root, {
    'package.json': { scripts: { dev: 'node server.cjs' } },
    'server.cjs': SERVER,
    '.env': `DATABASE_URL=file:./app.db\nAPI_SECRET=${SECRET}\n`,
  });
  const database = new Database(path.join(root, 'app.db'));
  database.exec(`CREATE TABLE notes (id integer PRIMARY KEY, body text); INSERT INTO notes VALUES (1, 'tea')`);
  database.close();
  const port = await freePort();
  origin = `http://localhost:${port}`;
  server = await connect({ root, flags: ['--toolsets', 'all'] });
  await server.call('start_dev_server', { port });
  await server.call('browser_navigate', { url: '/' });
});
afterAll(() => server?.close());

const CLICK = { action: 'click', selector: 'button' };
const SOUND: [string, object][] = [
  ['http_request', { url: '/', method: 'POST', body: 'a=1', trace: true }],
  ['watch_line', { at: 'server.cjs:4', expressions: ['asked'] }],
  ['browser_mock', { side: 'server', urlPattern: '/far', status: 503, body: 'down' }],
  ['browser_profile', { steps: [CLICK] }],
  ['browser_click', { selector: 'button', trace: true }],
  ['db_schema', { table: 'notes' }],
  ['db_query', { sql: 'SELECT * FROM notes WHERE body = ?', params: ['tea'] }],
  ['db_execute', { sql: 'UPDATE notes SET body = ?', params: ['tea'], confirm: true }],
];

test.each(SOUND)('one bad argument of %s gets a short, clear answer, and the app runs on', async (name, sound) => {
  const { inputSchema } = (await server.call('find_tools', { query: name })).data.tools.find(
    (tool) => tool.name === name,
  );
  await server.call(name, sound);
  const faults = [];
  for (const args of variantsOf(inputSchema, origin, sound)) {
    const { text, isError } = await server.attempt(name, args);
    // What was taken is then put to use.
    const after = isError ? undefined : await server.attempt('http_request', { url: '/relay' });
    const fault = !isClear(text) ? text : after && !(isClear(after.text) && after.data?.status === 200) && after.text;
    if (fault !== false && fault !== undefined)
      faults.push(`${JSON.stringify(args).slice(0, 150)}: ${fault.slice(0, 300)}`);
  }
  expect(faults).toEqual([]);
  await server.call('watch_line', { clear: true });
  await server.call('browser_mock', { side: 'server', clear: true });
});

const text = fc.oneof(
  fc.string({ unit: 'binary', maxLength: 20 }),
  fc.constantFrom('', '\0\uD800', 'a\nb', '__proto__', '$& ${x} (', `Error: bad key ${SECRET}`, '😀'.repeat(3000)),
);
const sql = fc.constantFrom(
  'UPDATE t SET a = ? WHERE id = $1',
  'SELECT * FROM t',
  `INSERT INTO t ( VALUES ('`,
  "'".repeat(4001),
);
const number = fc.constantFrom(0, 1, 3, 404, 600, 2 ** 53 - 1);
const measure = fc.oneof(number, fc.constantFrom(0.001, 1e308));
const location = fc.constantFrom(
  'server.cjs',
  `${root}/server.cjs`,
  '../outside.js',
  `${parent}/outside.js`,
  '.env',
  '.',
  '',
  '\0',
  'file://%',
);
const frame = fc.record({ location, line: number, column: number, function: text }, { requiredKeys: ['location'] });
const frames = fc.array(frame, { maxLength: 3 });
const values = fc.dictionary(fc.constantFrom('a', '', '__proto__', 'a.b(', 'password'), text, { maxKeys: 3 });
const flag = fc.boolean();
const eventOf = (kind: string, needed: object, optional: object = {}) =>
  fc.record<any>(
    { kind: fc.constant(kind), ...needed, ...optional },
    { requiredKeys: ['kind', ...Object.keys(needed)] },
  );
const event = fc.oneof(
  eventOf('exception', { message: text, frames }, { values }),
  eventOf('swallowed', { message: text, frames, caughtAt: frame }, { values, expected: flag }),
  eventOf('refused', { message: text, frames }, { thrown: text }),
  eventOf('announced', { message: text, frames }),
  eventOf('log', { level: fc.constantFrom('info', 'error'), text }),
  eventOf(
    'sql',
    { text: fc.oneof(sql, text), ms: measure, frames },
    { params: fc.array(text), rows: measure, error: text },
  ),
  eventOf(
    'outgoing',
    { method: text, url: text, ms: measure, frames },
    { status: number, failure: text, body: text, timing: fc.constant('wdm;desc=s1'), mocked: flag },
  ),
  eventOf(
    'ran',
    { depth: number, frames },
    { args: values, values, result: text, threw: text, leftAt: frame, unfinished: flag, isRender: flag, ranOn: flag },
  ),
  eventOf('watched', { watch: fc.oneof(text, fc.constantFrom('w1', '1')) }, { values }),
  eventOf('unobserved', { what: text }),
  fc.jsonValue(),
);
const record = fc.record(
  {
    events: fc.array(event, { minLength: 4, maxLength: 16 }),
    time: measure,
    method: text,
    url: text,
    status: number,
    ms: measure,
    handler: frames,
    dropped: measure,
  },
  { requiredKeys: ['events'] },
);

test('whatever a probe sends, each reply that tells of it is short and whole, and shows nothing that it should not', async () => {
  await server.call('watch_line', { at: 'server.cjs:4' });
  let stories = 0;
  const replies = new Set<string>();
  const tells = async (records: object[], status: number, trace: boolean) => {
    const id = `s${++stories}`;
    const lines = [...records, { status }].map((one) => JSON.stringify({ id, time: Date.now(), ...one }));
    writeFiles(root, { 'told.txt': `${lines.join('\n')}\n` });
    const reply = await server.attempt('http_request', { url: `/tell/${id}/${status}`, trace });
    expect(reply.data?.status, reply.text).toBe(status);
    const later = [await server.call('browser_network', { id: reply.data.id }), await server.call('get_errors')];
    for (const { text: told } of [reply, ...later]) {
      expect(isClear(told), told).toBe(true);
      expect(told).not.toMatch(new RegExp(`${SECRET}|${OUTSIDE}|\\[object Object]|\\b(?:undefined|NaN|Infinity)\\b`));
      replies.add(told);
    }
  };
  const told = fc.array(record, { minLength: 1, maxLength: 2 });
  await fc.assert(fc.asyncProperty(told, fc.constantFrom(200, 500), flag, tells), {
    seed: 20,
    numRuns: 60,
    endOnFailure: true,
  });
  // The records did get through to the text.
  for (const sign of ['note: ', 'ran:', 'sql', 'outgoing', 'server.cjs:3']) expect([...replies].join()).toContain(sign);
});
