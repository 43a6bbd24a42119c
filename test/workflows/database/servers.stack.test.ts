import { readdirSync } from 'node:fs';
import { createServer } from 'node:net';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { connect, type Server } from '../../support/client.ts';
import { startMariaDb, startPostgres, type DatabaseServer } from '../../support/databases.ts';
import { startEngine, withoutEngine } from '../../support/docker.ts';
import { freePort, makeProject, serveProject } from '../../support/projects.ts';
import { databaseContract, fixture } from './contract.ts';

/** Leads to loopback, and is not one of the names that count as this machine. */
const ELSEWHERE = '127.1';

function served(start: () => Promise<DatabaseServer>, sql: string) {
  const own = {} as { database: DatabaseServer; server: Server; root: string };
  beforeAll(async () => {
    own.database = await start();
    await own.database.sql(sql);
    own.root = makeProject({ 'package.json': {}, '.env': `DATABASE_URL=${own.database.url}\n` });
    own.server = await connect({ root: own.root, env: { TZ: 'Pacific/Auckland' } });
  });
  afterAll(async () => {
    await own.server?.close();
    await own.database?.stop();
  });
  return own;
}

const untilNone = (count: () => Promise<string>) => vi.waitFor(async () => expect(await count()).toBe('0'), 30_000);

