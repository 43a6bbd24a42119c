import { parse } from 'acorn';
import type { Node } from 'oxc-parser';
import { BoundedMap } from '../../core/bounded-map.ts';
import { BUNDLER_RUNTIME, MODULE_SCHEME } from '../../core/bundlers.ts';
import { quietly } from '../../core/errors.ts';
import type { Spot } from '../../protocol/caught/sites.ts';
import { childrenOf, isFunction, keyOf, stringOf } from '../../source/syntax/walk.ts';
import { isMinified } from '../tracing/plan.ts';
import { ask, type Exchange, type PausedFrame } from './exchange.ts';

/** Of `Debugger.scriptParsed`. */
export interface Script {
  scriptId: string;
  url: string;
  startLine: number;
  startColumn: number;
}

/** Packages, what bundlers make of them, and our own scripts. */
const LIBRARIES = [
  'node_modules[/\\\\_]',
  BUNDLER_RUNTIME.source,
  '\\.min\\.js',
  `^(?!https?:|file:|${MODULE_SCHEME}|/|[A-Za-z]:[/\\\\])`,
];
/** The app waits while a script is parsed. */
const MOST = { characters: 1_500_000, scripts: 5000, trees: 6 };

/** A bundle names each of its modules just ahead of it. */
function isPackage(node: Node, before: Node | undefined): boolean {
  return isFunction(node) && (stringOf(before) ?? (node.parent && keyOf(node.parent)) ?? '').includes('node_modules/');
}

/** One of the user's scripts, parsed. */
export class Code {
  /** Without the modules of packages. */
  readonly nodes: Node[] = [];
  readonly packages: Node[] = [];
  readonly program: Node;
  private readonly starts: number[];

  constructor(
    readonly script: Script,
    readonly text: string,
  ) {
    const lenient = {
      allowImportExportEverywhere: true,
      allowAwaitOutsideFunction: true,
      allowReturnOutsideFunction: true,
    };
    this.program = parse(text, { ecmaVersion: 'latest', ...lenient }) as unknown as Node;
    this.starts = [
      0,
      ...Array.from(text.matchAll(/\r\n|[\n\r\u2028\u2029]/g), ({ index, 0: end }) => index + end.length),
    ];
    this.nodes.push(this.program);
    for (const parent of this.nodes)
      for (const [at, child] of childrenOf(parent).entries()) {
        child.parent = parent;
        const before = parent.type === 'ArrayExpression' ? parent.elements[at - 1] : undefined;
        (isPackage(child, before ?? undefined) ? this.packages : this.nodes).push(child);
      }
  }

  offsetOf({ lineNumber, columnNumber = 0 }: Omit<PausedFrame['location'], 'scriptId'>): number {
    const line = lineNumber - this.script.startLine;
    return (this.starts[line] ?? 0) + columnNumber - (line === 0 ? this.script.startColumn : 0);
  }

  spotAt(offset: number): Spot {
    const { scriptId, url, startLine, startColumn } = this.script;
    const line = this.starts.findLastIndex((start) => start <= offset);
    const columnNumber = offset - (this.starts[line] ?? 0) + (line === 0 ? startColumn : 0);
    return { scriptId, url, lineNumber: startLine + line, columnNumber };
  }

  lineAround(offset: number): { start: number; end: number } {
    const line = this.starts.findLastIndex((start) => start <= offset);
    return { start: this.starts[line] ?? 0, end: this.starts[line + 1] ?? this.text.length };
  }

  /** The smallest node that holds an offset. Undefined in a package's module. */
  nodeAt(offset: number): Node | undefined {
    const holds = ({ start, end }: Node): boolean => start <= offset && offset < end;
    return this.packages.some(holds) ? undefined : (this.nodes.findLast(holds) ?? this.program);
  }
}

/** The scripts that may be the user's. They are read only when something is thrown in or near them. */
export class OwnScripts<Known extends Script = Script> {
  readonly known = new BoundedMap<string, Known>(MOST.scripts);
  private readonly parsed = new BoundedMap<string, Code>(MOST.trees);
  private library = new RegExp(LIBRARIES.join('|'));

  /** Patterns of the addresses at which the engine need not stop for us. */
  get libraries(): string[] {
    return [this.library.source];
  }

  /** Before any script is added. */
  leaveOut(addresses: RegExp[]): void {
    this.library = new RegExp([...LIBRARIES, ...addresses.map(({ source }) => source)].join('|'));
  }

  /** False for a library's. */
  add(script: Known): boolean {
    if (this.library.test(script.url)) return false;
    this.known.set(script.scriptId, script);
    return true;
  }

  clear(): void {
    this.known.clear();
    this.parsed.clear();
  }

  *textOf(scriptId: string): Exchange<string> {
    return (yield* ask<{ scriptSource: string }>('Debugger.getScriptSource', { scriptId }))?.scriptSource ?? '';
  }

  /** Undefined also if its text does not match `wanted`. One that is minified or too large counts as a library from then on. */
  *codeOf(scriptId: string, wanted?: RegExp): Exchange<Code | undefined> {
    const script = this.known.get(scriptId);
    if (!script || this.parsed.has(scriptId)) return this.parsed.get(scriptId);
    const whole = yield* this.textOf(scriptId);
    const text = whole.replace(/\/\/# sourceMappingURL=data:.*/g, '');
    if (wanted && !wanted.test(text)) return undefined;
    // A map inside it is a development tool's, which may put a whole file on one line, as tsx does.
    const isBuilt = text === whole && isMinified(text);
    const code = text.length > MOST.characters || isBuilt ? undefined : quietly(() => new Code(script, text));
    if (code) this.parsed.set(scriptId, code);
    else this.known.delete(scriptId);
    const edges = code?.packages
      .slice()
      .sort((a, b) => a.start - b.start)
      .flatMap(({ start, end }) => [start, end]);
    const positions = edges?.map((offset) => code?.spotAt(offset)) ?? [{ lineNumber: 0, columnNumber: 0 }];
    if (positions.length > 0) yield [['Debugger.setBlackboxedRanges', { scriptId, positions }]];
    return code;
  }
}
