import { MASK } from '../../../core/secrets/patterns.ts';
import { holdsSecret } from '../../../errors/values.ts';
import { branchesOf, isQuery, isStar, opensClause, type Branch } from './branches.ts';
import { folded, is, nameOf, nested, tokensOf, type Dialect, type Part, type Token } from './tokens.ts';

/** A table, view or function that a statement reaches. */
export interface Source {
  kind: 'table' | 'view' | 'function';
  name: string;
  columns: string[];
  tokens: Token[];
}

const ABOUT_A_SECRET = /(?:_(?:at|on|id|count|length|date|type|name|expires|expiry|required|enabled)|[a-z](?:At|Id))$/;
const ALSO_SECRET =
  /(?:recovery|backup)_?codes?$|^(?:otp|authentication_string|key_?hash|hashed_?key|session_?(?:key|data)|sess_(?:id|data))$/i;
/** What these give tells nothing of a value. */
const BLIND = ['count', 'length', 'char_length', 'octet_length', 'exists', 'typeof', 'pg_typeof', 'filter', 'over'];
const KEEPS_NAMES = ['to_json', 'to_jsonb', 'row_to_json', 'json_agg', 'jsonb_agg'];
const NO_ALIAS =
  'where on using join inner left right full cross natural group order having limit union set returning'.split(' ');
const JSON_FIELD = /("([^"\\]{1,100})"\s*:\s*)(?:"(?:[^"\\]|\\.)+"?|\[[^\]]+\]?|-?\d[\d.]+)/g;

export function isSecretColumn(name: string): boolean {
  const stem = name.replace(/(?:_?(?:hash|digest|encrypted|ciphertext)|\d)$/i, '');
  return !ABOUT_A_SECRET.test(name) && (holdsSecret(name) || holdsSecret(stem) || ALSO_SECRET.test(name));
}

const namesIn = (parts: Part[]): string[] =>
  parts.flatMap((part) => (Array.isArray(part) ? namesIn(part) : (nameOf(part) ?? [])));

/** The alias at this place, and the names that it gives to columns. */
function aliasAt(parts: Part[], start: number): { alias?: string; columns?: string[] } {
  const at = is(parts[start], 'as') ? start + 1 : start;
  const alias = is(parts[at], ...NO_ALIAS) ? undefined : nameOf(parts[at]);
  const list = parts[at + 1];
  return { alias, columns: alias && Array.isArray(list) && !isQuery(list) ? namesIn(list) : undefined };
}

/** The same for the `name (columns) AS` before a query of a WITH. */
function aliasBefore(parts: Part[], query: number): ReturnType<typeof aliasAt> | undefined {
  const as = parts.findLastIndex((part, at) => at < query && !is(part, 'not', 'materialized'));
  return is(parts[as], 'as') ? aliasAt(parts, Array.isArray(parts[as - 1]) ? as - 2 : as - 1) : undefined;
}

/**
 * Follows secret columns through aliases, expressions, subqueries and views. No engine tells where the value of an
 * expression or a UNION comes from, so the SQL is read. Scopes are not told apart: a doubt masks more, never less.
 */
export class SecretColumns {
  /** Columns, aliases and functions that give a secret. */
  private readonly names = new Set<string>();
  /** Tables and aliases whose rows hold one. */
  private readonly rows = new Set<string>();
  private readonly tableColumns: Set<string>;
  private readonly query: Part[];
  /** A secret goes where it cannot be followed. */
  isLost = false;

  constructor(
    tokens: Token[],
    sources: Source[],
    private readonly dialect: Dialect,
  ) {
    this.query = nested(tokens);
    const columns = sources.flatMap((source) => (source.kind === 'table' ? source.columns : []));
    this.tableColumns = new Set(columns.map(folded));
    // `accessToken` is told by its capital, which a token has lost.
    for (const column of sources.flatMap((source) => source.columns).filter(isSecretColumn))
      this.names.add(folded(column));
    for (let known = -1; known < this.names.size + this.rows.size;) {
      known = this.names.size + this.rows.size;
      for (const source of sources) this.learnSource(source);
      this.learn(this.query);
    }
  }

