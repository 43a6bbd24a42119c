import path from 'node:path';
import { textOf } from '../../../core/files.ts';
import { isObject, tryParseJson } from '../../../core/json.ts';
import type { WorkspacePath } from '../../../core/workspace.ts';
import { expandedExports, importsOf } from '../module-shape.ts';
import type { SourceFile } from '../source-file.ts';
import type { Evaluator } from './evaluator.ts';
import { Scope } from './scope.ts';
import { runAll } from './statements.ts';
import { Deferred, forced, Native, Struct, Unknown, type Site, type Value } from './values.ts';

const MAX_IMPORT_DEPTH = 40;

interface Module {
  scope: Scope;
  /** CommonJS's `module`. */
  commonJs: Struct;
  /** Present in an ES module. */
  namespace?: Struct;
}

function fromJson(json: unknown, site: Site): Value {
  if (Array.isArray(json)) return json.map((item) => fromJson(item, site));
  if (!isObject(json)) return json as Value;
  return new Struct(site, Object.fromEntries(Object.entries(json).map(([key, item]) => [key, fromJson(item, site)])));
}

/** Evaluates each file once, and links imports to exports in both module systems. */
export class Modules {
  private readonly loaded = new Map<SourceFile, Module>();
  private depth = 0;

  constructor(private readonly evaluator: Evaluator) {}

  scopeOf(source: SourceFile): Scope {
    return this.load(source).scope;
  }

  /** One export of a file: a name, `default`, or `*` for all. Without a name, what `require` gives. */
  exported(source: SourceFile, name?: string): Value {
    const { namespace, commonJs, scope } = this.load(source);
    const all = namespace ?? commonJs.get('exports');
    if (name === undefined) return all;
    const hasDefault = all instanceof Struct && all.props.has('default');
    if (name === '*') return namespace ?? new Struct(commonJs.site, { default: all }).absorb(all);
    if (name === 'default' && !namespace && !hasDefault) return all;
    return this.evaluator.member(all, name, commonJs.site) ?? scope.unknown(source.program);
  }

  /** What `require` or `import()` gives. */
  require(specifier: Value, site: Site, name?: string): Value {
    return typeof specifier === 'string' ? forced(this.link(specifier, name, site)) : new Unknown(site);
  }

  private link(specifier: string, name: string | undefined, site: Site): Value | Deferred {
    const file = this.evaluator.sources.resolve(specifier, site.source.path);
    if (file) return new Deferred(file, () => this.guarded(() => this.valueIn(file, name, site), site));
    const library = specifier.replace(/^node:/, '');
    const isWhole = name === undefined || name === 'default' || name === '*';
    return new Unknown(site, { origin: isWhole ? library : `${library}.${name}` });
  }

  private valueIn(file: WorkspacePath, name: string | undefined, site: Site): Value {
    const { sources } = this.evaluator;
    if (file.relative.endsWith('.json') && !sources.workspace.isSensitive(file)) {
      const json = fromJson(tryParseJson(textOf(file.absolute) ?? ''), site);
      return name === undefined || name === 'default' ? json : this.evaluator.member(json, name, site);
    }
    const source = sources.read(file);
    return source ? this.exported(source, name) : new Unknown(site);
  }

  /** Files may export each other's names in a circle. */
  private guarded(load: () => Value, site: Site): Value {
    if (this.depth >= MAX_IMPORT_DEPTH) return new Unknown(site);
    this.depth++;
    try {
      return load();
    } finally {
      this.depth--;
    }
  }

  private load(source: SourceFile): Module {
    const known = this.loaded.get(source);
    if (known) return known;
    const scope = new Scope(this.evaluator, source);
    const site = scope.site(source.program);
    const module: Module = { scope, commonJs: new Struct(site, { exports: new Struct(site) }) };
    this.loaded.set(source, module);

    const [filename, dirname] = [source.path.absolute, path.dirname(source.path.absolute)];
    const globals = {
      module: module.commonJs,
      exports: module.commonJs.get('exports'),
      require: new Native(site, ([specifier], at) => this.require(specifier, at)),
      __filename: filename,
      __dirname: dirname,
      'import.meta': new Struct(site, { url: filename, filename, dirname }).absorb(
        new Unknown(site, { origin: 'import.meta' }),
      ),
    };
    for (const [name, value] of Object.entries(globals)) scope.declare(name, value);
    for (const { local, imported, specifier } of importsOf(source)) {
      scope.declare(local, this.link(specifier, imported, site));
    }
    for (const { name, local = 'default', specifier, node } of expandedExports(source, this.evaluator.sources)) {
      const own = new Deferred(source.path, () => forced(scope.lookup(local, node)));
      module.namespace ??= new Struct(site);
      module.namespace.props.set(name, specifier ? this.link(specifier, local, scope.site(node)) : own);
    }
    runAll(source.program.body, scope);
    return module;
  }
}