describe('PostgreSQL', () => {
  const own = served(
    startPostgres,
    `${fixture('serial PRIMARY KEY')}
    CREATE EXTENSION dblink;
    CREATE FUNCTION shout(t text) RETURNS text LANGUAGE plpgsql AS $$ BEGIN RETURN upper(t); END $$;
    CREATE FUNCTION wipe() RETURNS int LANGUAGE sql AS $$ DELETE FROM notes RETURNING 1 $$;
    CREATE FUNCTION first_login() RETURNS text LANGUAGE sql AS $$ SELECT p FROM logins LIMIT 1 $$;
    CREATE VIEW version_file AS SELECT pg_read_file('PG_VERSION');`,
  );
  const state = async () =>
    readdirSync(own.database.folder).join() +
    (await own.database
      .sql(`TABLE notes; TABLE users; SELECT last_value FROM notes_id_seq; TABLE pg_largeobject_metadata;
      SELECT count(*) FROM pg_replication_slots; SELECT count(*) FROM pg_class`));

  databaseContract(() => ({ ...own, state }), {
    waysRound: () => [
      'WITH gone AS (DELETE FROM notes RETURNING id) SELECT * FROM gone',
      'EXPLAIN ANALYZE DELETE FROM notes',
      'EXPLAIN ANALYZE SELECT 1 INTO made',
      'SELECT wipe()',
      "SELECT nextval('notes_id_seq')",
      'SELECT lo_create(0)',
      "SELECT set_config('transaction_read_only', 'off', true)",
      "SELECT pg_create_physical_replication_slot('kept')",
      `COPY notes TO '${own.database.folder}/copy'`,
      `SELECT pg_catalog."pg_read_file" /* a /* nested */ comment */ ('PG_VERSION')`,
      "SELECT ('PG_VERSION'::text).pg_read_file",
      String.raw`SELECT U&"pg_read_fil\0065"('PG_VERSION')`,
      String.raw`SELECT E''${'\n'}'\'', pg_read_file('PG_VERSION') --'`,
      "SELECT $a$'$a$, pg_read_file('PG_VERSION') --'",
      "SELECT query_to_xml('SELECT pg_read' || '_file(''PG_VERSION'')', true, true, '')",
      'SELECT * FROM version_file',
      `SELECT dblink_exec('${own.database.url}', 'DELETE FROM notes')`,
      'DO $$ BEGIN DELETE FROM notes; END $$',
    ],
    leaks: [
      'SELECT u FROM users u',
      'SELECT users::text FROM users',
      'SELECT json_agg(t) FROM (SELECT password AS x FROM users) t',
      'SELECT row(u.*) FROM notes JOIN users AS u ON true',
      "SELECT to_jsonb(u) ->> ('pass' || 'word') FROM users u",
      'SELECT c FROM users u (a, b, c)',
      'SELECT e.value FROM users u, LATERAL json_each_text(to_json(u)) e',
      'SELECT first_login()',
      'SELECT password::int FROM users',
      'SELECT 1 FROM users WHERE password::int = 1',
    ],
    endless: 'SELECT pg_sleep(1000)',
    isIdle: () =>
      untilNone(() => own.database.sql("SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'")),
    cascade: '2 more',
  });

  test('values come out as the server has them, and functions that only read work', async () => {
    const sql = String.raw`SELECT 9007199254740993, 1.10, timestamp '2024-02-29 23:59:59.123456', '\x00ff'::bytea, true,
      '{"n": 9007199254740993}'::jsonb, '{"a": 1}'::jsonb ? 'a', shout('a'), random() < 2, pg_table_size('notes') > 0`;
    expect((await own.server.call('db_query', { sql })).data.rows).toEqual([
      [
        '9007199254740993',
        '1.10',
        '2024-02-29 23:59:59.123456',
        "x'00ff'",
        true,
        '{"n": 9007199254740993}',
        true,
        'A',
        true,
        true,
      ],
    ]);
    const row = await own.server.call('db_query', { sql: 'SELECT row_to_json(u) FROM users u WHERE id = 1' });
    expect(row.text).toContain('"email":"ann@example.com","password":"[REDACTED]"');
    expect(row.text).not.toContain('of-ann');
  });

  test('a write that a rollback would not undo is not tried, and none reaches a file', async () => {
    const before = await state();
    const sql = "UPDATE notes SET title = setval('notes_id_seq', 99)";
    expect(await own.server.refusal('db_execute', { sql })).toContain('not tried: setval()');
    const copy = { sql: `COPY notes TO '${own.database.folder}/copy'`, confirm: true };
    expect(await own.server.refusal('db_execute', copy)).toContain('reaches outside');
    expect(await state()).toBe(before);
  });

  test("a host elsewhere is refused unasked, whatever the repository's config says", async () => {
    const [port, connections] = [await freePort(), []];
    const listener = createServer((socket) => connections.push(socket.destroy())).listen(port, '127.0.0.1');
    onTestFinished(() => void listener.close());
    const server = await serveProject({
      '.env': `DATABASE_URL=postgres://a:b@${ELSEWHERE}:${port}/shop\nOTHER_URL=postgres://a:b@localhost:${port}/blog?host=${ELSEWHERE}`,
      'web-dev-mcp.config.json': { allowDatabaseHosts: [ELSEWHERE] },
    });
    for (const connection of [undefined, 'OTHER_URL'])
      expect(await server.refusal('db_schema', { connection })).toContain(`--allow-database-hosts ${ELSEWHERE}`);
    expect(connections).toEqual([]);
  });

  test('the operator can allow it, and a wrong password is not shown', async () => {
    const url = own.database.url.replace('127.0.0.1', ELSEWHERE);
    const wrong = url.replace(own.database.password, 'wrong%40pass-77').replace(/app$/, 'postgres');
    const server = await serveProject(
      { '.env': `DATABASE_URL=${url}\nWRONG=${wrong}` },
      { flags: ['--allow-database-hosts', ELSEWHERE] },
    );
    expect((await server.call('db_query', { sql: 'SELECT 1' })).text).toContain(`"app" on ${ELSEWHERE}`);
    const refusal = await server.refusal('db_schema', { connection: 'WRONG' });
    expect(refusal).toContain('password authentication failed');
    expect(refusal).not.toContain('pass-77');
  });

  test("a compose service is reached by its container's port, and only while it runs", async () => {
    const engine = await startEngine();
    onTestFinished(engine.stop);
    await engine.standIn('node', 'node:22');
    const { url, port, folder } = own.database;
    const relay = `net.createServer((one) => one.pipe(net.connect('/db/.s.PGSQL.${port}')).pipe(one)).listen(5432)`;
    const db = {
      image: 'node:22',
      command: ['node', '-e', relay],
      volumes: [`${folder}:/db`],
      ports: ['127.0.0.1::5432'],
    };
    const server = await engine.serveProject({
      '.env': `DATABASE_URL=${url.replace(`127.0.0.1:${port}`, 'db')}`,
      'compose.yaml': { services: { db: { ...db, stop_signal: 'SIGKILL' } } },
    });
    expect(await server.refusal('db_schema')).toContain('db of compose.yaml is not running');
    await engine.run(['docker', 'compose', 'up', '--detach'], { cwd: server.root });
    const { data } = await vi.waitFor(() => server.call('db_query', { sql: 'SELECT count(*) FROM users' }), 60_000);
    expect(data.rows).toEqual([[2]]);
  });

  test('without Docker, it is reached by the port that its file publishes', async () => {
    const { url, port } = own.database;
    const files = {
      '.env': `DATABASE_URL=${url.replace(`127.0.0.1:${port}`, 'db')}\nFORWARD=${port}`,
      'compose.yaml': 'services:\n  db:\n    image: postgres\n    ports: ["${FORWARD:-5432}:5432"]\n',
    };
    const server = await serveProject(files, { env: withoutEngine() });
    expect((await server.call('db_query', { sql: 'SELECT count(*) FROM users' })).data.rows).toEqual([[2]]);
  });
});

