import { parse } from 'acorn';
import type { Node } from 'oxc-parser';
import { callsHelper, isRefreshHook, isWrapperParam } from '../../core/bundlers.ts';
import { distinct } from '../../core/grouped.ts';
import type { Leaving } from '../../protocol/trace/marks.ts';
import { ancestorsOf, childrenOf, isFunction, keyOf, walk, type FunctionNode } from '../../source/syntax/walk.ts';
import { callAround, calleeName, drawsElement, isElement, nameOfFunction } from './function-names.ts';
import { loweredWork } from './lowered.ts';
import { Positions, type Compiled, type Origin, type Original, type Position } from './positions.ts';
import { boundBy, declaredIn, readBy, scopeOf, type NamePath } from './scopes.ts';

/** A way out of a function. */
export interface Exit {
  /** Absent for the function's end, unless its last statement does something with a variable. */
  line?: number;
  throws?: boolean;
  looks: NamePath[];
}

/** One breakpoint at an exit. */
export interface Stop extends Pick<Leaving, 'exit' | 'staysOpen' | 'mayGoOn' | 'mayThrow' | 'hasResult'> {
  at: Position;
  /** It is the position at which the engine returns. Anywhere else, it would be hit for some other reason. */
  isExact?: boolean;
  reads?: boolean;
  /** The code of a result that can be read without running anything. */
  result?: string;
}

/** A function of the user's, and where its breakpoints go. */
export interface Planned {
  name: string;
  source: Original;
  line: number;
  params: string[];
  /** The names that a compiler has changed, as the source has them. */
  spelled: Record<string, string>;
  /** The names whose fields it reads or spreads, as it would not those of a promise. */
  unpacked: string[];
  isRender: boolean;
  isAsync: boolean;
  isGenerator: boolean;
  /** Absent if it calls nothing, so that its one exit can tell it all. */
  entry?: { at: Position; repeats?: boolean };
  exits: Exit[];
  stops: Stop[];
  /** Some way out of it has no breakpoint, or has had none for a while. */
  mayLeaveUnseen?: boolean;
}

const MOST = { params: 8, looks: 6 };

/** Where the first thing that a statement does is, for the engine. That is not always its first word. */
function firstStep(node: Node | null | undefined): { offset: number; repeats?: boolean } | undefined {
  if (!node) return undefined;
  switch (node.type) {
    // A breakpoint at a class is that of its implicit constructor.
    case 'ClassDeclaration':
    case 'FunctionDeclaration':
    case 'EmptyStatement':
      return undefined;
    case 'BlockStatement':
      return node.body.map(firstStep).find(Boolean);
    case 'TryStatement':
      return firstStep(node.block);
    case 'LabeledStatement':
      return firstStep(node.body);
    case 'VariableDeclaration': {
      const { id, init } = node.declarations.find((one) => one.init) ?? {};
      return id && init ? { offset: id.type === 'Identifier' ? id.start : init.start } : undefined;
    }
    case 'ForOfStatement':
    case 'ForInStatement':
      return { offset: node.right.start };
    case 'ForStatement':
      return firstStep(node.init) ?? { offset: node.start, repeats: true };
    case 'WhileStatement':
    case 'DoWhileStatement':
      return { offset: node.start, repeats: true };
    default:
      return 'directive' in node && node.directive ? undefined : { offset: node.start };
  }
}

function testsOf(node: Node): NamePath[] {
  if (node.type === 'IfStatement') return readBy(node.test);
  if (node.type === 'SwitchStatement') return readBy(node.discriminant);
  return node.type === 'CatchClause' ? boundBy(node.param).map((name) => [name]) : [];
}

function unpackedBy(node: Node): string[] {
  const isField = node.type === 'MemberExpression' && !/^(?:then|catch|finally)$/.test(keyOf(node) ?? '');
  const owner = isField ? node.object : node.type === 'SpreadElement' ? node.argument : undefined;
  return owner?.type === 'Identifier' ? [owner.name] : [];
}

