import type { App } from '../../core/app.ts';
import { counted, head, lines, listed } from '../../core/text.ts';
import { defineTool } from '../../toolkit/tool.ts';
import type { Cell } from '../../workflows/database/engines/session.ts';
import type { Changes, Trial } from '../../workflows/database/engines/trial.ts';
import type { Rows } from '../../workflows/database/engines/work.ts';
import { statement } from './arguments.ts';

type Value = Exclude<Cell, object>;

interface Shown extends Omit<Rows, 'rows'> {
  rows: Value[][];
  /** The rows as lines, in which a text can be told from a number or NULL. */
  table: string;
  /** Values longer than this were cut. */
  cutAt?: number;
}

const MOST_CHARS = 8000;
const SHORTEST_CUT = 200;
const AMBIGUOUS = /^$|^[\s"]|\s$|[|\p{Cc}]|^(?:null|true|false|[+-]?[\d.]+(?:e[+-]?\d+)?|x'.*)$/iu;

const workflow = (): Promise<typeof import('../../workflows/database/database.ts')> =>
  import('../../workflows/database/database.ts');

function cellText(cell: Cell): string {
  if (typeof cell === 'string') return AMBIGUOUS.test(cell) ? JSON.stringify(cell) : cell;
  return typeof cell === 'object' ? (cell?.literal ?? 'NULL') : String(cell);
}

/** The fewer the values, the more of each. A text is masked before it is cut, since half a secret is not recognised. */
async function shown(app: App, { columns, rows, hasMore, allMasked }: Rows): Promise<Shown> {
  const masker = await app.redactor.quickMasker();
  const long = rows.flat().filter((cell) => typeof cell === 'string' && cell.length > SHORTEST_CUT);
  const longest = Math.max(SHORTEST_CUT, Math.floor(MOST_CHARS / (long.length + 1)));
  const result: Shown = { columns, rows: [], table: columns.join(' | '), hasMore, allMasked };
  for (const row of rows) {
    const whole = row.map((cell) => (typeof cell === 'string' && cell.length > longest ? masker.text(cell) : cell));
    const cells = whole.map((cell) =>
      typeof cell === 'string' && cell.length > longest ? `${head(cell, longest)}…` : cell,
    );
    const line = cells.map(cellText).join(' | ');
    if (result.rows.length > 0 && result.table.length + line.length > MOST_CHARS) return { ...result, hasMore: true };
    if (cells.some((cell, at) => cell !== whole[at])) result.cutAt = longest;
    result.rows.push(cells.map((cell) => (typeof cell === 'object' ? (cell?.literal ?? null) : cell)));
    result.table += `\n${line}`;
  }
  return result;
}

function remarks({ cutAt, allMasked }: Shown): string {
  return lines(
    cutAt !== undefined && `Long values end in … after ${cutAt} characters.`,
    allMasked && 'Any of these columns could hold a password or token. Select by name those that you need.',
  );
}

function changesText({ changed = 0, others, cascadesTo = [] }: Changes): string {
  const more = others ? ` and ${others.toLocaleString('en-US')} more through cascades, triggers or WITH` : '';
  return (
    counted(changed, 'row') +
    more +
    (cascadesTo.length > 0 ? ` and those of ${listed(cascadesTo)} that refer to them` : '')
  );
}

function consequence({ database, untried, listed: rows, tables, ...changes }: Trial & { database: string }): string {
  if (tables) {
    const sizes = tables.map((table) => `${table.name} has ${counted(table.rows, 'row')}`);
    return `run on ${database}${sizes.length > 0 ? `, where ${listed(sizes)}` : ''} (it was not tried)`;
  }
  if (untried === undefined) return `change ${changesText(changes)} in ${database}`;
  return `${rows ? `write up to ${counted(rows, 'row')}` : 'change an unknown number of rows'} in ${database} (it was not tried: ${untried})`;
}

export const dbQuery = defineTool({
  name: 'db_query',
  effect: 'read',
  description:
    "Reads rows from the app's database with one SQL statement, which cannot write. Passwords and tokens are masked.",
  keywords: 'select sqlite postgresql mysql mariadb records saved stored explain',
  input: statement,
  async run(args, app, call) {
    const { database, ...rows } = await (await workflow()).runSql(app, 'read', args, call);
    return { database, ...(await shown(app, rows)) };
  },
  text: (data) =>
    lines(
      `${data.hasMore ? 'The first ' : ''}${counted(data.rows.length, 'row')} from ${data.database}`,
      data.table,
      data.hasMore && 'There are more: narrow the query, or use OFFSET.',
      remarks(data),
    ),
});

export const dbExecute = defineTool({
  name: 'db_execute',
  effect: 'destructive',
  description:
    "Changes the app's database with one SQL statement. Without confirm, says how many rows it would change.",
  keywords: 'insert update delete alter sqlite postgresql mysql mariadb records',
  input: statement,
  confirm: async (args, app, call) => consequence(await (await workflow()).runSql(app, 'trial', args, call)),
  async run(args, app, call) {
    const result = await (await workflow()).runSql(app, 'write', args, call);
    return { ...result, ...(await shown(app, result)) };
  },
  text: (data) =>
    lines(
      data.changed === undefined ? `Done in ${data.database}.` : `Changed ${changesText(data)} in ${data.database}.`,
      data.rows.length > 0 && data.table,
      data.hasMore && 'It returned more rows than these.',
      remarks(data),
    ),
});
