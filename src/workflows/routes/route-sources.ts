import type { App } from '../../core/app.ts';
import type { Call } from '../../core/call.ts';
import type { Route } from '../../project/abilities/routes.ts';
import type { Package } from '../../project/package.ts';
import { readCorpus } from '../relevance/corpus.ts';
import { ImportGraph } from '../relevance/import-graph.ts';
import { routeFinder } from './route-pattern.ts';
import { Routes, type RouteMap } from './routes.ts';

const READ_MS = 20_000;

/** Which source files stand behind which route, as the code is now. */
export class RouteSources {
  readonly routes: Route[];
  readonly routeAt: ReturnType<typeof routeFinder>;

  static async of(app: App, pkg: Package): Promise<RouteSources> {
    const signal = AbortSignal.timeout(READ_MS);
    const call: Call = { caller: { id: 'route sources' }, signal, progress: () => {}, jobs: [] };
    const [map, { texts }] = await Promise.all([app.use(Routes).of([pkg], call), readCorpus(app.workspace, signal)]);
    return new RouteSources(map, texts, new ImportGraph(app.workspace, texts));
  }

  constructor(
    private readonly map: RouteMap,
    readonly texts: Map<string, string>,
    private readonly graph: ImportGraph,
  ) {
    this.routes = map.routes;
    this.routeAt = routeFinder(map.routes);
  }

  /** Its own file first, then its layouts, then all that these import. */
  filesOf({ file, kind, path }: Route): string[] {
    const wraps = (layout: RouteMap['layouts'][number]): boolean =>
      `${path}/`.startsWith(layout.path.replace(/\/?$/, '/')) && !!file?.startsWith(layout.file.replace(/[^/]*$/, ''));
    const layouts = kind === 'page' ? this.map.layouts.filter(wraps) : [];
    const files = new Set([...(file ? [file] : []), ...layouts.map((layout) => layout.file)]);
    for (const each of files) for (const imported of this.graph.importsOf(each)) files.add(imported);
    return [...files];
  }

  routesUsing(file: string): Route[] {
    return this.routes.filter((route) => this.filesOf(route).includes(file));
  }
}