  /** For each column of the result, whether it is masked. A plan's columns are not those of its query. */
  among(columns: string[], isPlan: boolean): boolean[] {
    const branches = isPlan ? [] : branchesOf(this.query);
    const keepsNames = ([call, inside, ...alias]: Part[]): boolean =>
      is(call, ...KEEPS_NAMES) &&
      Array.isArray(inside) &&
      this.rows.has(nameOf(inside[0]) ?? '') &&
      !this.isSecret(nameOf(inside[0]) ?? '') &&
      (inside.length === 1 || isStar(inside) || is(inside[1], 'order')) &&
      alias.every((part) => nameOf(part));
    const shown = branches.map(({ items, rest }) => ({
      items: items.map((item) => (keepsNames(item) ? [] : item)),
      rest,
    }));
    const places = this.placesIn(shown, columns.length);
    // SQLite and MySQL name a column after its expression.
    const isNamed = (name: string): boolean =>
      /^\w+$/.test(name)
        ? this.isSecret(name)
        : this.names.has(folded(name)) || this.holds(nested(tokensOf(name, this.dialect)));
    return columns.map((name, at) => (this.isLost && !isPlan) || places.has(at) || isNamed(name));
  }

  /** A text with the secret fields of its JSON masked, and the hash in a MySQL grant. */
  inText(text: string): string {
    return text
      .replace(JSON_FIELD, (whole, key: string, name: string) => (this.isSecret(name) ? `${key}"${MASK}"` : whole))
      .replace(/(\bIDENTIFIED (?:BY PASSWORD|(?:WITH|VIA) \S+ (?:AS|USING)) )'.*'/, `$1${MASK}`);
  }

