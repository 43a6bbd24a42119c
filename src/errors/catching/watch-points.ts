import { decodedMappings } from '@jridgewell/trace-mapping';
import type { Node } from 'oxc-parser';
import { distinct } from '../../core/grouped.ts';
import { watchedLineIn, type Watch } from '../../project/abilities/probe.ts';
import { CATCHER, MOST_HITS } from '../../protocol/caught/sites.ts';
import type { Compiled, Position } from '../tracing/positions.ts';
import type { Code, OwnScripts } from './code.ts';
import { ask, removeBreakpoints, type Exchange, type Pause } from './exchange.ts';
import { bodiesToWatch } from './line-bodies.ts';
import { readsAt } from './line-names.ts';

/** Which of the user's files went into a script. */
export type Sources = Pick<Compiled, 'map' | 'originals'>;

interface Point {
  watch: Watch;
  asked: object;
  hits: number;
  /** Absent while its line runs too often. */
  breakpointId?: string;
}

type Stop = Position & { type?: string };
type Stretch = Position & { end: number };

/** Where a breakpoint goes, with the names that the head of its body gives. */
interface Target {
  location: Stop;
  askedAt?: Position;
  parameters?: string[];
}

const MOST = { tries: 4, names: 6 };
const HAS_BODY = /=>|\b(?:function|for)\b|\)[^()]*\{$/;
const MAY_BRANCH = /[?&|]|=>|;.|\)\{|^(?:if|for|while|switch)\b.*\)/;

/** The stretches of a script that were made from a line, each by its start and the column at which it ends. */
function stretchesOf(watch: Watch, { map, originals }: Sources): Stretch[] {
  const { file } = watch;
  const own = originals.find((original) => original?.location === file);
  // The script may be from before an edit.
  const line = own?.content === undefined ? watch.line : watchedLineIn(own.content, watch);
  if (!own || !line) return [];
  if (!map) return [{ lineNumber: line - 1, columnNumber: 0, end: Infinity }];
  return decodedMappings(map).flatMap((segments, lineNumber) => {
    const isOfLine = segments.map(([, source = -1, from]) => from === line - 1 && originals[source]?.location === file);
    const columnNumber = segments[isOfLine.indexOf(true)]?.[0];
    return columnNumber === undefined
      ? []
      : { lineNumber, columnNumber, end: segments[isOfLine.lastIndexOf(true) + 1]?.[0] ?? Infinity };
  });
}

/**
 * tsx leaves out all spaces, so a line may begin at the very end of a `return`, and a breakpoint there is that one's. A
 * later stop will do if the line's first statement always comes to it.
 */
function ownStop(code: Code | undefined, start: Position, stops: Stop[]): Stop | undefined {
  const [first, next] = stops;
  const offset = code?.offsetOf(start) ?? 0;
  const isTaken = first?.type === 'return' && first.columnNumber === start.columnNumber;
  if (!code || !isTaken || code.text.charAt(offset - 1) !== ';') return first;
  const between = next && code.text.slice(offset, code.offsetOf(next));
  return between && !MAY_BRANCH.test(between) ? next : undefined;
}

/** Each with the code that reads it. A method's object stands for the method. */
function namesAt(code: Code | undefined, target: Target, stretches: Stretch[], source: string): [string, string][] {
  const { location, parameters } = target;
  const places = [location, ...stretches.filter(({ lineNumber }) => lineNumber > location.lineNumber)];
  const reads = code ? places.flatMap((at) => readsAt(code, code.offsetOf(at))) : [];
  const names = reads.flatMap(({ steps, use }): [string, string][] => {
    const [root, ...rest] = use && (steps.length > 1 || use === 'write') ? steps.slice(0, -1) : steps;
    const keys = rest.map(({ key, isVariable }) => `?.[${isVariable ? key : JSON.stringify(key)}]`);
    const label = (rest.at(-1) ?? root)?.label;
    return root && label ? [[label, root.key + keys.join('')]] : [];
  });
  // A compiled line may hold many of the source's.
  const words = new Set(source.match(/[\w$]+/g));
  const given = (parameters ?? []).map((name): [string, string] => [name, name]);
  const written = [...given, ...names].filter(([label]) => label.match(/[\w$]+/g)?.every((word) => words.has(word)));
  return [...new Map(written.length > 0 || parameters ? written : names)].slice(0, MOST.names);
}

/** Only where the engine can stop within the line: asked for anywhere else, it would take a later one. */
function* firstStop(scriptId: string, code: Code | undefined, stretches: Stretch[]): Exchange<Stop | undefined> {
  for (const { end, ...start } of stretches.slice(0, MOST.tries)) {
    // A `return` of its own stops at its very end.
    const until =
      end === Infinity ? { lineNumber: start.lineNumber + 1, columnNumber: 0 } : { ...start, columnNumber: end + 1 };
    const range = { start: { scriptId, ...start }, end: { scriptId, ...until } };
    const stops = (yield* ask<{ locations: Stop[] }>('Debugger.getPossibleBreakpoints', range))?.locations ?? [];
    const returns = code?.text.startsWith('return', code.offsetOf(start));
    const isWithin = ({ lineNumber, columnNumber, type }: Stop): boolean =>
      lineNumber === start.lineNumber && (columnNumber < end || (!!returns && type === 'return'));
    const location = ownStop(code, start, stops.filter(isWithin));
    if (location) return location;
  }
  return undefined;
}

