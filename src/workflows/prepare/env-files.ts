import { randomBytes } from 'node:crypto';
import path from 'node:path';
import { textOf } from '../../core/files.ts';
import { IgnoreRules } from '../../core/ignore-rules.ts';
import { envEntries, envFileValue } from '../../core/secrets/env-file.ts';
import { isSecretName } from '../../core/secrets/names.ts';
import { isStock } from '../../core/secrets/plain-values.ts';
import { listed } from '../../core/text.ts';
import type { EnvFacts } from '../../project/abilities/setup.ts';
import type { Package } from '../../project/package.ts';
import { ChangeSet } from '../../source/edits/change-set.ts';
import { repositoryRootOf } from '../../source/repository-root.ts';
import { isPlaceholder, withVariable } from './env-text.ts';
import type { Preparation } from './preparation.ts';
import { serverTitle, urlOfNewDatabase } from './servers.ts';

export const ENV_FILES = ['.env', '.env.development', '.env.local', '.env.development.local', '.dev.vars'];
const EXAMPLE_ENDS = ['.example', '.sample', '.template', '.dist', '-example', '-sample'];
const OTHER_EXAMPLES = ['example.env', 'sample.env', 'env.example', 'env.sample'];
/** Whole names only: `GITHUB_APP_SECRET` and `SUPABASE_JWT_SECRET` are a provider's. */
const OWN_KEY = /^(?:(?:APP|AUTH|SESSION|COOKIE|CSRF|JWT(?:_ACCESS|_REFRESH)?)_SECRET(?:_KEY)?|SECRET(?:_KEY)?)$/;
/** An empty one means that the local server asks for none. */
const LOCAL_LOGIN = /^(?:DB|DATABASE|REDIS|POSTGRES|MYSQL|MAIL|SMTP)[_.].*PASS/i;

/** The packages of one call get the same key under one name, since a front end may check what its API signs. */
export type MadeKeys = Map<string, string>;

function wouldBeCommitted(file: string): boolean {
  const top = repositoryRootOf(path.dirname(file));
  if (!top) return false;
  const names = path.relative(top, file).split(path.sep);
  const rules = names.reduce((outer, _name, depth) => {
    const folder = names.slice(0, depth).join('/');
    return outer.inside(folder && `${folder}/`, textOf(path.join(top, folder, '.gitignore')));
  }, new IgnoreRules());
  return !rules.ignores(names.join('/'));
}

/** One package's env files, with the changes so far. */
class EnvFiles {
  private readonly changes: ChangeSet;
  private readonly names: string[];
  private readonly examples = new Map<string, string>();
  private readonly filled = new Map<string, string[]>();

  constructor(
    private readonly preparation: Preparation,
    private readonly pkg: Package,
    private readonly facts: EnvFacts,
  ) {
    this.changes = new ChangeSet(preparation.app, { allowSensitive: true });
    this.names = facts.files ?? ENV_FILES;
    for (const name of this.names) {
      const others = name === '.env' ? [...OTHER_EXAMPLES, facts.example ?? []].flat() : [];
      const example = [...EXAMPLE_ENDS.map((end) => name + end), ...others].find((one) => pkg.text(one) !== undefined);
      if (example) this.examples.set(name, example);
    }
  }

  copyExamples(): void {
    const { pkg, changes, facts } = this;
    // Someone who has written a .env.local with no example for it has made that in the place of .env.
    const hasOwn = pkg.has('.env.local') && !this.examples.has('.env.local') && this.names.includes('.env.local');
    for (const [name, example] of this.examples) {
      if (pkg.has(name) || hasOwn) continue;
      const initial = Object.entries((name === '.env' && facts.initial) || {}).filter(
        ([key]) => !envFileValue(pkg.text(example), key),
      );
      const text = initial.reduce((all, [key, make]) => withVariable(all, key, make()), pkg.text(example) ?? '');
      changes.create(this.pathOf(name), text);
      this.filled.set(
        name,
        initial.map(([key]) => key),
      );
    }
  }

  makeKeys(made: MadeKeys): void {
    const { requiredKeys = {}, ownKeys } = this.facts;
    const declared = this.keys().filter((key) => OWN_KEY.test(key) || ownKeys?.test(key));
    for (const key of new Set([...Object.keys(requiredKeys), ...declared])) {
      const { name, value } = this.lookUp(key);
      const isOfExample =
        name && this.isNew(name) && (isPlaceholder(value) || isStock(value) || /openssl|generate|random/i.test(value));
      if (process.env[key] || (value && !isOfExample)) continue;
      made.set(key, made.get(key) ?? randomBytes(32).toString('hex'));
      this.fill(key, requiredKeys[key]?.() ?? made.get(key) ?? '');
    }
  }

