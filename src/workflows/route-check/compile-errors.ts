import { isBuiltin } from 'node:module';
import type { App } from '../../core/app.ts';
import type { Diagnostic } from '../../core/diagnostic.ts';
import type { Package } from '../../project/package.ts';
import { importsOf } from '../../source/syntax/module-shape.ts';
import { Sources } from '../../source/syntax/sources.ts';
import { RouteSources } from '../routes/route-sources.ts';

/**
 * For a dev server that fails every page with one broken route's error. A route that is known not to compile is not
 * opened, and a page that fails for another's sake is not called broken.
 */
export class CompileErrors {
  private sources?: Promise<RouteSources>;
  private syntax?: Promise<Sources>;

  /** `pkg` is the package behind the address, where that is known. */
  constructor(
    private readonly app: App,
    private readonly pkg: Package | undefined,
  ) {}

  /** The name of such a server, if the package has one. */
  get server(): string | undefined {
    const framework = this.pkg?.frameworks.find(({ dev }) => dev?.sharesCompileErrors);
    return framework?.title ?? framework?.name;
  }

  /** Undefined where it is not known which package is served. */
  routeSources(): Promise<RouteSources> | undefined {
    return this.pkg && (this.sources ??= RouteSources.of(this.app, this.pkg));
  }

  /** Whether the page's code has a syntax error or an import that leads nowhere, as far as reading it tells. */
  async isInDoubt(path: string): Promise<boolean> {
    const { pkg, app } = this;
    if (!pkg || !this.server) return false;
    const sources = await (this.sources ??= RouteSources.of(app, pkg));
    const syntax = await (this.syntax ??= Sources.open(app.workspace));
    const route = sources.routeAt(path);
    const isInstalled = (specifier: string): boolean =>
      isBuiltin(specifier) || pkg.installedVersion(/^(?:@[^/]+\/)?\w[^/]*/.exec(specifier)?.[0] ?? '?') !== undefined;
    return (route ? sources.filesOf(route) : []).some((name) => {
      const file = app.workspace.find(name);
      const source = file && syntax.read(file);
      if (!source || source.error) return source !== undefined;
      return importsOf(source).some(
        ({ specifier }) => !syntax.resolve(specifier, source.path) && !isInstalled(specifier),
      );
    });
  }

  /** Splits errors into those in this page's own code, and those known to be in other routes' code alone. */
  async sort(path: string, errors: Diagnostic[]): Promise<{ own: Diagnostic[]; foreign: Diagnostic[] }> {
    if (errors.length === 0 || !this.pkg || !this.server) return { own: [], foreign: [] };
    const sources = await (this.sources ??= RouteSources.of(this.app, this.pkg));
    const route = sources.routeAt(path);
    const files = route ? sources.filesOf(route) : [];
    const own = errors.filter(({ file }) => file && files.includes(file));
    const foreign = errors.filter(({ file }) => file && !files.includes(file) && sources.routesUsing(file).length > 0);
    return { own, foreign };
  }
}
