import type { Class, Node } from 'oxc-parser';
import type { WorkspacePath } from '../../../core/workspace.ts';
import type { SourceFile } from '../source-file.ts';
import type { Sources } from '../sources.ts';
import { ancestorsOf, isFunction, keyOf, nameOf, type FunctionNode } from '../walk.ts';
import { arrayMethod, libraryCall, textMethod } from './builtins.ts';
import { evaluate } from './expressions.ts';
import { Modules } from './modules.ts';
import type { Scope } from './scope.ts';
import { hoistFunctions, runAll } from './statements.ts';
import { Closure, field, Native, originOf, Struct, Unknown, type Site, type Value } from './values.ts';

/** Stands in for library functions, named by their origin: `express.Router`. Undefined leaves the result unknown. */
export type Library = (origin: string, args: Value[], site: Site) => Value;

const MAX_STEPS = 2_000_000;
const MAX_CALL_DEPTH = 40;
const MAX_RECURSION = 6;

/**
 * Works out what a project's code would build, without running any of it: constants, objects, loops and calls of its
 * own functions, across files. What libraries or the environment decide is `Unknown`, and both sides of such a
 * condition are followed.
 */
export class Evaluator {
  readonly modules = new Modules(this);
  private readonly called = new Set<Node>();
  private readonly stack: Node[] = [];
  private steps = 0;

  constructor(
    readonly sources: Sources,
    readonly cwd: WorkspacePath,
    private readonly library?: Library,
  ) {}

  /** Whether it gave up, which leaves all later values unknown. */
  get isExhausted(): boolean {
    return this.steps > MAX_STEPS;
  }

  step(): boolean {
    return ++this.steps <= MAX_STEPS;
  }

  evaluate(node: Node, scope: Scope): Value {
    return evaluate(node, scope);
  }

  /** The value of an expression anywhere in a file. The parameters of the functions around it are unknown. */
  valueAt({ source, node }: Site): Value {
    let scope = this.modules.scopeOf(source);
    for (const around of ancestorsOf(node).toReversed()) {
      if (isFunction(around)) {
        scope = scope.inner();
        scope.bindAll(around.params, scope.unknown(around));
      } else if (around.type === 'BlockStatement') {
        scope = scope.inner();
        hoistFunctions(around.body, scope);
        runAll(
          around.body.filter(({ end }) => end <= node.start),
          scope,
        );
      }
    }
    return evaluate(node, scope);
  }

  /** Calls the function around a node with unknown arguments, unless the project's code has called it. */
  reach(source: SourceFile, node: Node): void {
    this.modules.scopeOf(source);
    const around = ancestorsOf(node).find((above) => isFunction(above) || above.type === 'ClassBody');
    if (!around || this.called.has(around)) return;
    const isConstructor = around.parent?.type === 'MethodDefinition' && around.parent.kind === 'constructor';
    const owner =
      isConstructor || around.type === 'ClassBody'
        ? ancestorsOf(node).find((above) => above.type === 'ClassBody')
        : undefined;
    const site = { source, node: owner?.parent ?? around };
    this.call(
      this.valueAt(site),
      Array.from({ length: 8 }, () => new Unknown(site)),
      site,
    );
  }

  /** The key of a property or a member access, computed or not. */
  key(node: Node, scope: Scope): string | undefined {
    const computed = 'property' in node ? node.property : 'key' in node ? node.key : node;
    const key = keyOf(node) ?? evaluate(computed, scope);
    return typeof key === 'string' || typeof key === 'number' ? String(key) : undefined;
  }

  member(owner: Value, key: string | undefined, site: Site): Value {
    if (key === undefined) return new Unknown(site);
    if (owner instanceof Struct)
      return owner.props.has(key) ? owner.get(key) : owner.rest && this.member(owner.rest, key, site);
    if (Array.isArray(owner) && /^\d+$/.test(key)) return owner[Number(key)];
    if (owner === undefined || owner === null) return undefined;
    const origin = originOf(owner);
    return new Unknown(site, { origin: origin && (key === 'default' ? origin : `${origin}.${key}`) });
  }

