import mysql from 'mysql2';
import { withParams } from '../sql/statement.ts';
import { namedInMysql, tablesInMysql } from './mysql-catalog.ts';
import {
  blobCell,
  CONNECT_MS,
  LOCK_WAIT_MS,
  numberCell,
  textIn,
  withTls,
  type Address,
  type Cell,
  type Result,
  type Session,
  type SessionOptions,
} from './session.ts';

const { Types } = mysql;
const NUMBERS = [
  Types.TINY,
  Types.SHORT,
  Types.INT24,
  Types.LONG,
  Types.LONGLONG,
  Types.FLOAT,
  Types.DOUBLE,
  Types.NEWDECIMAL,
  Types.YEAR,
];
const TEXTS = [Types.DATE, Types.DATETIME, Types.TIMESTAMP, Types.TIME, Types.JSON];
const BINARY = 63;
/** Modes under which quotes and backslashes would not mean what we read them to. */
const OTHER_QUOTING = /^(?:ANSI_QUOTES|NO_BACKSLASH_ESCAPES|ANSI|ORACLE|MSSQL|DB2|POSTGRESQL|MAXDB)$/;

/** Every value comes as the server's own text, so no date is moved to our time zone. */
function cellOf(bytes: Buffer | null, { columnType = 0, characterSet }: Partial<mysql.FieldPacket> = {}): Cell {
  if (bytes === null) return null;
  if (NUMBERS.includes(columnType)) return numberCell(bytes.toString());
  return characterSet === BINARY && !TEXTS.includes(columnType) ? blobCell(bytes) : bytes.toString();
}

function connect(address: Address): Promise<mysql.Connection> {
  const { host, port, socket, user, password, name } = address;
  const login = { host, port, socketPath: socket, user, password, database: name, connectTimeout: CONNECT_MS };
  return withTls(address, (ssl) => {
    const connection = mysql.createConnection({ ...login, ssl, charset: 'utf8mb4', flags: ['-LOCAL_FILES'] });
    // The statement that is waiting gets the error too.
    connection.on('error', () => {});
    return new Promise((resolve, reject) =>
      connection.connect((error) => (error ? reject(error) : resolve(connection))),
    );
  });
}

export async function openMysql(address: Address, { mayWrite, timeoutMs }: SessionOptions): Promise<Session> {
  const connection = await connect(address);
  let isBusy = false;

  /** The server takes one statement only, since `multipleStatements` is off. */
  function send(sql: string, most = Infinity): Promise<Result> {
    return new Promise((resolve, reject) => {
      const result: Result = { columns: [], rows: [] };
      let fields: mysql.FieldPacket[] = [];
      isBusy = true;
      connection.once('error', reject);
      connection
        .query({ sql, rowsAsArray: true, typeCast: (field) => field.buffer() })
        .on('error', reject)
        .on('fields', (given: mysql.FieldPacket[] | undefined) => {
          // A procedure may give several results. The last is kept.
          if (given) Object.assign(result, { columns: (fields = given).map(({ name }) => name), rows: [] });
        })
        .on('result', (row: (Buffer | null)[] | mysql.ResultSetHeader) => {
          if (!Array.isArray(row)) return void (result.changed = row.affectedRows);
          if (mayWrite) result.changed = (result.changed ?? 0) + 1;
          if (result.rows.length < most) result.rows.push(row.map((bytes, at) => cellOf(bytes, fields[at])));
          if (result.rows.length >= most && !mayWrite) resolve(result);
        })
        .on('end', () => {
          isBusy = false;
          connection.off('error', reject);
          resolve(result);
        });
    });
  }
  const ask = async (sql: string): Promise<Cell[][]> => (await send(sql)).rows;
  const askTexts = async (sql: string): Promise<string[][]> => (await ask(sql)).map((row) => row.map(textIn));

  /** A statement can lift the session's time limit, and MySQL's holds only for a SELECT. */
  async function interrupt(): Promise<void> {
    const other = await connect(address);
    await other
      .promise()
      .query(`KILL ${connection.threadId}`)
      .finally(() => other.destroy());
  }

  const [[version = '', modes = ''] = []] = await askTexts('SELECT VERSION(), @@sql_mode');
  const settings = [
    `sql_mode = ${mysql.escape(
      modes
        .split(',')
        .filter((mode) => !OTHER_QUOTING.test(mode))
        .join(','),
    )}`,
    version.includes('MariaDB') ? `max_statement_time = ${timeoutMs / 1000}` : `max_execution_time = ${timeoutMs}`,
    ...['lock_wait_timeout', 'innodb_lock_wait_timeout'].map((name) => `${name} = ${LOCK_WAIT_MS / 1000}`),
    'autocommit = 1',
  ];
  await ask('SET NAMES utf8mb4');
  await ask(`SET SESSION ${settings.join(', ')}`);
  // The first holds also for what would commit the transaction and go on.
  for (const sql of mayWrite ? [] : ['SET SESSION TRANSACTION READ ONLY', 'START TRANSACTION READ ONLY'])
    await ask(sql);

  return {
    ask,
    // A prepared statement would give floats and dates in binary, and MySQL takes no number for its LIMIT.
    run: (statement, params, most) =>
      send(
        withParams(statement, params, 'mysql', (index) => mysql.escape(params[index])),
        most,
      ),
    async parse({ sql }) {
      await connection.promise().prepare(sql);
    },
    lookUp: (names) => namedInMysql(askTexts, mysql.escape(names)),
    tables: () => tablesInMysql(askTexts),
    quoted: (table) => mysql.escapeId(table, true),
    async beginTrial() {
      await ask('START TRANSACTION');
    },
    allChanges: async () => undefined,
    endsOnClose: true,
    async close() {
      if (isBusy) return interrupt();
      await ask('ROLLBACK');
      await connection.promise().end();
    },
  };
}