/** A `return` in one of these has work left to do, and no position at which the engine holds its value. */
function delaysReturn(node: Node): boolean {
  return node.type === 'ForOfStatement' || (node.type === 'TryStatement' && node.finalizer !== null);
}

const catches = (node: Node): boolean => node.type === 'TryStatement' && node.handler !== null;

class Planner {
  readonly found: Planned[] = [];
  private readonly positions: Positions;
  /** What is planned as part of the function around it. */
  private readonly works = new Set<Node | undefined>();
  private readonly words = new Map<Original, Set<string>>();

  constructor(private readonly script: Compiled) {
    this.positions = new Positions(script);
  }

  visit(node: Node): void {
    const origin = isFunction(node) ? this.originOf(node) : undefined;
    if (origin && !origin.source) return;
    if (isFunction(node)) this.works.add(loweredWork(node));
    for (const child of childrenOf(node)) this.visit(Object.assign(child, { parent: node }));
    if (isFunction(node) && origin?.source && !this.works.has(node) && !this.isCompilers(node, origin.source))
      this.found.push(this.plan(node, origin.source, origin.line));
  }

  private originOf({ id, start, end, body, expression, parent }: FunctionNode): Origin | undefined {
    const isMethod = parent?.type === 'MethodDefinition' || (parent?.type === 'Property' && parent.method);
    // Of a function that is made from a template, only what is inside has a place.
    const isTemplate = /^_\w*render$/i.test(id?.name ?? '');
    return this.positions.origin(
      isMethod ? parent.start : start,
      expression || isTemplate || !body ? end : body.start + 1,
    );
  }

  private isWritten(word: string, source: Original): boolean {
    if (source.content === undefined) return !/^(?:__|\$\$|_ctx$|_cache$|import_)/.test(word);
    if (!this.words.has(source)) this.words.set(source, new Set(source.content.match(/[\p{ID_Continue}$]+/gu)));
    return this.words.get(source)?.has(word) ?? false;
  }

  /** A module's wrapper, the getter of an export, a slot, or a piece of a template. */
  private isCompilers(fn: FunctionNode, source: Original): boolean {
    if (!this.script.map) return false;
    if (fn.params.flatMap(boundBy).some(isWrapperParam) || isRefreshHook(nameOfFunction(fn))) return true;
    if (fn.params.length > 0 || fn.id || fn.async || fn.generator) return false;
    const holder = ancestorsOf(fn).find(({ type }) => !/^(?:Property|ObjectExpression|ArrayExpression)$/.test(type));
    const isHelper =
      holder?.type === 'CallExpression' && callsHelper(this.script.text.slice(holder.start, holder.start + 30));
    const callee = calleeName(callAround(fn) ?? fn).replace(/(?<=\D)\d$/, '');
    return (
      isHelper ||
      (callee !== '' &&
        callee !== 'default' &&
        !this.isWritten(callee, source) &&
        !this.isWritten(callee.slice(1), source))
    );
  }

