import { expect, test } from 'vitest';
import type { Server } from '../../support/client.ts';
import { serveProject } from '../../support/projects.ts';

const HASH = 'hash-of-ann-91';

/** The same tables for every engine. `id` is its spelling of a key that counts up. */
export const fixture = (id: string) => `
  CREATE TABLE users (id ${id}, email varchar(100) NOT NULL UNIQUE, password varchar(100), password_changed_at date, settings text);
  CREATE TABLE notes (
    id ${id}, user_id integer NOT NULL, title varchar(100) DEFAULT 'none',
    FOREIGN KEY (user_id) REFERENCES users (id) ON DELETE CASCADE);
  CREATE INDEX notes_by_title ON notes (title, user_id);
  CREATE VIEW logins AS SELECT email, password AS p FROM users;
  INSERT INTO users (email, password, password_changed_at, settings) VALUES
    ('ann@example.com', '${HASH}', '2024-02-29', '{"theme": "dark", "apiKey": "${HASH}"}'), ('bob@example.com', NULL, NULL, NULL);
  INSERT INTO notes (user_id, title) VALUES (1, 'one'), (1, 'two'), (2, 'three');`;

export interface Subject {
  server: Server;
  root: string;
  /** All that is stored, counters included, read without the server. */
  state(): Promise<string> | string;
}

export interface Peculiar {
  /** Statements that would write, or reach the server's files. */
  waysRound(): string[];
  /** Further queries that would show ann's password. */
  leaks: string[];
  endless: string;
  /** Resolves once the engine is no longer working on `endless`. */
  isIdle?(): Promise<unknown>;
  /** How the notes of a deleted user are told. */
  cascade: string;
}

const LEAKS = [
  'SELECT * FROM users',
  "SELECT 'k2v7m0q9' AS session_key",
  'SELECT password AS p, email FROM users',
  'SELECT email, upper(password) x FROM users',
  'SELECT *, substr(u.password, 1, 20) AS x FROM users u',
  'SELECT * FROM logins',
  'SELECT * FROM (SELECT lower(password) FROM users) t',
  'SELECT b FROM (SELECT a AS b FROM (SELECT password a FROM users) s) t',
  'WITH t (a, b, c, d, e) AS (SELECT * FROM users) SELECT c FROM t',
  'SELECT title FROM notes UNION ALL SELECT password FROM users',
  "SELECT 'a', 'b' UNION SELECT * FROM logins",
  'SELECT (SELECT max(password) FROM users) AS x',
];

