import { z } from 'zod';

const line = z.number().optional();

/** Where things stand in a module, from its syntax tree. Lines count from 1. */
export const moduleOutline = z.object({
  file: z.string(),
  /** The line after which each kind of import belongs. */
  imports: z.object({ standard: z.number(), library: z.number(), local: z.number() }),
  /** What it imports or defines at the top level. */
  names: z.array(z.string()),
  lists: z.record(z.string(), z.object({ end: z.number(), opens: line, closes: line })),
});

export type ModuleOutline = z.infer<typeof moduleOutline>;

/** What `startapp` leaves to be replaced. */
const PLACEHOLDER = /^# (?:Create|Register) your \w+ here\.\s*$(?![^])/m;

/** Adds imports, definitions and list items to a Python module, and keeps the rest as it is. */
export class PythonModule {
  private readonly lines: string[];
  private readonly newline: string;
  /** By the number of the line that they follow. */
  private readonly inserted = new Map<number, string[]>();
  private readonly appended: string[] = [];

  constructor(
    private readonly outline: ModuleOutline,
    text: string,
  ) {
    this.newline = text.includes('\r\n') ? '\r\n' : '\n';
    this.lines = text === '' ? [] : text.split(this.newline);
  }

  get text(): string {
    const after = (number: number): string[] => this.inserted.get(number) ?? [];
    const kept = this.lines.flatMap((text, index) => [text, ...after(index + 1)]);
    const body = [...after(0), ...kept].join(this.newline);
    if (this.appended.length === 0) return body;
    return `${[body.replace(PLACEHOLDER, '').trimEnd(), ...this.appended].join('').trimStart()}\n`.replace(
      /\r?\n/g,
      this.newline,
    );
  }

  has(name: string): boolean {
    return this.outline.names.includes(name);
  }

  /** Leaves out the names that the module has. */
  import(from: string | undefined, ...names: string[]): this {
    const missing = names.filter((name) => !this.has(name)).join(', ');
    const { standard, library, local } = this.outline.imports;
    if (!missing) return this;
    if (!from) return this.insert(standard, `import ${missing}`, '');
    const opening = `from ${from} import `;
    const index = this.lines.findIndex((text) => text.startsWith(opening) && /import [\w, ]+$/.test(text));
    if (index >= 0 && index < local) {
      const all = `${this.lines[index]?.slice(opening.length)}, ${missing}`.split(/, */);
      this.lines[index] = opening + all.toSorted().join(', ');
      return this;
    }
    if (!from.startsWith('.')) return this.insert(library, `from ${from} import ${missing}`);
    return this.insert(local, ...(local === library ? [''] : []), `from ${from} import ${missing}`);
  }

  append(code: string): this {
    this.appended.push(/^(?:class|def|@)/.test(code) ? '\n\n\n' : '\n\n', code);
    return this;
  }

  /** A list that is not written an item a line is extended by a statement of its own. */
  addToList(name: string, items: string[], position: 'first' | 'last'): this {
    const layout = this.outline.lists[name];
    const rows = items.map((item) => `    ${item},`);
    if (!layout) return this.append([`${name} = [`, ...rows, ']'].join('\n'));
    const after = position === 'first' ? layout.opens : layout.closes && layout.closes - 1;
    if (after) return this.insert(after, ...rows);
    const all = position === 'first' ? [...rows, `    *${name},`] : [`    *${name},`, ...rows];
    return this.insert(layout.end, `${name} = [`, ...all, ']');
  }

  private insert(after: number, ...rows: string[]): this {
    this.inserted.set(after, [...(this.inserted.get(after) ?? []), ...rows]);
    return this;
  }
}