  private plan(fn: FunctionNode, source: Original, line: number): Planned {
    const work = loweredWork(fn);
    const runner = work?.generator ? work : fn;
    const body = runner.body ?? runner;
    const own = [...walk(body, (node) => !isFunction(node))];
    const spelled: Planned['spelled'] = {};
    const isUsers = (name: string): boolean => {
      if (name === 'this' || this.isWritten(name, source)) return true;
      const plain = name.replace(/\$?\d+$/, '');
      if (plain.length < 2 || !this.isWritten(plain, source)) return false;
      spelled[name] = plain;
      return true;
    };
    const name = nameOfFunction(fn);
    const results = runner.expression
      ? [body]
      : own.map((node) => (node.type === 'ReturnStatement' ? node.argument : null));
    const draws = results.some(isElement) || (/^[A-Z]\w*$|ssrRender$/.test(name) && own.some(drawsElement));
    const planned: Planned = {
      name: this.isWritten(name, source) ? name : name.replace(/(?<=[a-z])\d$/, ''),
      source,
      line,
      // TypeScript moves parameters that have defaults.
      params: (runner.params.length > 0 ? runner : fn).params.flatMap(boundBy).filter(isUsers).slice(0, MOST.params),
      spelled,
      unpacked: distinct(own.flatMap(unpackedBy)),
      isRender: draws || /^\$\$(?:anchor|renderer|payload)$/.test(boundBy(fn.params[0] ?? null)[0] ?? ''),
      isAsync: fn.async || runner !== fn,
      isGenerator: fn.generator,
      exits: [],
      stops: [],
    };
    const looksAt = (at: Node, paths: NamePath[]): NamePath[] => {
      const known = paths.filter(([root]) => isUsers(root) && (root === 'this' || scopeOf(root, at)));
      const isCovered = (path: NamePath, index: number): boolean =>
        path.length === 1 && known.slice(0, index).some(([root]) => root === path[0]);
      return distinct(known.filter((path, index) => !isCovered(path, index))).slice(0, MOST.looks);
    };
    if (runner.expression) this.planExpression(fn, body, own, planned, looksAt(body, readBy(body)));
    else this.planBlock(body, own, planned, looksAt);
    // A state machine's promise is returned at no line of the user's.
    if (work && !work.generator) planned.exits = planned.exits.map(() => ({ looks: [] }));
    return planned;
  }

  private planExpression(fn: FunctionNode, body: Node, own: Node[], planned: Planned, looks: NamePath[]): void {
    // Where an outer function returns at the same position, a breakpoint there is that function's.
    const hasEnd = !ancestorsOf(fn).some((node) =>
      isFunction(node)
        ? node.end - Number(!node.expression) === fn.end
        : node.type === 'ReturnStatement' && node.end === fn.end,
    );
    const calls = own.some(({ type }) => /^(?:Call|New|Await|TaggedTemplate)Expression$/.test(type));
    if (calls || !hasEnd) planned.entry = { at: this.positions.inEngine(body.start - 1) };
    if (!hasEnd) return;
    const outer = looks.filter(([root]) => !planned.params.includes(root));
    planned.exits.push({
      line: this.positions.origin(body.start, body.end)?.line,
      looks: planned.isRender ? [] : outer,
    });
    planned.stops.push({
      at: this.positions.inEngine(fn.end),
      exit: 0,
      isExact: true,
      reads: true,
      hasResult: !planned.isRender,
    });
  }