  async nameDatabase(): Promise<void> {
    const { preparation, pkg, facts } = this;
    if (!facts.databaseUrl) return;
    const { key, kind, value: usual } = facts.databaseUrl;
    const { name = '.env', value } = this.lookUp(key);
    const isUnedited = isPlaceholder(value) && value === envFileValue(pkg.text(this.examples.get(name) ?? ''), key);
    // A member without env files of its own is given the root's by its scripts.
    const isGivenFromAbove = pkg.lineage().some((folder, depth) => depth > 0 && envFileValue(folder.text('.env'), key));
    if (process.env[key] || (value ? !isUnedited : isGivenFromAbove)) return;
    const url = usual ?? (await urlOfNewDatabase(preparation, pkg, kind));
    if (url) return this.fill(key, url);
    preparation.problems.push(
      `${key} in ${this.pathOf(name)} names no database, and Docker is not there to start one. Set it to the URL of a ${serverTitle(kind)} database, or have Docker started; then call again.`,
    );
  }

  async write(): Promise<void> {
    const { preparation, changes, pkg } = this;
    if (this.filled.size === 0) return;
    const hadPlaceholder = [...this.filled].flatMap(([name, keys]) =>
      keys.some((key) => envFileValue(pkg.text(name), key)) ? name : [],
    );
    await changes.apply({ label: 'prepare_project', dryRun: preparation.request.dryRun });
    for (const [name, keys] of this.filled) {
      const [file, example] = [this.pathOf(name), this.examples.get(name)];
      const values = keys.length > 0 ? `, setting ${listed(keys)}` : '';
      if (this.isNew(name)) preparation.did('create', `${file}${example ? ` from ${example}` : ''}${values}`);
      else
        preparation.did(
          'set',
          `${listed(keys)} in ${file}, which had no ${hadPlaceholder.includes(name) ? 'real ' : ''}value`,
        );
      if (this.isNew(name) && wouldBeCommitted(path.join(pkg.dir.absolute, name)))
        preparation.notes.push(`No .gitignore covers ${file}. Do not commit it.`);
    }
  }

  tellNeeds(): void {
    const keys = this.keys().filter((key) => !process.env[key]);
    const tell = (found: string[], what: string): void => {
      if (found.length > 0) this.preparation.needs.push(`${what}: ${listed(found, 20)}`);
    };
    for (const name of this.names) {
      const [file, example] = [this.pathOf(name), this.examples.get(name)];
      const own = keys.map((key) => ({ key, ...this.lookUp(key) })).filter((one) => one.name === name);
      const keysOf = (entries: { key: string }[]): string[] => [...new Set(entries.map(({ key }) => key))];
      tell(keysOf(own.filter(({ value }) => isPlaceholder(value))), `still placeholders in ${file}`);
      const empty = own.filter(({ key, value }) => !value && isSecretName(key) && !LOCAL_LOGIN.test(key));
      tell(keysOf(empty), `empty in ${file}, if the app uses them`);
      const lacking = envEntries(this.pkg.text(example ?? '') ?? '').filter(
        ({ key, active }) => active && !keys.includes(key) && !process.env[key],
      );
      tell(keysOf(lacking), `in ${this.pathOf(example ?? '')} and in no env file`);
    }
  }

  private fill(key: string, value: string): void {
    const { name: holder = '.env' } = this.lookUp(key);
    const isShared = (name: string): boolean =>
      !this.isNew(name) && wouldBeCommitted(path.join(this.pkg.dir.absolute, name));
    const name = [holder, this.facts.secretsFile ?? []].flat().find((one) => !isShared(one));
    if (!name) {
      this.preparation.needs.push(`${key}: no .gitignore covers ${this.pathOf(holder)}, so no secret is written there`);
      return;
    }
    this.changes.write(this.pathOf(name), withVariable(this.textOf(name), key, value));
    this.filled.set(name, [...(this.filled.get(name) ?? []), key]);
  }

  /** The file that has the last word on a variable, and what it says. */
  private lookUp(key: string): { name?: string; value: string } {
    const values = this.names.map((name) => ({ name, value: envFileValue(this.textOf(name), key) }));
    const { name, value = '' } = values.findLast((one) => one.value !== undefined) ?? {};
    return { name, value };
  }

  private keys(): string[] {
    const entries = this.names.flatMap((name) => envEntries(this.textOf(name)));
    return [...new Set(entries.filter(({ active }) => active).map(({ key }) => key))];
  }

  private textOf(name: string): string {
    return this.filled.has(name) ? this.changes.text(this.pathOf(name)) : (this.pkg.text(name) ?? '');
  }

  private isNew(name: string): boolean {
    return !this.pkg.has(name);
  }

  private pathOf(name: string): string {
    return path.posix.join(this.pkg.dir.relative, name);
  }
}

/** Makes the env files that are missing, and gives a value to the app's own keys that have none. */
export async function prepareEnvFiles(
  preparation: Preparation,
  pkg: Package,
  facts: EnvFacts,
  made: MadeKeys,
): Promise<void> {
  const files = new EnvFiles(preparation, pkg, facts);
  files.copyExamples();
  files.makeKeys(made);
  await files.nameDatabase();
  await files.write();
  files.tellNeeds();
}
