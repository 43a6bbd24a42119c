import type { App } from '../../core/app.ts';
import type { Place } from '../../core/diagnostic.ts';
import { grouped } from '../../core/grouped.ts';
import { literalPattern } from '../../core/text.ts';
import { SourceLocator } from '../../errors/source-maps/source-locator.ts';
import { Frameworks } from '../../project/framework.ts';
import { RESERVED_PREFIX } from '../../protocol/reports.ts';
import { PAGE_SCRIPT_URL } from '../../protocol/runtime.ts';
import { ProjectTexts } from '../inspection/source/project-texts.ts';
import type { ProfileNode, Sampled } from '../playwright/sampler.ts';

/** Processor time at one of the user's lines, with that of the libraries which it called. */
export interface LineTime extends Place {
  ms: number;
  /** The user's named function that led there, at its first line. */
  caller?: Place;
}

export interface Spent {
  /** The costliest first. */
  lines: LineTime[];
  /** Frameworks at their own work, bundlers, and libraries that none of the user's code called. */
  librariesMs: number;
  /** Parsing, style, layout, painting and garbage collection. */
  browserMs: number;
}

/** How bundlers name the functions that load a module. */
const LOADER = /require(?![a-z]|[A-Z][a-z])|esmImport|instantiateModule|^init_/;

/** React makes a script for each frame of a server's stack. Its time is not that of the line which it stands for. */
const STAND_IN = /^(?:about|rsc):/;

export const sumOf = (items: { ms: number }[]): number => items.reduce((sum, { ms }) => sum + ms, 0);

const isNative = ({ callFrame }: ProfileNode): boolean => callFrame.scriptId === '0';

/** Code without an address is what an agent or a debugger has evaluated. */
function isOurs(node: ProfileNode): boolean {
  const { url } = node.callFrame;
  return !isNative(node) && (url === '' || url === PAGE_SCRIPT_URL || url.includes(RESERVED_PREFIX));
}

/** Charges the samples of a profile to the user's lines. */
export class OwnTime {
  private readonly nodes: Map<number, ProfileNode>;
  private readonly parents = new Map<number, ProfileNode>();
  private readonly places = new Map<string, Promise<Place | undefined>>();
  private readonly overhead: RegExp[];
  private readonly texts: ProjectTexts;

  constructor(
    private readonly app: App,
    nodes: ProfileNode[],
  ) {
    this.nodes = new Map(nodes.map((node) => [node.id, node]));
    for (const node of nodes) for (const child of node.children ?? []) this.parents.set(child, node);
    this.overhead = [LOADER, ...app.use(Frameworks).facts(({ renderCalls }) => renderCalls)];
    this.texts = new ProjectTexts(app);
  }

  async of(samples: Sampled['samples']): Promise<Spent> {
    const spent: Spent = { lines: [], librariesMs: 0, browserMs: 0 };
    for (const [id, all] of grouped(samples, ({ node }) => node))
      await this.charge(this.stackOf(id), sumOf(all), spent);
    return { ...spent, lines: merged(spent.lines) };
  }

  /** The innermost first. */
  private stackOf(id: number): ProfileNode[] {
    const stack: ProfileNode[] = [];
    for (let node = this.nodes.get(id); node; node = this.parents.get(node.id)) stack.push(node);
    return stack;
  }

  private async charge(stack: ProfileNode[], ms: number, spent: Spent): Promise<void> {
    if (stack.every(isNative)) return void (spent.browserMs += ms);
    for (const [depth, node] of stack.entries()) {
      if (isOurs(node)) return;
      const start = await this.startOf(node);
      if (!start && this.overhead.some((names) => names.test(node.callFrame.functionName ?? ''))) break;
      if (!start) continue;
      const caller = await this.callerIn(stack.slice(depth + 1), start);
      for (const [place, part] of await this.linesIn(node, start, stack.slice(0, depth)))
        spent.lines.push({ ...place, column: undefined, function: start.function, caller, ms: ms * part });
      return;
    }
    spent.librariesMs += ms;
  }

  /** The lines of a function that were running, each with its part of the time. `called` is what ran beneath it. */
  private async linesIn(node: ProfileNode, start: Place, called: ProfileNode[]): Promise<[Place, number][]> {
    const [leaf = node] = called;
    const ticks = (leaf === node || (called.length === 1 && isNative(leaf)) ? leaf.positionTicks : undefined) ?? [];
    const total = ticks.reduce((sum, one) => sum + one.ticks, 0);
    if (total === 0) return [[this.callIn(start, called.at(-1)?.callFrame.functionName) ?? start, 1]];
    return Promise.all(
      ticks.map(async ({ line, ticks: count }): Promise<[Place, number]> => {
        // A minified script has all on one line, which says less than the function's own position.
        const place = line === node.callFrame.lineNumber + 1 ? start : await this.locate(node, line, 1);
        return [place ?? start, count / total];
      }),
    );
  }

  /** A profile does not say from which line a function was called. Where only one line names it, that is the one. */
  private callIn(start: Place, callee = ''): Place | undefined {
    const name = /[\w$]+$/.exec(callee)?.[0];
    const file = name && this.app.workspace.find(start.file);
    if (!file || !start.line) return undefined;
    const text = this.texts.read(file);
    const from = text.split('\n', start.line - 1).reduce((sum, line) => sum + line.length + 1, 0);
    // The function ends where its indentation does.
    const indent = /^[ \t]*/.exec(text.slice(from))?.[0];
    const [body = ''] = text.slice(from).split(new RegExp(`\\n${indent}(?:\\}(?![^\\n]*\\{\\s*\\n)|\\w)`), 1);
    const [call, another] = body.matchAll(new RegExp(`(?<![\\w$])${literalPattern(name)}\\(`, 'g'));
    return call && !another ? this.texts.placeAt(file, from + call.index) : undefined;
  }

  private async callerIn(stack: ProfileNode[], start: Place): Promise<Place | undefined> {
    for (const node of stack) {
      const place = isOurs(node) ? undefined : await this.startOf(node);
      const { file, line, function: name } = place ?? {};
      if (file && name && name !== start.function) return { file, line, function: name };
    }
    return undefined;
  }

  /** Undefined for a function that is not the user's. A module's top level begins in code that a compiler added. */
  private async startOf(node: ProfileNode): Promise<Place | undefined> {
    if (isNative(node) || STAND_IN.test(node.callFrame.url)) return undefined;
    const { lineNumber, columnNumber = 0 } = node.callFrame;
    const line = node.positionTicks?.[0]?.line;
    const start = await this.locate(node, lineNumber + 1, columnNumber + 1);
    return start ?? (line ? this.locate(node, line, 1) : undefined);
  }

  private locate({ callFrame }: ProfileNode, line: number, column: number): Promise<Place | undefined> {
    const frame = { location: callFrame.url, line, column, function: callFrame.functionName || undefined };
    const key = JSON.stringify(frame);
    const place = this.places.get(key) ?? this.app.use(SourceLocator).locate(frame);
    this.places.set(key, place);
    return place;
  }
}

/** Each line once, the costliest first. */
export function merged(lines: LineTime[]): LineTime[] {
  const costliestFirst = (a: LineTime, b: LineTime): number => b.ms - a.ms;
  return grouped(lines.toSorted(costliestFirst), ({ file, line }) => `${file}:${line}`)
    .map(([, all]) => ({ ...all[0], ms: sumOf(all) }))
    .toSorted(costliestFirst);
}
