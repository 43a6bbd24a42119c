import path from 'node:path';
import { entriesOf, textOf } from '../../core/files.ts';
import { listed, oneLine, positionAt } from '../../core/text.ts';
import type { Package } from '../../project/package.ts';
import { nameOf, PhpSource, shortName, type PhpNode } from '../../source/syntax/php-source.ts';

/** A place in a migration or seeder that deletes data. */
interface Erasure {
  place: string;
  code: string;
  /** Undefined if the code does not plainly name it. */
  table?: string;
}

/** Which of these tables hold rows. Undefined if the database cannot say. */
export type FilledTables = (tables: string[]) => Promise<string[] | undefined>;

const ERASING_METHOD =
  /^(?:drop(?:IfExists|Table|AllTables|Database\w*|Columns?|Timestamps\w*|SoftDeletes\w*|RememberToken|Morphs|ConstrainedForeignId\w*)?|truncate|emptyTable|(?:force)?(?:delete|destroy)\w*|purgeDeleted)$/i;
const ERASING_SQL =
  /\b(?:drop\s+(?:table|column|schema|database)|delete\s+(?:\w+\s+)?from)\s|(?:^["']|[;\n])\s*truncate\s|\balter\s+table\s[^;]*\bdrop\s+(?!index|key|foreign|primary|constraint|check|default|not\b)|^["'](?:migrate:(?:fresh|refresh|reset|rollback)|db:wipe)\b/i;
/** After these, a table's name no longer says which rows are meant. */
const MOVES_TABLES = /connection|DBGroup|\brename(?:Table)?\s*\(|\brename\s+to\b/i;

const contains = (outer: PhpNode, inner: PhpNode): boolean =>
  outer.loc.start.offset <= inner.loc.start.offset && inner.loc.end.offset <= outer.loc.end.offset;

function tableOf(source: PhpSource, call: PhpNode): string | undefined {
  const namesIt = /^[\w\\]*Schema::|forge->\w+$/.test(source.textOf(call.what ?? call));
  const around = source.callsOf('table').find((table) => contains(table, call) || contains(call.what ?? call, table));
  const [name] = (namesIt ? call : around)?.arguments ?? [];
  return name && /^["'](\w+)["']$/.exec(source.textOf(name))?.[1];
}

async function erasuresIn(file: string, text: string): Promise<Erasure[]> {
  // PHP itself reports a file that does not parse; what only our parser cannot read is judged as text.
  const source = await PhpSource.of(text, file).catch(() => undefined);
  if (!source) {
    const found = /\b(?:drop\w*|truncate|delete)\s*\(/.exec(text.split(/function\s+down\b/)[0] ?? '');
    return found ? [{ place: `${file}:${positionAt(text, found.index).line}`, code: `${found[0]}…)` }] : [];
  }
  const undoing = source.nodes.filter((node) => node.kind === 'method' && nameOf(node) === 'down');
  return source.nodes.flatMap((node) => {
    const method = node.kind === 'call' ? nameOf(node.what?.offset) : '';
    const isSql = /^(?:string|encapsed|nowdoc)$/.test(node.kind) && ERASING_SQL.test(source.textOf(node));
    if (!(isSql || ERASING_METHOD.test(method)) || undoing.some((down) => contains(down, node))) return [];
    const place = `${file}:${positionAt(text, node.loc.start.offset).line}`;
    return [
      {
        place,
        code: oneLine(source.textOf(node).replace(/;$/, ''), 80),
        table: isSql ? undefined : tableOf(source, node),
      },
    ];
  });
}

/** What running these files would delete, if anything. Dropping a table that is missing or empty loses nothing. */
export async function erasedBy(pkg: Package, files: string[], filled: FilledTables): Promise<string | undefined> {
  const texts = files.flatMap((name) => {
    const file = pkg.workspace.find(name, pkg.dir);
    return file ? [{ file: file.relative, text: textOf(file.absolute) ?? '' }] : [];
  });
  const all = (await Promise.all(texts.map(({ file, text }) => erasuresIn(file, text)))).flat();
  const tables = all.flatMap(({ table }) => table ?? []);
  // The tables of Laravel's own queue have a column of that name.
  const isPlain = !texts.some(({ text }) => MOVES_TABLES.test(text.replace(/\(["']connection["']\)/g, '')));
  const withRows = tables.length > 0 && isPlain ? await filled(tables) : undefined;
  const losses = all.filter(({ table }) => !table || !withRows || withRows.includes(table));
  const shown = losses.map(({ place, code }) => `${code} at ${place}`);
  return losses.length > 0 ? `delete data: ${listed(shown, 5)}` : undefined;
}

/** The PHP files in and below a folder of the package. */
export function phpFilesIn(pkg: Package, folder: string): string[] {
  return entriesOf(path.join(pkg.dir.absolute, folder)).flatMap((entry) => {
    const name = `${folder}/${entry.name}`;
    return entry.isDirectory() ? phpFilesIn(pkg, name) : name.endsWith('.php') ? [name] : [];
  });
}

/** The files of a seeder and of the seeders that it names, and theirs. */
export function seederFiles(pkg: Package, folder: string, seeder: string): string[] {
  const all = phpFilesIn(pkg, folder);
  const named = (words: string[]): string[] => all.filter((file) => words.includes(path.basename(file, '.php')));
  const files = new Set(named([shortName(seeder)]));
  for (const file of files) for (const next of named(pkg.text(file)?.match(/\w+/g) ?? [])) files.add(next);
  return [...files];
}