/** Those that begin in the line. */
function nodesIn(code: Code, stretches: Stretch[]): Node[] {
  const ranges = stretches.map(({ end, ...start }) => {
    const from = code.offsetOf(start);
    return { from, to: Math.min(from + end - start.columnNumber, code.lineAround(from).end) };
  });
  return code.nodes.filter(({ start }) => ranges.some(({ from, to }) => from <= start && start < to));
}

function conditionOf(watch: Watch, code: Code | undefined, target: Target, stretches: Stretch[]): string {
  const { id, expressions } = watch;
  const isAsked = expressions.length > 0;
  const names = isAsked ? expressions.map((text) => [text, text]) : namesAt(code, target, stretches, watch.code);
  const reads = names.map(([label, read]) => `[${JSON.stringify(label)}, () => (${read}\n)]`);
  return `globalThis.${CATCHER}?.watched(${JSON.stringify(id)}, [${reads.join()}], ${isAsked})`;
}

/** Breakpoints whose conditions read the values of watched lines. */
export class WatchPoints {
  private points = new Map<string, Point>();

  constructor(private readonly scripts: OwnScripts) {}

  forget(): void {
    this.points.clear();
  }

  *keepOnly(watches: Watch[]): Exchange {
    const gone = [...this.points].filter(([, { watch }]) => !watches.some(({ id }) => id === watch.id));
    for (const [key] of gone) this.points.delete(key);
    yield* removeBreakpoints(gone.flatMap(([, { breakpointId }]) => breakpointId ?? []));
  }

  /** Gives the watches whose lines this script runs. */
  *add(scriptId: string, sources: Sources, watches: Watch[]): Exchange<Watch[]> {
    const found: Watch[] = [];
    for (const watch of watches)
      if (
        !this.points.has(`${watch.id} ${scriptId} 0`) &&
        (yield* this.place(scriptId, watch, stretchesOf(watch, sources)))
      )
        found.push(watch);
    return found;
  }

  /** False if the pause is not at one of these. */
  *serve({ hitBreakpoints = [] }: Pause): Exchange<boolean> {
    const hit = [...this.points.values()].filter(({ breakpointId = '' }) => hitBreakpoints.includes(breakpointId));
    const hot = hit.filter((point) => ++point.hits >= MOST_HITS);
    const ids = hot.flatMap(({ breakpointId }) => breakpointId ?? []);
    for (const point of hot) point.breakpointId = undefined;
    yield* removeBreakpoints(ids);
    return hit.length > 0;
  }

  *renew(): Exchange {
    for (const point of this.points.values()) {
      point.hits = 0;
      point.breakpointId ??= (yield* ask<{ breakpointId: string }>('Debugger.setBreakpoint', point.asked))
        ?.breakpointId;
    }
  }

  private *place(scriptId: string, watch: Watch, stretches: Stretch[]): Exchange<boolean> {
    const code = stretches.length > 0 ? yield* this.scripts.codeOf(scriptId) : undefined;
    const nodes = code && HAS_BODY.test(watch.code) ? nodesIn(code, stretches) : [];
    const { inner, isOuterToo } = bodiesToWatch(nodes, watch.expressions);
    const targets: Target[] = [];
    for (const { node, names } of inner) {
      const range = { start: code?.spotAt(node.start), restrictToFunction: true };
      const [location] = (yield* ask<{ locations: Stop[] }>('Debugger.getPossibleBreakpoints', range))?.locations ?? [];
      // The engine takes one breakpoint for a position as it is asked for, and the body's first line may be watched too.
      const askedAt = node.type.endsWith('Statement') ? code?.spotAt(node.start - 1) : undefined;
      if (location) targets.push({ location, askedAt, parameters: names });
    }
    const outer = isOuterToo || targets.length === 0 ? yield* firstStop(scriptId, code, stretches) : undefined;
    if (outer) targets.push({ location: outer });
    const places = distinct(targets, ({ location }) => `${location.lineNumber}:${location.columnNumber}`);
    let count = 0;
    for (const target of places) {
      const asked = {
        location: target.askedAt ?? target.location,
        condition: conditionOf(watch, code, target, stretches),
      };
      const breakpointId = (yield* ask<{ breakpointId: string }>('Debugger.setBreakpoint', asked))?.breakpointId;
      if (breakpointId) this.points.set(`${watch.id} ${scriptId} ${count++}`, { watch, asked, breakpointId, hits: 0 });
    }
    return count > 0;
  }
}
