import path from 'node:path';
import { appScripts, type Script } from '../../../project/app-scripts.ts';
import type { Package } from '../../../project/package.ts';
import { exportsOf, importsOf } from '../../../source/syntax/module-shape.ts';
import type { SourceFile } from '../../../source/syntax/source-file.ts';
import type { Sources } from '../../../source/syntax/sources.ts';
import { findAll, stringOf } from '../../../source/syntax/walk.ts';

const APP_ENTRY =
  /^(?:src\/)?app\/(?:(?!_)[^/]+\/)*(?:page|layout|template|loading|default|not-found|global-not-found|forbidden|unauthorized)\.[jt]sx?$/;
const APP_BOUNDARY = /^(?:src\/)?app\/(?:(?!_)[^/]+\/)*(?:global-)?error\.[jt]sx?$/;
const PAGES_ENTRY = /^(?:src\/)?pages\//;

/**
 * Where Next runs a file. `server` names the page or layout that makes it so; `unused` has no directive and no importer,
 * so its first importer decides; `other` is reached only from the Pages Router or from code that is no part of a page.
 */
export type Side = { kind: 'server'; entry: string } | { kind: 'client' | 'unused' | 'other' };

/** What a file imports for its values. */
function specifiersOf(source: SourceFile): string[] {
  const bindings = [...importsOf(source), ...exportsOf(source)].filter(({ isType }) => !isType);
  const lazy = findAll(source.program, 'ImportExpression').map((node) => stringOf(node.source));
  return [...bindings.map(({ specifier }) => specifier), ...lazy].filter((specifier) => specifier !== undefined);
}

/** Tells server from client code in a Next app, by following each file's importers up to a page or a `use client`. */
export class Sides {
  private scripts?: Script[];
  private readonly importers = new Map<SourceFile, SourceFile[]>();
  private readonly imports = new Map<SourceFile, Set<string | undefined>>();

  constructor(
    private readonly pkg: Package,
    private readonly sources: Sources,
  ) {}

  /** Whether the file is an `error.tsx`, which Next needs on the client. */
  isErrorBoundary(source: SourceFile): boolean {
    return APP_BOUNDARY.test(this.nameOf(source));
  }

  of(source: SourceFile): Side {
    if (source.hasDirective('use client')) return { kind: 'client' };
    const reached = new Set([source]);
    let isOnClient = false;
    for (const file of reached) {
      const name = this.nameOf(file);
      if (file.hasDirective('use client')) isOnClient = true;
      else if (APP_ENTRY.test(name)) return { kind: 'server', entry: file.path.relative };
      // Importing a Server Action gives the client a reference to it, not its code.
      else if (!PAGES_ENTRY.test(name) && !file.hasDirective('use server'))
        for (const importer of this.importersOf(file)) reached.add(importer);
    }
    if (isOnClient) return { kind: 'client' };
    return { kind: reached.size === 1 && !PAGES_ENTRY.test(this.nameOf(source)) ? 'unused' : 'other' };
  }

  private nameOf(source: SourceFile): string {
    return path.posix.relative(this.pkg.dir.relative, source.path.relative);
  }

  private importsOf(source: SourceFile): Set<string | undefined> {
    const resolve = (specifier: string): string | undefined => this.sources.resolve(specifier, source.path)?.absolute;
    const imports = this.imports.get(source) ?? new Set([...new Set(specifiersOf(source))].map(resolve));
    this.imports.set(source, imports);
    return imports;
  }

  private importersOf(source: SourceFile): SourceFile[] {
    const known = this.importers.get(source);
    if (known) return known;
    const { name, dir } = path.posix.parse(source.path.relative);
    const hint = name === 'index' ? path.posix.basename(dir) : name;
    const importers = (this.scripts ??= appScripts(this.pkg))
      .filter(({ text }) => text.includes(hint) || (name === 'index' && /from ['"][./]+(?:index)?['"]/.test(text)))
      .flatMap((script) => this.sources.read(this.pkg.workspace.resolve(script.name, this.pkg.dir)) ?? [])
      .filter((other) => this.importsOf(other).has(source.path.absolute));
    this.importers.set(source, importers);
    return importers;
  }
}