  callMethod(owner: Value, name: string | undefined, args: Value[], site: Site): Value {
    if (name !== undefined && !(owner instanceof Struct && owner.props.has(name))) {
      // A promise is taken for its value.
      if (name === 'then') return this.call(args[0], [owner], site);
      if (name === 'catch' || name === 'finally') return owner;
      if (typeof owner === 'string') return textMethod(owner, name, args) ?? new Unknown(site);
      if (Array.isArray(owner)) return arrayMethod(owner, name, args, site, this) ?? new Unknown(site);
      if (owner instanceof Unknown && (name === 'forEach' || name === 'map')) {
        return arrayMethod([owner], name, args, site, this);
      }
    }
    return this.call(this.member(owner, name, site), args, site, owner);
  }

  /** Calls a function, or makes an instance of a class. */
  call(callee: Value, args: Value[], site: Site, self?: Value): Value {
    if (callee instanceof Native) return callee.run(args, site);
    if (callee instanceof Closure) {
      const { node } = callee;
      const recursion = this.stack.filter((active) => active === node).length;
      if (this.stack.length >= MAX_CALL_DEPTH || recursion >= MAX_RECURSION) return new Unknown(site, { args });
      this.stack.push(node);
      const scope = callee.scope.inner();
      const result = isFunction(node)
        ? this.invoke(node, scope, args, self)
        : this.construct(node as Class, scope, args, site.node.type === 'NewExpression' ? undefined : self);
      this.stack.pop();
      return result;
    }
    const origin = originOf(callee);
    const known = origin && (this.library?.(origin, args, site) ?? libraryCall(origin, args, site, this));
    return known ?? new Unknown(site, { origin: origin && `${origin}()`, args });
  }

  private invoke(node: FunctionNode, scope: Scope, args: Value[], self: Value): Value {
    this.called.add(node);
    if (node.type !== 'ArrowFunctionExpression') scope.declare('this', self ?? scope.unknown(node));
    scope.bindAll(node.params, args);
    for (const [index, parameter] of node.params.entries()) {
      const name = parameter.type === 'TSParameterProperty' && nameOf(parameter.parameter);
      if (name && self instanceof Struct) self.props.set(name, args[index]);
    }
    if (node.body && node.body.type !== 'BlockStatement') return evaluate(node.body, scope);
    const results: Value[] = [];
    runAll(node.body?.body ?? [], scope, results);
    const options = [...new Set(results)].filter((result) => result !== undefined && result !== null);
    return options.length > 1 ? new Unknown(scope.site(node), { options }) : options[0];
  }

  /** `self` is the instance of a subclass, whose methods are in place already. */
  private construct(node: Class, scope: Scope, args: Value[], self: Value): Value {
    this.called.add(node.body);
    const site = scope.site(node);
    const instance = self instanceof Struct ? self : new Struct(site);
    const base = node.superClass ? evaluate(node.superClass, scope) : undefined;
    const members = node.body.body.flatMap((member) =>
      'value' in member && !member.static && member.value ? [{ member, value: member.value }] : [],
    );
    const methods = new Struct(site);
    const initialise = (baseArgs: Value[]): Value => {
      if (base instanceof Unknown) instance.rest = base;
      else if (base) this.call(base, baseArgs, site, instance);
      for (const { member, value } of members) {
        if (!isFunction(value)) instance.props.set(keyOf(member) ?? '', evaluate(value, scope));
      }
      return instance;
    };
    scope.declare('this', instance);
    scope.declare('super', new Native(site, initialise));
    for (const { member, value } of members) {
      if (isFunction(value)) methods.props.set(keyOf(member) ?? '', evaluate(value, scope));
    }
    for (const [name, method] of methods.props) if (!instance.props.has(name)) instance.props.set(name, method);
    const constructor = field(methods, 'constructor');
    if (!constructor || !base) initialise(args);
    if (constructor) this.call(constructor, args, site, instance);
    return instance;
  }
}
