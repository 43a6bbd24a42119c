import { userInfo } from 'node:os';
import pg from 'pg';
import { withParams } from '../sql/statement.ts';
import { ALL_CHANGES, LOOK_UP, SEQUENCE_RENEWALS, TABLES } from './postgres-catalog.ts';
import {
  blobCell,
  CONNECT_MS,
  LOCK_WAIT_MS,
  numberCell,
  textIn,
  withTls,
  type Address,
  type Cell,
  type Named,
  type Result,
  type Session,
  type SessionOptions,
  type Table,
} from './session.ts';

const { BOOL, BYTEA, INT2, INT4, INT8, FLOAT4, FLOAT8, NUMERIC, OID } = pg.types.builtins;
const NUMBERS = new Set<number>([INT2, INT4, INT8, FLOAT4, FLOAT8, NUMERIC, OID]);
const SHORT_TYPES: Record<string, string> = {
  'character varying': 'varchar',
  ' without time zone': '',
  ' with time zone': ' tz',
};

/** Every value comes as the server's own text, so no date is moved to our time zone. */
function cellOf(text: string | null, type: number | undefined): Cell {
  if (text === null || type === undefined) return text;
  if (type === Number(BOOL)) return text === 't';
  if (type === Number(BYTEA)) return blobCell(Buffer.from(text.slice(2), 'hex'));
  return NUMBERS.has(type) ? numberCell(text) : text;
}

/** The messages of the extended protocol, as pg takes them; its own types are out of step. */
interface Wire {
  parse(message: { text: string }): void;
  bind(message: { values: (string | null)[] }): void;
  describe(message: { type: 'P' }): void;
  execute(message: { rows: number }): void;
  sync(): void;
}

interface Sending {
  /** Without them it is only parsed. */
  values?: (string | null)[];
  most?: number;
  /** The server stops at `most` rows. */
  stops?: boolean;
}

/** Sends by the extended protocol, in which the server takes one statement only. */
function send(client: pg.Client, text: string, { values, most = Infinity, stops }: Sending): Promise<Result> {
  return new Promise((resolve, reject) => {
    const result: Result = { columns: [], rows: [] };
    let types: number[] = [];
    const exchange = {
      submit(connection: unknown) {
        const wire = connection as Wire;
        wire.parse({ text });
        if (values) {
          wire.bind({ values });
          wire.describe({ type: 'P' });
          wire.execute({ rows: stops ? most : 0 });
        }
        wire.sync();
      },
      handleRowDescription({ fields }: { fields: pg.FieldDef[] }) {
        result.columns = fields.map(({ name }) => name);
        types = fields.map(({ dataTypeID }) => dataTypeID);
      },
      handleDataRow({ fields }: { fields: (string | null)[] }) {
        if (result.rows.length < most) result.rows.push(fields.map((field, at) => cellOf(field, types[at])));
      },
      handleCommandComplete({ text: tag }: { text: string }) {
        if (/^(?:INSERT|UPDATE|DELETE|MERGE) /.test(tag)) result.changed = Number(tag.split(' ').at(-1));
      },
      handlePortalSuspended() {},
      handleEmptyQuery() {},
      handleError(error: pg.DatabaseError) {
        // Other details quote whole rows.
        const detail = /^Key |depends on/.test(error.detail ?? '') && error.detail;
        reject(new Error([error.message, detail, error.hint].filter(Boolean).join('\n')));
      },
      handleReadyForQuery: () => resolve(result),
    };
    client.query(exchange);
  });
}

export async function openPostgres(address: Address, { mayWrite, timeoutMs }: SessionOptions): Promise<Session> {
  const { host, socket, port, user, password, name, schema } = address;
  const client = await withTls(address, async (ssl) => {
    const login = { user: user || process.env.PGUSER || userInfo().username, password, database: name };
    const opened = new pg.Client({
      ...login,
      host: socket ?? host,
      port,
      ssl: ssl ?? false,
      connectionTimeoutMillis: CONNECT_MS,
    });
    // The statement that is waiting gets the error too.
    opened.on('error', () => {});
    await opened.connect();
    return opened;
  });
  const ask = async (sql: string, ...values: string[]): Promise<Cell[][]> => (await send(client, sql, { values })).rows;
  const objectsOf = async <Shape>(sql: string, ...values: string[]): Promise<Shape[]> =>
    (await ask(sql, ...values)).map(([json]) => JSON.parse(textIn(json)) as Shape);

  // Behind a pooler the session is shared, so that a reader's settings last for its transaction alone.
  if (!mayWrite) await ask('BEGIN READ ONLY');
  const searched = schema?.split(',').map((one) => pg.escapeIdentifier(one.trim().replace(/^["']|["']$/g, '')));
  const settings = {
    statement_timeout: timeoutMs,
    lock_timeout: LOCK_WAIT_MS,
    standard_conforming_strings: 'on',
    bytea_output: 'hex',
    ...(searched && { search_path: searched.join(',') }),
  };
  await ask(`SELECT set_config(key, value, ${!mayWrite}) FROM json_each_text($1)`, JSON.stringify(settings));

  return {
    ask,
    run(statement, params, most) {
      const sql = withParams(statement, params, 'postgres', (index) => `$${index + 1}`);
      return send(client, sql, {
        values: params.map((one) => (one === null ? null : String(one))),
        most,
        stops: !mayWrite,
      });
    },
    async parse({ sql }) {
      await send(client, sql, {});
    },
    lookUp: (names) =>
      objectsOf<Named>(LOOK_UP, `{${names.map((one) => `"${one.replace(/["\\]/g, '\\$&')}"`).join(',')}}`),
    async tables() {
      const tables = await objectsOf<Table>(TABLES);
      for (const column of tables.flatMap(({ columns }) => columns))
        column.type = column.type.replace(
          /^character varying| with(?:out)? time zone/,
          (long) => SHORT_TYPES[long] ?? long,
        );
      return tables;
    },
    quoted: (table) => table,
    async beginTrial(mayUseSequences) {
      await ask('BEGIN');
      for (const [renewal] of mayUseSequences ? await ask(SEQUENCE_RENEWALS) : []) await ask(textIn(renewal));
    },
    allChanges: async () => Number(textIn((await ask(ALL_CHANGES))[0]?.[0])),
    async close() {
      await ask('ROLLBACK');
      await client.end();
    },
  };
}