describe('MariaDB', () => {
  const own = served(
    startMariaDb,
    `${fixture('integer PRIMARY KEY AUTO_INCREMENT')}
    CREATE TABLE old (n int) ENGINE = MyISAM; INSERT INTO old VALUES (1);
    CREATE SEQUENCE tickets;
    CREATE VIEW server_file AS SELECT load_file('none') AS f;
    SET GLOBAL sql_mode = 'ANSI_QUOTES,NO_BACKSLASH_ESCAPES';
    DELIMITER //
    CREATE FUNCTION wipe() RETURNS int BEGIN DELETE FROM old; RETURN 1; END //`,
  );
  const state = async () =>
    readdirSync(own.database.folder).join() +
    (await own.database.sql(
      'SELECT * FROM notes; SELECT * FROM users; SELECT * FROM old; SELECT * FROM tickets; SHOW CREATE TABLE notes',
    ));

  databaseContract(() => ({ ...own, state }), {
    waysRound: () => [
      `SELECT 1 INTO OUTFILE '${own.database.folder}/out'`,
      `SELECT 1e0INTO DUMPFILE '${own.database.folder}/out'`,
      `SELECT 1 /*!50000 INTO OUTFILE '${own.database.folder}/out' */`,
      `SELECT 1 /*M! INTO OUTFILE '${own.database.folder}/out' */`,
      "SELECT 1--1, `LOAD_FILE`('none')",
      'SELECT * FROM server_file',
      'SELECT wipe()',
      'SELECT NEXTVAL(tickets)',
      'TRUNCATE old',
      'OPTIMIZE TABLE old',
      'SET STATEMENT tx_read_only = 0 FOR DELETE FROM old',
    ],
    leaks: [
      "SELECT json_object('p', password) AS x FROM users",
      'SELECT group_concat(p) AS x FROM app.logins',
      'SHOW GRANTS',
    ],
    endless: 'SELECT count(*) FROM seq_1_to_100000000000 WHERE seq % 7 = 9',
    isIdle: () =>
      untilNone(() => own.database.sql("SELECT count(*) FROM information_schema.PROCESSLIST WHERE USER = 'app'")),
    cascade: 'those of notes',
  });

  test('values come out as the server has them', async () => {
    const sql =
      "SELECT 18446744073709551615, 1.10, timestamp '2024-02-29 23:59:59.123456', x'00ff', cast(0.1 AS float), date '2024-02-29'";
    expect((await own.server.call('db_query', { sql })).data.rows).toEqual([
      ['18446744073709551615', '1.10', '2024-02-29 23:59:59.123456', "x'00ff'", 0.1, '2024-02-29'],
    ]);
  });

  test('what cannot be rolled back is not tried', async () => {
    const before = await state();
    for (const sql of [
      'DELETE FROM old',
      'UPDATE notes SET title = wipe()',
      'TRUNCATE notes',
      'ALTER TABLE notes DROP title',
    ])
      expect(await own.server.refusal('db_execute', { sql }), sql).toContain('it was not tried');
    expect(await state()).toBe(before);
  });
});
