import type { Class, Node } from 'oxc-parser';
import type { WorkspacePath } from '../../../core/workspace.ts';
import type { SourceFile } from '../source-file.ts';
import type { FunctionNode } from '../walk.ts';
import type { Scope } from './scope.ts';

export interface Site {
  source: SourceFile;
  node: Node;
}

export type Value = string | number | boolean | null | undefined | Value[] | Struct | Unknown;

interface Clues {
  /** The library export or global that it came from: `express.Router`, `defineConfig()`. */
  origin?: string;
  /** For the result of a call: the arguments. */
  args?: Value[];
  /** For a choice made at run time: what it may be. */
  options?: Value[];
  /** For text such as `process.env.PREFIX ?? '/api'`: what it is when nothing is set. */
  fallback?: string;
}

/** A value that only running the program would tell. */
export class Unknown {
  constructor(
    readonly site: Site,
    readonly clues: Clues = {},
  ) {}
}

/** An import of a workspace file. That file is evaluated only when the value is needed. */
export class Deferred {
  constructor(
    readonly file: WorkspacePath,
    readonly load: () => Value,
  ) {}
}

export function forced(value: Value | Deferred): Value {
  return value instanceof Deferred ? value.load() : value;
}

/** An object. */
export class Struct {
  readonly props = new Map<string, Value | Deferred>();
  /** Stands for the properties that are not known, such as those spread in from a library. */
  rest?: Unknown;

  constructor(
    readonly site: Site,
    props: Record<string, Value | Deferred> = {},
  ) {
    for (const [name, value] of Object.entries(props)) this.props.set(name, value);
  }

  get(name: string): Value {
    return forced(this.props.get(name));
  }

  /** Copies another value's properties, as a spread does. */
  absorb(other: Value): this {
    if (other instanceof Unknown) this.rest = other;
    if (other instanceof Struct) {
      for (const [name, value] of other.props) this.props.set(name, value);
      this.rest ??= other.rest;
    }
    return this;
  }
}

/** A function or class of the project. */
export class Closure extends Struct {
  constructor(
    readonly node: FunctionNode | Class,
    readonly scope: Scope,
  ) {
    super(scope.site(node));
  }
}

/** A function that stands in for a library's. */
export class Native extends Struct {
  constructor(
    site: Site,
    readonly run: (args: Value[], site: Site) => Value,
  ) {
    super(site);
  }
}

/** A JSX element. Its properties are its attributes and `children`; a fragment has no type. */
export class Element extends Struct {
  constructor(
    site: Site,
    readonly type: Value | Deferred,
  ) {
    super(site);
  }
}

/** A property, if the value is an object. */
export function field(value: Value, name: string): Value {
  return value instanceof Struct ? value.get(name) : undefined;
}

/** The items of nested arrays and of every branch of a choice, without the empty ones. */
export function itemsOf(value: Value, seen = new Set<Value>()): Value[] {
  const inner = value instanceof Unknown ? value.clues.options : value;
  if (!Array.isArray(inner)) return value === undefined || value === null || value === false ? [] : [value];
  if (seen.has(value)) return [];
  seen.add(value);
  return inner.flatMap((item) => itemsOf(item, seen));
}

/** What library calls were wrapped around: the object in `withPlugin(defineConfig({…}))`. */
export function unwrap(value: Value): Value {
  if (!(value instanceof Unknown)) return value;
  const inner = [...(value.clues.args ?? []), ...(value.clues.options ?? [])].map(unwrap);
  return inner.find((item) => item instanceof Struct) ?? value;
}

export function originOf(value: Value | Deferred): string | undefined {
  return value instanceof Unknown ? value.clues.origin : undefined;
}

const MAX_TEXT = 10_000;

/** Joins values into text, as a template does. */
export function joined(parts: Value[], site: Site, separator = ''): Value {
  const texts = parts.map((part) => {
    if (part instanceof Unknown) return part.clues.fallback;
    return typeof part === 'string' || typeof part === 'number' ? String(part) : undefined;
  });
  const text = texts.join(separator);
  if (texts.includes(undefined) || text.length > MAX_TEXT) return new Unknown(site);
  return parts.some((part) => part instanceof Unknown) ? new Unknown(site, { fallback: text }) : text;
}
