import { messageOf, ToolError } from '../../core/errors.ts';
import { isObject } from '../../core/json.ts';
import { indent } from '../../core/text.ts';

/** The parts of php-parser's nodes that we read. Its own types do not tell one kind from another. */
export interface PhpNode {
  kind: string;
  loc: { start: { offset: number }; end: { offset: number } };
  name?: string | PhpNode | null;
  alias?: PhpNode | null;
  /** `function` or `const`, on a `use` statement. */
  type?: unknown;
  children?: PhpNode[];
  items?: PhpNode[];
  body?: PhpNode[] | PhpNode | null;
  what?: PhpNode;
  offset?: PhpNode;
  arguments?: PhpNode[];
}

type Parse = (text: string) => PhpNode;

export function nameOf(node: PhpNode | null | undefined): string {
  return typeof node?.name === 'string' ? node.name : node?.name ? nameOf(node.name) : '';
}

export function shortName(className: string): string {
  return className.slice(className.lastIndexOf('\\') + 1);
}

/** PHP's style guides order imports part by part, ignoring case. */
export function importOrder(className: string): string {
  return className.toLowerCase().replaceAll('\\', ' ');
}

function* descend(value: unknown): Generator<PhpNode> {
  if (isObject(value) && typeof value.kind === 'string') yield value as unknown as PhpNode;
  if (typeof value === 'object' && value !== null) for (const child of Object.values(value)) yield* descend(child);
}

/** A PHP file, edited at places found on its syntax tree. Every other byte stays as it is. */
export class PhpSource {
  private tree: PhpNode;

  private constructor(
    public text: string,
    private readonly parse: Parse,
  ) {
    this.tree = parse(text);
  }

  /** `file` is for the message, should the text not be PHP. */
  static async of(text: string, file: string): Promise<PhpSource> {
    const { Engine } = (await import('php-parser')).default as unknown as typeof import('php-parser');
    return new PhpSource(text, (code) => {
      try {
        const engine = new Engine({ parser: { version: '8.5' }, ast: { withPositions: true } });
        return engine.parseCode(code, file) as unknown as PhpNode;
      } catch (error) {
        const line = /on line (\d+)/.exec(messageOf(error))?.[1] ?? 1;
        throw new ToolError(`${file}:${line} is not valid PHP (${messageOf(error)}). Repair it first.`);
      }
    });
  }

  get namespace(): string {
    return nameOf(this.tree.children?.find(({ kind }) => kind === 'namespace'));
  }

  /** The statements at the top of the file, or of its namespace. */
  get statements(): PhpNode[] {
    return (this.tree.children ?? []).flatMap((node) => (node.kind === 'namespace' ? (node.children ?? []) : node));
  }

  textOf({ loc }: PhpNode): string {
    return this.text.slice(loc.start.offset, loc.end.offset);
  }

  classNamed(name: string): PhpNode | undefined {
    return this.statements.find((node) => node.kind === 'class' && nameOf(node) === name);
  }

  methodOf(className: string, method: string): PhpNode | undefined {
    const members = [this.classNamed(className)?.body ?? []].flat();
    return members.find((node) => node.kind === 'method' && nameOf(node).toLowerCase() === method.toLowerCase());
  }

  get nodes(): PhpNode[] {
    return [...descend(this.tree)];
  }

  /** Every call of a method of that name, on any object or class. */
  callsOf(method: string): PhpNode[] {
    return this.nodes.filter(({ kind, what }) => kind === 'call' && nameOf(what?.offset) === method);
  }

  /** The white space before a node, if it starts its line. */
  indentOf({ loc }: PhpNode): string | undefined {
    return /\n([ \t]*)$/.exec(this.text.slice(0, loc.start.offset))?.[1];
  }

  /** New lines follow the file's own line ending. */
  insert(offset: number, code: string): void {
    const adapted = this.text.includes('\r\n') ? code.replaceAll('\n', '\r\n') : code;
    this.text = this.text.slice(0, offset) + adapted + this.text.slice(offset);
    this.tree = this.parse(this.text);
  }

  /** Imports a class if need be, and gives the name to call it by: the full one where the short one is taken. */
  import(className: string): string {
    const short = shortName(className);
    const uses = this.statements.filter(({ kind, type }) => kind === 'usegroup' && !type);
    const imported = uses.flatMap((group) =>
      (group.items ?? []).map((item) => {
        const full = [nameOf(group), nameOf(item)].filter(Boolean).join('\\').replace(/^\\/, '');
        return { group, full, local: nameOf(item.alias) || shortName(full) };
      }),
    );
    const known = imported.find(({ full }) => full === className);
    if (known) return known.local;
    if (imported.some(({ local }) => local.toLowerCase() === short.toLowerCase())) return `\\${className}`;
    if (className === `${this.namespace}\\${short}`) return short;
    // An import would change what that name means where the file uses it already.
    if ([...descend(this.tree)].some((node) => /^(?:name|class)$/.test(node.kind) && nameOf(node) === short)) {
      return `\\${className}`;
    }

    const next = imported.find(({ full }) => importOrder(full) > importOrder(className))?.group;
    const last = uses.at(-1);
    if (next) this.insert(next.loc.start.offset, `use ${className};\n`);
    else if (last) this.insert(this.text.indexOf(';', last.loc.end.offset - 1) + 1, `\nuse ${className};`);
    else this.insert(this.headEnd(), `\n\nuse ${className};`);
    return short;
  }

  /** Adds a method, written with four-space indents, as the last member of a class. */
  addMethod(className: string, code: string): void {
    const node = this.classNamed(className);
    if (!node) throw new Error(`There is no class ${className}.`);
    const [first] = [node.body ?? []].flat();
    const unit = first && /^[ \t]+(?=\S)/m.exec(this.textOf(node))?.[0];
    const method = indent(code, '    ').replace(/^(?: {4})+/gm, (run) => (unit ?? '    ').repeat(run.length / 4));
    const closing = this.text.lastIndexOf('}', node.loc.end.offset - 1);
    const before = this.text.slice(0, closing).trimEnd();
    const closesOnOwnLine = this.text.slice(before.length, closing).includes('\n');
    this.insert(before.length, `${before.endsWith('{') ? '\n' : '\n\n'}${method}${closesOnOwnLine ? '' : '\n'}`);
  }

  /** Adds a statement at the end of the file, or before the first one that `precedes` picks. */
  addStatement(code: string, precedes: (statement: string) => boolean): void {
    const next = this.statements.find((node) => node.kind !== 'usegroup' && precedes(this.textOf(node)));
    if (next) {
      const comments = /(?:^[ \t]*(?:\/\/|#|\/?\*).*\r?\n)*[ \t]*$(?![^])/m.exec(
        this.text.slice(0, next.loc.start.offset),
      );
      this.insert(comments?.index ?? next.loc.start.offset, `${code}\n\n`);
      return;
    }
    const body = this.text.replace(/\?>\s*$/, '').trimEnd();
    this.insert(body.length, `\n\n${code}${body.length === this.text.length ? '\n' : ''}`);
  }

  /** Where imports may begin: after the opening tag, `declare` and `namespace`. */
  private headEnd(): number {
    const head = this.tree.children?.findLast(({ kind }) => kind === 'namespace' || kind === 'declare');
    const start = head?.loc.start.offset;
    return start === undefined ? this.text.indexOf('<?php') + 5 : start + this.text.slice(start).search(/[;{]/) + 1;
  }
}
