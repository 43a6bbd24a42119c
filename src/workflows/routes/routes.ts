import type { App } from '../../core/app.ts';
import type { Call } from '../../core/call.ts';
import { messageOf } from '../../core/errors.ts';
import { distinct } from '../../core/grouped.ts';
import type { Layout, Reading, Route, RouteReader } from '../../project/abilities/routes.ts';
import { loadAll } from '../../project/framework.ts';
import type { Package } from '../../project/package.ts';
import { Project, type Scope } from '../../project/project.ts';
import { versionNotes } from '../../project/version-range.ts';
import { paramsOf } from './route-path.ts';

export interface RouteMap {
  /** By package, then by path. */
  routes: Route[];
  layouts: Layout[];
  /** What could not be read. With any, routes may be missing. */
  unread: string[];
  /** The readers that applied. */
  frameworks: string[];
}

function byPath(a: { path: string }, b: { path: string }): number {
  return Number(a.path > b.path) - Number(a.path < b.path);
}

/** The routes of the workspace, read afresh at each call. */
export class Routes {
  constructor(private readonly app: App) {}

  /** Of the package that the scope names, else of every package that has the target. */
  async map({ package: name, target }: Scope, call: Call): Promise<RouteMap> {
    const project = this.app.use(Project);
    if (name !== undefined) return this.of([await project.named(name)], call);
    const packages = await project.packages();
    return this.of(target && packages.length > 1 ? packages.filter((pkg) => pkg.serves(target)) : packages, call);
  }

  async of(packages: Package[], call: Call): Promise<RouteMap> {
    const map: RouteMap = { routes: [], layouts: [], unread: [], frameworks: [] };
    for (const pkg of packages) {
      const routes: Route[] = [];
      for (const reader of await this.readersOf(pkg, map)) {
        if (reader.isFallback && routes.some(({ kind }) => kind === 'page')) continue;
        const reading = await this.read(reader, pkg, call);
        if (!reading) continue;
        const origin = { framework: reader.name, package: pkg.dir.relative };
        for (const route of reading.routes) routes.push({ ...route, params: paramsOf(route.path), ...origin });
        map.layouts = map.layouts.concat((reading.layouts ?? []).toSorted(byPath));
        map.unread = map.unread.concat(reading.unread ?? []);
        if (reading.routes.length > 0 || !reading.unread?.length) map.frameworks.push(reader.name);
      }
      map.routes = map.routes.concat(routes.toSorted(byPath));
    }
    const { routes, layouts, unread, frameworks } = map;
    return {
      routes: distinct(routes),
      layouts: distinct(layouts),
      unread: distinct(unread),
      frameworks: distinct(frameworks),
    };
  }

  /** A package whose manifest is malformed has none, and the map says why. */
  private async readersOf(pkg: Package, { unread }: RouteMap): Promise<RouteReader[]> {
    try {
      const routed = pkg.frameworks.filter(({ routes }) => routes);
      unread.push(...(await versionNotes(pkg, routed)));
      const readers = await loadAll(routed.map(({ routes }) => routes));
      return readers.toSorted((a, b) => Number(a.isFallback ?? false) - Number(b.isFallback ?? false));
    } catch (error) {
      unread.push(`${pkg.dir.relative}: ${messageOf(error)}`);
      return [];
    }
  }

  private async read(reader: RouteReader, pkg: Package, call: Call): Promise<Reading | undefined> {
    try {
      return reader.applies?.(pkg) === false ? undefined : await reader.read(pkg, { app: this.app, call });
    } catch (error) {
      call.signal.throwIfAborted();
      return { routes: [], unread: [`${pkg.dir.relative}: ${messageOf(error)}`] };
    }
  }
}
