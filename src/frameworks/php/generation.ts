import path from 'node:path';
import { ToolError } from '../../core/errors.ts';
import { entriesOf } from '../../core/files.ts';
import type { Package } from '../../project/package.ts';
import type { ChangeSet } from '../../source/edits/change-set.ts';
import { importOrder, PhpSource, shortName } from '../../source/syntax/php-source.ts';
import { className } from '../../workflows/generate/casing.ts';
import { checkedFields, type Field } from '../../workflows/generate/fields.ts';

const RESERVED = new Set(
  `abstract and array as bool break callable case catch class clone const continue declare default die do echo else elseif
  empty enddeclare endfor endforeach endif endswitch endwhile eval exit extends false final finally float fn for foreach
  function global goto if implements include instanceof insteadof int interface isset iterable list match mixed namespace
  never new null object or parent print private protected public readonly require return self static string switch this
  throw trait true try unset use var void while xor yield`.split(/\s+/),
);

export function phpClassName(name: string): string {
  const checked = className(name);
  if (!RESERVED.has(checked.toLowerCase())) return checked;
  throw new ToolError(`${checked} is a reserved word in PHP and cannot name a class. Choose another name.`);
}

/** A resource without columns could store nothing, so it gets a `name`. */
export function resourceFields(fields: Field[] | undefined): Field[] {
  return fields?.length ? checkedFields(fields) : [{ name: 'name', type: 'string' }];
}

/** Imports a class and gives the name to call it by. */
export type Use = (className: string) => string;

/** A new file for the class of that name; an empty name for a file without one. */
export function phpFile(ownClass: string, body: (use: Use) => string): string {
  const imports = new Map([[shortName(ownClass).toLowerCase(), ownClass]]);
  const code = body((name) => {
    const key = shortName(name).toLowerCase();
    if (!imports.has(key)) imports.set(key, name);
    return imports.get(key) === name ? shortName(name) : `\\${name}`;
  });
  const namespaceOf = (name: string): string => name.slice(0, Math.max(0, name.lastIndexOf('\\')));
  const namespace = namespaceOf(ownClass);
  const uses = [...imports.values()]
    .filter((name) => namespaceOf(name) !== namespace)
    .toSorted((a, b) => (importOrder(a) < importOrder(b) ? -1 : 1))
    .map((name) => `use ${name};`);
  return `${['<?php', namespace && `namespace ${namespace};`, uses.join('\n'), code].filter(Boolean).join('\n\n')}\n`;
}

/** One line for each field, for the inside of an array or a block. */
export function perField(fields: Field[], depth: number, line: (field: Field) => string | undefined): string {
  return fields.flatMap((field) => line(field) ?? []).join(`\n${'    '.repeat(depth)}`);
}

/** Stages a generator's files, by paths from the package. */
export class Generation {
  constructor(
    private readonly changes: ChangeSet,
    readonly pkg: Package,
  ) {}

  exists(file: string): boolean {
    return this.changes.exists(this.inWorkspace(file));
  }

  /** A file that is already as it would be written is left alone; any other is refused. */
  add(file: string, content: string): void {
    const name = this.inWorkspace(file);
    if (!this.changes.exists(name)) this.changes.create(name, content);
    else if (this.changes.text(name).replaceAll('\r\n', '\n') !== content) {
      throw new ToolError(`${name} already exists, so nothing was changed. Edit it, or choose another name.`);
    }
  }

  async edit<Result>(file: string, change: (source: PhpSource) => Result): Promise<Result> {
    const name = this.inWorkspace(file);
    const source = await PhpSource.of(this.changes.text(name), name);
    const result = change(source);
    this.changes.write(name, source.text);
    return result;
  }

  /** The first PHP file of a folder whose text matches. */
  fileMatching(folder: string, pattern: RegExp): string | undefined {
    const files = entriesOf(path.join(this.pkg.dir.absolute, folder)).map(({ name }) => `${folder}/${name}`);
    return files.find((file) => file.endsWith('.php') && pattern.test(this.pkg.text(file) ?? ''));
  }

  inWorkspace(file: string): string {
    return path.posix.join(this.pkg.dir.relative, file);
  }
}

/** The parts of the time in a migration's name, in UTC as both frameworks have it: year, month, day, `HHMMSS`. */
export function migrationTime(): string[] {
  return new Date().toISOString().slice(0, 19).replaceAll(':', '').split(/[-T]/);
}
