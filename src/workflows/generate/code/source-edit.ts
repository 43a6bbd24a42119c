import MagicString from 'magic-string';
import type { ArrayExpression, Node } from 'oxc-parser';
import { importsOf } from '../../../source/syntax/module-shape.ts';
import type { SourceFile } from '../../../source/syntax/source-file.ts';
import { findAll, nameOf, stringOf } from '../../../source/syntax/walk.ts';
import { restyled, type Style } from './style.ts';

export type Side = 'before' | 'after';

/** The module that a top-level statement imports or requires. */
function moduleOf(statement: Node): string | undefined {
  if (statement.type === 'ImportDeclaration')
    return statement.specifiers.length > 0 ? statement.source.value : undefined;
  const init = statement.type === 'VariableDeclaration' ? statement.declarations[0]?.init : undefined;
  return init?.type === 'CallExpression' && nameOf(init.callee) === 'require' ? stringOf(init.arguments[0]) : undefined;
}

function folderOf(specifier: string): string {
  return specifier.slice(0, specifier.lastIndexOf('/') + 1);
}

/** Adds code to a file, in its style. Not a byte that is there changes. */
export class SourceEdit {
  private readonly output: MagicString;

  constructor(
    readonly source: SourceFile,
    private readonly style: Style,
  ) {
    this.output = new MagicString(source.text);
  }

  get text(): string {
    return this.output.toString();
  }

  /** Puts code on lines of its own beside a node, or in its line if the node shares one. Comments stay with the node. */
  place(side: Side, node: Node, code: string, { apart = false } = {}): void {
    const margin = this.marginOf(node);
    const gap = margin === undefined ? ' ' : this.style.lineEnding.repeat(apart ? 2 : 1) + margin;
    const written = restyled(code, this.style).replace(/\n(?=[^\r\n])/g, `\n${margin ?? ''}`);
    if (side === 'before') this.output.appendLeft(this.startWithComments(node), written + gap);
    else this.output.appendLeft(this.endWithComment(node), gap + written);
  }

  /** Adds an item to the array that holds `item`. */
  addItem(side: Side, item: Node, code: string): void {
    const hasComma = /^\s*,/.test(this.source.text.slice(item.end, (item.parent as ArrayExpression).end));
    if (side === 'after' && !hasComma) this.output.appendLeft(item.end, ',');
    this.place(side, item, side === 'before' || hasComma ? `${code},` : code);
  }

  append(code: string): void {
    const last = this.source.program.body.at(-1);
    if (last) this.place('after', last, code, { apart: code.includes('\n') });
    else this.output.append(restyled(`${code}\n`, this.style));
  }

  /** Adds an `import` or `require` line: in order among those from the same folder, else after the last. */
  addImport(specifier: string, code: string): void {
    const { body } = this.source.program;
    const all = body.filter(moduleOf);
    const near = all.filter((node) => folderOf(moduleOf(node) ?? '') === folderOf(specifier));
    const next = near.find((node) => (moduleOf(node) ?? '').localeCompare(specifier) > 0);
    const last = near.at(-1) ?? all.at(-1);
    const first = body.find((node) => !('directive' in node && node.directive));
    if (next) this.place('before', next, code);
    else if (last) this.place('after', last, code);
    else if (first) this.place('before', first, code, { apart: true });
  }

  /** Makes a library's export available, and gives the name that it has here. */
  importName(name: string, library: string): string {
    const known = importsOf(this.source).find(({ imported, specifier }) => imported === name && specifier === library);
    if (known) return known.local;
    const last = findAll(this.source.program, 'ImportDeclaration')
      .filter(({ source, importKind }) => source.value === library && importKind !== 'type')
      .flatMap(({ specifiers }) => specifiers)
      .findLast(({ type }) => type === 'ImportSpecifier');
    if (last) this.addItem('after', last, name);
    else this.addImport(library, `import { ${name} } from '${library}';`);
    return name;
  }

  /** The name, numbered if the file uses it already. */
  freeName(name: string): string {
    const identifiers = findAll(this.source.program, 'Identifier');
    const taken = new Set(identifiers.map((node) => node.name));
    let free = name;
    for (let number = 2; taken.has(free); number++) free = `${name}${number}`;
    return free;
  }

  /** Undefined where other code is before the node in its line. */
  private marginOf(node: Node): string | undefined {
    const { text } = this.source;
    const before = text.slice(text.lastIndexOf('\n', node.start - 1) + 1, node.start);
    return /^[ \t]*$/.test(before) ? before : undefined;
  }

  private startWithComments(node: Node): number {
    const { text, comments, program } = this.source;
    let { start } = node;
    // What stands above a file's first statement is about the file.
    for (const comment of node === program.body[0] ? [] : comments.toReversed()) {
      const isAbove = comment.end <= start && /^\r?\n[ \t]*$/.test(text.slice(comment.end, start));
      if (isAbove && /\n[ \t]*$/.test(text.slice(Math.max(0, comment.start - 200), comment.start)))
        start = comment.start;
    }
    return start;
  }

  private endWithComment(node: Node): number {
    const rest = /^(?:\s*,)?(?:[ \t]*\/\/[^\r\n]*)?/.exec(this.source.text.slice(node.end, node.end + 1000));
    return node.end + (rest?.[0].length ?? 0);
  }
}
