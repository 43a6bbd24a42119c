import { expect, test } from 'vitest';
import { hasMissed, statementText } from '../../../src/servers/probes/statements.ts';

const ran = (text: string, rows?: number, params?: string[]) =>
  ({ kind: 'sql', text, rows, params, ms: 1, frames: [] }) as any;

test.each([
  [
    'update "users" set "password" = ?, "name" = ? where "id" = ?',
    ['"hash"', '"Ann"', '7'],
    'update users set password = ?, name = ? where id = ? [[REDACTED], "Ann", 7]',
  ],
  [
    'insert into `keys` (`name`, `api_token`) values (?, ?), (?, ?)',
    ['"a"', '"t1"', '"b"', '"t2"'],
    'insert into keys (name, api_token) values (?, ?), (?, ?) ["a", [REDACTED], "b", [REDACTED]]',
  ],
  [
    'insert into users (id, made, password_hash) values (default, now(), $1)',
    ['"hash"'],
    'insert into users (id, made, password_hash) values (default, now(), $1) [[REDACTED]]',
  ],
  [
    'select 1 from users where name = $2 and token = $1',
    ['"t"', '"Ann"'],
    'select 1 from users where name = $2 and token = $1 [[REDACTED], "Ann"]',
  ],
  [
    `UPDATE users SET name = 'a, "b"?', password = 'hash' WHERE id = ?`,
    ['7'],
    `UPDATE users SET name = 'a, "b"?', password = [REDACTED] WHERE id = ? [7]`,
  ],
  ['update users set password = ? where id = 1', ['null'], 'update users set password = ? where id = 1 [null]'],
  [
    'update "sessions" set "payload" = ?, "user_id" = ? where "id" = ?',
    ['"YTozOntzOjY6Il90b2tlbiI7czo0MDoi"', '7', '"CARo9TvLQjUCG5CgQNQifvyxZmVFbxzj"'],
    'update sessions set payload = ?, user_id = ? where id = ? [[REDACTED], 7, [REDACTED]]',
  ],
  [
    'SELECT 1 FROM "django_session" WHERE "django_session"."session_key" = %s',
    ["'k2v7m0q9x4c1b8n5z3l6j0h2g4f7d9s1'"],
    'SELECT 1 FROM django_session WHERE django_session.session_key = %s [[REDACTED]]',
  ],
  [
    "SELECT data FROM ci_sessions WHERE id = 'ci_session:0a1b2c3d4e5f6a7b8c9d'",
    [],
    'SELECT data FROM ci_sessions WHERE id = [REDACTED]',
  ],
  [
    'delete from carts where session_id = ?',
    ['"CARo9TvLQjUCG5CgQNQi"'],
    'delete from carts where session_id = ? [[REDACTED]]',
  ],
  ['delete from training_sessions where id = ?', ['12'], 'delete from training_sessions where id = ? [12]'],
])('what goes to a secret column is masked: %s', (text, params, shown) => {
  expect(statementText(ran(text, 1, params))).toBe(shown);
});

test('a long statement keeps its condition, and the values of that', () => {
  const columns = [...Array(12).keys()].map((n) => `column_${n} = ?`).join(', ');
  const params = [...Array(13).keys()].map(String);
  expect(statementText(ran(`update teas set ${columns} where id = ?`, 0, params))).toBe(
    'update teas set column_0 = ?, … where id = ? [0, 1, 2, 3, …, 9, 10, 11, 12]',
  );
});

test.each([
  [true, ran('UPDATE threads SET archived = 1 WHERE id = ?', 0)],
  [
    true,
    ran('delete from "notes" where "notes"."id" = $1 and "team_id" = $2 returning "id"', 0),
    ran('insert into log (what) values (?)', 1),
  ],
  [true, ran('update carts set paid = 1 where user_id = ?', 0)],
  [false, ran('UPDATE threads SET archived = 1 WHERE id = ?', 1)],
  [false, ran('UPDATE threads SET archived = 1 WHERE id = ?', undefined)],
  [false, ran('delete from tokens where expires < ?', 0)],
  [false, ran('delete from cache', 0)],
  [false, ran('update alerts set seen = $1 where (agent_id = $2 and alerts.seen = $3)', 0, ['true', '1', 'false'])],
  [false, ran('update alerts set read_at = ? where user_id = ? and read_at is null', 0, ['"today"', '1'])],
  [true, ran('update alerts set seen = 1 where id = ? and seen = 0', 0, ['1'])],
  [true, ran('update bills set status = ? where user_id = ? and status = ?', 0, ['"paid"', '1', '"opne"'])],
  [false, ran('update counts set n = n + 1 where id = ?', 0), ran('insert into counts (id, n) values (?, 1)', 1)],
  [true, ran('update users set name = ? where users.email = ?', 0), ran('insert into logs (what) values (?)', 1)],
  [false, ran('delete from comments where post_id = ?', 0), ran('delete from posts where id = ?', 1)],
])('a write that matched no row has missed: %s, %j', (expected, ...all) => {
  expect(hasMissed(all[0], all)).toBe(expected);
});