export function databaseContract(subject: () => Subject, peculiar: Peculiar) {
  const query = (sql: string, params?: unknown[]) => subject().server.call('db_query', { sql, params });

  test('db_schema gives tables, keys and indexes, and one table in full', async () => {
    const { server } = subject();
    const { text } = await server.call('db_schema');
    expect(text).toMatch(
      /^notes\(id int\w* pk, user_id int\w* → users\(id\), title varchar\(100\) null, .*index\(title, user_id\)/m,
    );
    expect(text).toMatch(/^users\(.*unique\(email\)\)$/m);
    expect(text).toMatch(/^view logins\(email /m);
    const notes = await server.call('db_schema', { table: 'NOTES' });
    expect(notes.text).toMatch(/on delete cascade\ntitle varchar\(100\) null default 'none'[^]*notes_by_title/);
    expect(await server.refusal('db_schema', { table: 'note' })).toContain('Did you mean notes?');
  });

  test('parameters stay data, in either spelling, and a text is told from a number and from NULL', async () => {
    const text = String.raw`'); DROP TABLE notes; -- \' ? $1 é😀`;
    const { data } = await query("SELECT title, ? AS given, ';?' AS sign FROM notes WHERE id = ? LIMIT ?;", [
      text,
      2,
      1,
    ]);
    expect(data.rows).toEqual([['two', text, ';?']]);
    const kinds = await query("SELECT id, '1' AS a, NULL AS b, 'NULL' AS a FROM notes WHERE title = $2 AND id = $1", [
      1,
      'one',
    ]);
    expect(kinds.text).toMatch(/^1 row from .*\nid \| a \| b \| a\n1 \| "1" \| NULL \| "NULL"$/);
    expect(await subject().server.refusal('db_query', { sql: 'SELECT ?, ?', params: [1] })).toContain(
      'takes 2 parameters',
    );
  });

  test("bad SQL gets the engine's message", async () => {
    const { refusal } = subject().server;
    expect(await refusal('db_query', { sql: 'SELEC 1' })).toMatch(/syntax.*SELEC|SELEC.*syntax/);
    expect(await refusal('db_query', { sql: 'SELECT titel FROM notes' })).toMatch(/column.*titel/);
    expect(await refusal('db_execute', { sql: 'UPDATE notes SET titel = 1' })).toMatch(/column.*titel/);
  });

  test('rows and long values are capped, and the reply says so', async () => {
    const many = await query('SELECT 1 FROM notes a, notes b, notes c, notes d, notes e, notes f');
    expect(many.text).toMatch(/^The first 100 rows[^]*There are more/);
    const long = await query('SELECT ? AS a FROM notes', ['long '.repeat(10_000)]);
    expect(long.text).toMatch(/^3 rows[^]{6000,7000}after 2000 characters\.$/);
  });

  test('no way round writes', async () => {
    const { server, state } = subject();
    const before = await state();
    const everywhere = [
      'DELETE FROM notes',
      'DROP TABLE notes',
      'SELECT 1; DELETE FROM notes',
      'COMMIT; DELETE FROM notes',
    ];
    for (const sql of [...everywhere, ...peculiar.waysRound()])
      expect(await server.refusal('db_query', { sql }), sql).toMatch(/^Refused|only reads/);
    expect(await state()).toBe(before);
  });

  test('a secret column is masked wherever its value goes', async () => {
    for (const sql of [...LEAKS, ...peculiar.leaks]) {
      const reply = await subject().server.attempt('db_query', { sql });
      expect(reply.text, sql).toContain('[REDACTED]');
      expect(JSON.stringify(reply).toLowerCase(), sql).not.toContain('of-ann');
    }
  });

  test('what is no secret is shown beside it', async () => {
    expect((await query('SELECT * FROM users ORDER BY id')).data.rows).toEqual([
      [1, 'ann@example.com', '[REDACTED]', '2024-02-29', '{"theme": "dark", "apiKey": "[REDACTED]"}'],
      [2, 'bob@example.com', null, null, null],
    ]);
    const sql = `SELECT l.email, length(p), (SELECT count(*) FROM users WHERE password = ?) AS n,
      CASE WHEN p IS NULL THEN 'no' ELSE 'yes' END AS has FROM logins l WHERE p IS NOT NULL`;
    expect((await query(sql, [HASH])).data.rows).toEqual([['ann@example.com', HASH.length, 1, 'yes']]);
  });

  test('an endless query is ended, and --read-only leaves the two that read', async () => {
    const server = await serveProject(
      {},
      { root: subject().root, flags: ['--database-timeout-ms', '300', '--read-only'] },
    );
    expect(await server.refusal('db_query', { sql: peculiar.endless })).toContain('ended after 300 ms');
    await peculiar.isIdle?.();
    const { data } = await server.call('find_tools', { toolset: 'database' });
    expect(data.tools.map(({ name }) => name)).toEqual(['db_schema', 'db_query']);
  });

  test('db_execute counts without a trace, and changes only with confirm', async () => {
    const { server, state } = subject();
    const before = await state();
    const refusal = (sql: string) => server.refusal('db_execute', { sql });
    expect(await refusal("UPDATE notes SET title = 'x' WHERE user_id = 1")).toMatch(
      /would change 2 rows in .*confirm: true/,
    );
    expect(await refusal('DELETE FROM users WHERE id = 1')).toContain(`would change 1 row and ${peculiar.cascade}`);
    expect(await refusal('INSERT INTO notes (user_id) VALUES (1), (2)')).toMatch(/would (?:change|write up to) 2 rows/);
    expect(await refusal('DROP TABLE notes')).toContain('notes has 3 rows');
    expect(await state()).toBe(before);

    const execute = (sql: string, params?: unknown[]) => server.call('db_execute', { sql, params, confirm: true });
    expect((await execute('INSERT INTO notes (user_id, title) VALUES (?, ?) RETURNING id', [2, 'four'])).text).toMatch(
      /^Changed 1 row in .*\nid\n4$/,
    );
    expect(await state()).not.toBe(before);
    expect((await execute("DELETE FROM notes WHERE title = 'four'")).data.changed).toBe(1);
    expect((await execute('CREATE INDEX by_date ON users (password_changed_at)')).text).toMatch(/^Done/);
    expect((await server.call('db_schema', { table: 'users' })).text).toMatch(
      /by_date[^]*referenced by notes\(user_id\)/,
    );
  });
}