  /** An engine quotes the value that it could not convert, which may be a secret. */
  inError(message: string, sql: string): string {
    const touches =
      this.holds(this.query.filter((part) => !this.rows.has(nameOf(part) ?? ''))) || this.leaks(this.query);
    if (!touches) return message;
    return message.replace(/(?<!(?:constraint|key|column|relation) |\w)(["'])(.+)\1/g, (whole, _, quoted: string) =>
      folded(sql).includes(folded(quoted)) ? whole : MASK,
    );
  }

  private isSecret(name: string): boolean {
    return this.names.has(folded(name)) || isSecretColumn(name);
  }

  /** Whether an expression's value may show a secret. */
  private holds(parts: Part[]): boolean {
    return parts.some((part, at) => {
      const [before, next] = [parts[at - 1], parts[at + 1]];
      if (is(next, 'is') && is(parts[at + (is(parts[at + 2], 'not') ? 3 : 2)], 'null')) return false;
      if (Array.isArray(part)) return !is(before, ...BLIND) && (isQuery(part) ? this.leaks(part) : this.holds(part));
      if (part.kind === 'text') {
        const isJsonPath = is(before, '>') || part.value.startsWith('$.');
        return isJsonPath && this.isSecret(part.value.match(/\w+/g)?.at(-1) ?? '');
      }
      const name = nameOf(part);
      if (!name || is(before, 'as')) return false;
      if (is(next, '.')) return is(parts[at + 2], '*') && this.rows.has(name);
      const mayBeRow = this.dialect === 'postgres' && !this.tableColumns.has(name) && !Array.isArray(before);
      return this.isSecret(name) || (mayBeRow && this.rows.has(name));
    });
  }

  private starLeaks({ items, rest }: Branch): boolean {
    return items.some(isStar) && namesIn(rest).some((name) => this.rows.has(name) || this.isSecret(name));
  }

  private leaks(query: Part[]): boolean {
    return branchesOf(query).some((branch) => this.starLeaks(branch) || branch.items.some((item) => this.holds(item)));
  }

  /** Which of a query's columns are computed from a secret. Those that a `*` gives are known by their names. */
  private placesIn(branches: Branch[], count: number): Set<number> {
    const places = new Set<number>();
    for (const [index, branch] of branches.entries()) {
      const { items } = branch;
      // The columns of a UNION bear the names of its first branch.
      if (index > 0 && this.starLeaks(branch)) this.isLost = true;
      for (const [at, item] of items.entries()) {
        if (isStar(item) || !this.holds(item)) continue;
        if (!items.slice(0, at).some(isStar)) places.add(at);
        else if (!items.slice(at).some(isStar)) places.add(count - items.length + at);
        else this.isLost = true;
      }
    }
    return places;
  }

  private learnSource({ kind, name, columns, tokens }: Source): void {
    if (
      kind === 'function' &&
      tokens.some((token) => this.isSecret(nameOf(token) ?? '') || this.rows.has(nameOf(token) ?? ''))
    )
      this.names.add(name);
    if (kind === 'view') {
      const query = nested(tokens);
      const branches = branchesOf(query);
      const places = this.placesIn(branches, columns.length);
      const mayRename = branches.some((branch) => this.starLeaks(branch));
      for (const [at, column] of columns.map(folded).entries())
        if (places.has(at) || (mayRename && !this.tableColumns.has(column))) this.names.add(column);
      this.learn(query);
    }
    if (columns.some((column) => this.isSecret(column))) this.rows.add(name);
  }

  /** Finds the names under which a subquery hands a secret on. */
  private learnSubquery(query: Part[], { alias, columns }: ReturnType<typeof aliasAt>): void {
    if (!this.leaks(query)) return;
    if (alias) this.rows.add(alias);
    const branches = branchesOf(query);
    const items = branches[0]?.items ?? [];
    const places = this.placesIn(branches, columns?.length ?? items.length);
    if (branches.length > 1 && items.some(isStar) && places.size > 0) this.isLost = true;
    const namesAt = (at: number): string[] => {
      const item = items[at] ?? [];
      const called = item.filter((_, index) => Array.isArray(item[index + 1]));
      const own = is(item.at(-2), 'as')
        ? item.slice(-1)
        : [...called, ...item.slice(0, is(item[1], '.') ? 0 : 1), ...item.slice(-1)];
      return [...own.flatMap((part) => nameOf(part) ?? []), '?column?', `column${at + 1}`];
    };
    const listed = columns?.filter((_, at) => places.has(at) || items.some(isStar));
    for (const name of [...(listed ?? []), ...[...places].flatMap(namesAt)]) this.names.add(name);
  }

  private learn(parts: Part[]): void {
    const hasClauses = parts.some((part) => is(part, 'select', 'update', 'delete'));
    let isInFrom = false;
    for (const [at, part] of parts.entries()) {
      if (opensClause(parts, at, 'from')) isInFrom = hasClauses;
      if (opensClause(parts, at, 'select', 'where', 'group', 'order', 'having', 'returning')) isInFrom = false;
      if (Array.isArray(part)) {
        this.learn(part);
        if (isQuery(part)) this.learnSubquery(part, aliasBefore(parts, at) ?? aliasAt(parts, at + 1));
        continue;
      }
      const [before, next] = [parts[at - 1], parts[at + 1]];
      const isListed = is(before, 'join') || (isInFrom && is(before, 'from', ',', 'lateral', 'only', '.'));
      // A function that makes rows names their columns as it likes.
      if (isListed && nameOf(part) && !is(part, 'lateral') && Array.isArray(next) && this.holds([part, next]))
        this.isLost = true;
      const mayHaveAlias = isListed || at === 0 || is(before, 'update', 'into', 'using');
      if (!mayHaveAlias || !this.rows.has(nameOf(part) ?? '')) continue;
      const { alias, columns = [] } = aliasAt(parts, at + 1);
      if (alias) this.rows.add(alias);
      if (isListed) for (const column of columns) this.names.add(column);
    }
  }
}
