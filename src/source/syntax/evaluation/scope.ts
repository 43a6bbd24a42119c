import type { Node } from 'oxc-parser';
import type { SourceFile } from '../source-file.ts';
import type { Evaluator } from './evaluator.ts';
import { Struct, Unknown, type Deferred, type Site, type Value } from './values.ts';

/** The variables of one block, function or file. */
export class Scope {
  private readonly variables = new Map<string, Value | Deferred>();

  constructor(
    readonly evaluator: Evaluator,
    readonly source: SourceFile,
    private readonly outer?: Scope,
  ) {}

  inner(): Scope {
    return new Scope(this.evaluator, this.source, this);
  }

  site(node: Node): Site {
    return { source: this.source, node };
  }

  unknown(node: Node): Unknown {
    return new Unknown(this.site(node));
  }

  declare(name: string, value: Value | Deferred): void {
    this.variables.set(name, value);
  }

  assign(name: string, value: Value): void {
    (this.holder(name) ?? this).declare(name, value);
  }

  /** A name that nothing declares is a global. */
  lookup(name: string, node: Node): Value | Deferred {
    const holder = this.holder(name);
    if (holder) return holder.variables.get(name);
    return name === 'undefined' ? undefined : new Unknown(this.site(node), { origin: name });
  }

  /** Gives the names of a pattern their parts of a value. */
  bind(pattern: Node, value: Value): void {
    const { evaluator } = this;
    const site = this.site(pattern);
    switch (pattern.type) {
      case 'Identifier':
        return this.declare(pattern.name, value);
      case 'AssignmentPattern':
        return this.bind(pattern.left, this.orDefault(value, pattern.right));
      case 'TSParameterProperty':
        return this.bind(pattern.parameter, value);
      case 'ArrayPattern':
        return this.bindAll(pattern.elements, Array.isArray(value) ? value : this.unknown(pattern));
      case 'ObjectPattern': {
        const rest = new Struct(value instanceof Struct ? value.site : site).absorb(value);
        for (const property of pattern.properties) {
          if (property.type === 'RestElement') this.bind(property.argument, rest);
          else {
            const key = evaluator.key(property, this);
            if (key !== undefined) rest.props.delete(key);
            this.bind(property.value, evaluator.member(value, key, site));
          }
        }
      }
    }
  }

  /** Binds parameters, or the elements of an array pattern. */
  bindAll(patterns: (Node | null)[], values: Value[] | Unknown): void {
    for (const [index, pattern] of patterns.entries()) {
      const known = Array.isArray(values) ? values : undefined;
      if (pattern?.type === 'RestElement') this.bind(pattern.argument, known?.slice(index) ?? this.unknown(pattern));
      else if (pattern) this.bind(pattern, known ? known[index] : this.unknown(pattern));
    }
  }

  private orDefault(value: Value, node: Node): Value {
    if (value !== undefined && !(value instanceof Unknown)) return value;
    const fallback = this.evaluator.evaluate(node, this);
    if (value === undefined) return fallback;
    return typeof fallback === 'string' ? new Unknown(value.site, { fallback, ...value.clues }) : value;
  }

  private holder(name: string): Scope | undefined {
    return this.variables.has(name) ? this : this.outer?.holder(name);
  }
}
