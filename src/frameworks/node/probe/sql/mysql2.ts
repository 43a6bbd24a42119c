import { bound, followPool } from '../origins.ts';
import { before, isObject, ownerOf, type Fields, type Method } from '../patch.ts';
import { Running, tellConnection } from './statement.ts';

/** The client may have asked to be told of changed rows, but this line always has the matched ones. */
function rowsOf(result: unknown): unknown {
  if (Array.isArray(result)) return result.length;
  const matched = isObject(result) && /^Rows matched: (\d+)/.exec(String(result.info));
  return matched ? Number(matched[1]) : (result as Fields | undefined)?.affectedRows;
}

function watchCommand(_: unknown, [command]: unknown[]): void {
  if (!isObject(command) || typeof command.onResult !== 'function') return;
  // A command that prepares has `query`. Only its failure counts, as the statement then never runs.
  const text = command.sql ?? command.query;
  const statement = typeof text === 'string' && Running.begin();
  if (!statement) return;
  const onResult = bound(command.onResult as Method);
  before(command, 'execute', () => statement.sent());
  command.onResult = function (this: unknown, ...results: unknown[]) {
    const [error, result] = results;
    // A query that is not prepared has its values in its text.
    if (error || command.sql) statement.end({ text, params: command.parameters, rows: rowsOf(result), error });
    return onResult.apply(this, results);
  };
}

export function watchMysql(connection: Fields): void {
  const config = connection.config as Fields;
  before(ownerOf(connection, 'addCommand'), 'addCommand', watchCommand);
  if (!config.isServer) tellConnection('mysql', { ...config, socket: config.socketPath });
}

export function watchMysqlPool(pool: Fields): void {
  followPool(ownerOf(pool, 'getConnection'), 'getConnection');
}