  private planBlock(
    body: Node,
    own: Node[],
    planned: Planned,
    looksAt: (at: Node, paths: NamePath[]) => NamePath[],
  ): void {
    const { positions } = this;
    const first = firstStep(body);
    if (first) planned.entry = { at: positions.inEngine(first.offset), repeats: first.repeats };
    const statements = childrenOf(body);
    /** What it has tested on the way, and then what it has worked out, the latest first. */
    const earlier = (offset: number): NamePath[] => [
      ...statements
        .filter(({ end }) => end <= offset)
        .toReversed()
        .flatMap(testsOf),
      ...declaredIn(body, offset)
        .toReversed()
        .map((name): NamePath => [name]),
    ];
    const blocksAround = (node: Node): Node[] => ancestorsOf(node).slice(0, ancestorsOf(node).indexOf(body));
    // tsx leaves out all spaces. A breakpoint at the very end of a `return` is that one's, whatever begins there.
    const returns = own.filter((node) => node.type === 'ReturnStatement' && !blocksAround(node).some(delaysReturn));
    const taken = new Set(returns.map(({ end }) => end));
    for (const node of own) {
      if (node.type !== 'ReturnStatement' && node.type !== 'ThrowStatement') continue;
      const { argument } = node;
      const blocks = blocksAround(node);
      const isHidden = taken.has(node.start);
      const origin = positions.originOfStatement(node.start, node.end);
      const throws = node.type === 'ThrowStatement';
      const isDrawing = isElement(argument);
      const tested = blocks.flatMap(testsOf);
      // A handler may have all of its work inside a `try`.
      const inner = blocks.flatMap((block) =>
        declaredIn(block, node.start)
          .toReversed()
          .map((name): NamePath => [name]),
      );
      const before = tested.length > 0 ? [] : [...inner, ...earlier(node.start)];
      const rest = [...(isDrawing ? [] : readBy(argument)), ...before];
      const looks = origin ? looksAt(node, [...tested, ...rest]) : [];
      const exit =
        planned.exits.push({ line: origin?.source === planned.source ? origin.line : undefined, throws, looks }) - 1;
      const isPlain =
        !isHidden &&
        (argument?.type === 'Literal' || (argument?.type === 'Identifier' && scopeOf(argument.name, node)));
      const result =
        isPlain && origin && !throws && (!planned.isRender || argument.type === 'Literal')
          ? this.script.text.slice(argument.start, argument.end)
          : undefined;
      const hasResult = !!argument && !!origin && !isPlain && !throws && !planned.isRender && !isFunction(argument);
      // What a `return` calls belongs to this run, so that stays open until the engine returns.
      const endsLater = (!!argument || isHidden) && !isPlain && !throws && !blocks.some(delaysReturn);
      // There the variables of inner blocks are gone.
      const needsBlocks = looks.some(([root]) => blocks.includes(scopeOf(root, node) ?? body));
      const start = !isHidden ? node.start : argument?.type === 'NewExpression' ? argument.start : undefined;
      const mayGoOn = !!argument && !isPlain && !throws && !endsLater && blocks.some(catches);
      if (start !== undefined && (!endsLater || needsBlocks))
        planned.stops.push({
          at: positions.inEngine(start),
          exit,
          reads: true,
          result,
          staysOpen: endsLater || throws || mayGoOn,
          mayGoOn,
          mayThrow: throws || (!!argument && !isPlain),
        });
      if (endsLater)
        planned.stops.push({ at: positions.inEngine(node.end), exit, isExact: true, reads: !needsBlocks, hasResult });
    }
    const last = statements.findLast(({ type }) => type !== 'FunctionDeclaration' && type !== 'EmptyStatement');
    if (last?.type === 'ReturnStatement' || last?.type === 'ThrowStatement') return;
    planned.mayLeaveUnseen = taken.has(body.end - 1);
    if (planned.mayLeaveUnseen) return;
    // Without a result, what it did last is what it came to: `setItems(items)`.
    const given = last?.type === 'ExpressionStatement' ? looksAt(last, readBy(last.expression)) : [];
    const origin = last && given.length > 0 ? positions.origin(last.start, last.end) : undefined;
    const line = origin?.source === planned.source ? origin.line : undefined;
    const looks = last ? looksAt(last, [...(line ? given : []), ...earlier(body.end)]) : [];
    const exit = planned.exits.push({ line, looks }) - 1;
    planned.stops.push({ at: positions.inEngine(body.end - 1), exit, isExact: true, reads: true });
  }
}

/** The user's functions in a script. Throws if it cannot be parsed. */
export function planOf(script: Compiled): Planned[] {
  const program = parse(script.text, {
    ecmaVersion: 'latest',
    sourceType: script.isModule ? 'module' : 'script',
    allowReturnOutsideFunction: true,
    allowHashBang: true,
  });
  const planner = new Planner(script);
  // Both parsers give ESTree. This one is JavaScript, so that it can go along into any server.
  planner.visit(program as unknown as Node);
  return planner.found;
}

/** Without a map, such a script is a library's or a build's. */
export function isMinified(text: string): boolean {
  return text.length > 2000 && text.length / text.split('\n').length > 300;
}
