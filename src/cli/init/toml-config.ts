import { isDeepStrictEqual } from 'node:util';
import { parse, stringify, TomlError } from 'smol-toml';
import { ToolError } from '../../core/errors.ts';
import { isObject, type JsonObject } from '../../core/json.ts';
import { SERVER_NAME, type ConfigFormat } from './entry.ts';

const TABLE = `[mcp_servers.${SERVER_NAME}]`;
const OUR_TABLE = new RegExp(String.raw`^\s*\[\s*(["']?)mcp_servers\1\s*\.\s*(["']?)${SERVER_NAME}\2\s*\]`);

function contentOf(text: string, file: string): JsonObject {
  try {
    // Cloned, so that its tables are plain objects and compare as such.
    return structuredClone(parse(text, { integersAsBigInt: 'asNeeded' }));
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const cause = error.message.split('\n')[0]?.replace(/^Invalid TOML document: /, '');
    throw new ToolError(`${file}:${error.line}:${error.column} is not valid TOML (${cause}). Repair that file.`);
  }
}

function isValid(text: string): boolean {
  try {
    parse(text, { integersAsBigInt: 'asNeeded' });
    return true;
  } catch {
    return false;
  }
}

/** A valid document in pieces that are valid alone: a table's header, a key with its whole value, a comment. */
function statementsOf(text: string): string[] {
  const statements: string[] = [];
  let pending = '';
  for (const line of text.split(/(?<=\n)/)) {
    pending += line;
    if (!isValid(pending)) continue;
    statements.push(pending);
    pending = '';
  }
  return statements;
}

function tableIn(content: JsonObject, key: string): JsonObject | undefined {
  const table = content[key];
  return isObject(table) ? table : undefined;
}

function edited(text: string, values: JsonObject): string {
  const eol = text.includes('\r\n') ? '\r\n' : '\n';
  const statements = statementsOf(text === '' || text.endsWith('\n') ? text : text + eol);
  if (!statements.some((statement) => OUR_TABLE.test(statement))) statements.push(text && eol, TABLE + eol);
  const start = statements.findIndex((statement) => OUR_TABLE.test(statement)) + 1;
  const length = [...statements.slice(start), '['].findIndex((statement) => /^\s*\[/.test(statement));
  const table = statements.slice(start, start + length);
  for (const [key, value] of Object.entries(values).toReversed()) {
    const statement = stringify({ [key]: value }).trimEnd() + eol;
    const index = table.findIndex((old) => key in parse(old));
    if (index < 0) table.unshift(statement);
    else if (!isDeepStrictEqual(parse(table[index] ?? '')[key], value)) table[index] = statement;
  }
  return statements.toSpliced(start, length, ...table).join('');
}

/** Codex's config.toml. It is edited as text, to keep its comments, and parsed again to prove that only our entry changed. */
export const tomlConfig: ConfigFormat = {
  entryIn: (text, file) => tableIn(tableIn(contentOf(text, file), 'mcp_servers') ?? {}, SERVER_NAME),

  withEntry(text, file, ours) {
    const before = contentOf(text, file);
    const servers = tableIn(before, 'mcp_servers') ?? {};
    const entry = { ...tableIn(servers, SERVER_NAME), ...ours };
    const after = edited(text, { ...ours });
    const wanted = { ...before, mcp_servers: { ...servers, [SERVER_NAME]: entry } };
    if (isValid(after) && isDeepStrictEqual(contentOf(after, file), wanted)) return after;
    throw new ToolError(
      `${file} does not keep its servers in tables like ${TABLE}. Add the entry from --print by hand.`,
    );
  },
};
