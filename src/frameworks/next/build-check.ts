import path from 'node:path';
import type { App } from '../../core/app.ts';
import { BoundedMap } from '../../core/bounded-map.ts';
import type { Diagnostic } from '../../core/diagnostic.ts';
import { askServer } from '../../core/local-http.ts';
import { distinctCauses, isOfDeletedFile } from '../../errors/timeline/causes.ts';
import type { BuildCheck, BuildState } from '../../project/abilities/build-check.ts';
import type { LiveServer } from '../../project/abilities/dev-server.ts';
import { Revisions, type Edits } from '../../source/revisions/revisions.ts';
import { errorsOfLoadedRoutes, errorsOfWholeApp, type Reported } from './reports.ts';

const COMPILE_TIMEOUT_MS = 60_000;
const ROUTES_COMPILED = 3;
const EDITS_KEPT = 20;
const QUOTES_KEPT = 100;

/**
 * Next compiles a route only when it is asked for. Turbopack can check them all at once, which is dear the first time
 * and so waits for a thorough check. Under webpack, the routes that use the edited files are compiled instead.
 */
export class NextBuildCheck implements BuildCheck {
  private readonly edits: () => Promise<Edits>;
  private wholeApp: 'untried' | 'warm' | 'unsupported' = 'untried';
  /** Edited since the last thorough check. */
  private uncompiled: string[] = [];
  private errors: Diagnostic[] = [];
  private readonly trueQuotes = new BoundedMap<string, true>(QUOTES_KEPT);

  constructor(
    private readonly server: LiveServer,
    private readonly app: App,
  ) {
    this.edits = app.use(Revisions).followBundled(server.pkg.dir);
  }

  async check(suspects: Diagnostic[], thorough: boolean): Promise<BuildState | undefined> {
    const { files, at: editedAt } = await this.edits();
    const edited = files.map((file) => path.posix.join(this.server.pkg.dir.relative, file));
    this.uncompiled = [...new Set([...edited, ...this.uncompiled])].slice(0, EDITS_KEPT);
    if (!thorough && files.length + suspects.length + this.errors.length === 0) return { errors: [] };
    const blamed = [...suspects, ...this.errors].flatMap(({ file }) => file ?? []);
    const logged = await this.ask(thorough, files.length > 0, blamed);
    if (!logged) return undefined;
    const errors = await Promise.all(logged.map((error) => this.server.diagnose(error)));
    this.errors = distinctCauses(
      this.app,
      errors.filter((error, index) => !isOfDeletedFile(error) && !this.isOutdated(error, logged[index]?.quoted)),
    );
    return { errors: this.errors, editedAt };
  }

  /** A route keeps its errors until it is asked for again. One is past if it quotes a line that its file had, and has no more. */
  private isOutdated({ file, line, excerpt }: Diagnostic, quoted: string | undefined): boolean {
    const key = `${file}:${line} ${quoted}`;
    if (quoted && quoted === excerpt) this.trueQuotes.set(key, true);
    return quoted !== excerpt && this.trueQuotes.has(key);
  }

  private async ask(thorough: boolean, isEdited: boolean, blamed: string[]): Promise<Reported[] | undefined> {
    const { url } = this.server;
    // A route's path holds the base path already.
    const { origin, pathname } = new URL(url);
    if (this.wholeApp === 'warm' || (this.wholeApp === 'untried' && thorough)) {
      const errors = await errorsOfWholeApp(url);
      if (errors) this.wholeApp = errors === 'unsupported' ? errors : 'warm';
      if (errors !== 'unsupported') return errors;
    }
    // The socket tells of the last finished compilation, and a request waits for the one that is running.
    // webpack drops a route that has been idle for a minute, and its errors with it: that is no repair.
    const routes = await this.routesUsing([...blamed, ...(thorough ? this.uncompiled.splice(0) : [])]);
    for (const route of routes.length === 0 && isEdited ? [pathname] : routes) {
      await askServer(origin + route, { method: 'OPTIONS', timeoutMs: COMPILE_TIMEOUT_MS, maxBytes: 0 });
    }
    return errorsOfLoadedRoutes(url);
  }

  /** One path for each file. Never a handler in `pages/api`, which would run for an OPTIONS request too. */
  private async routesUsing(files: string[]): Promise<string[]> {
    if (files.length === 0) return [];
    const { RouteSources } = await import('../../workflows/routes/route-sources.ts');
    const sources = await RouteSources.of(this.app, this.server.pkg);
    const paths = files.flatMap((file) => {
      const routes = sources.routesUsing(file);
      const harmless = routes.find((route) => !/(?:^|\/)pages\/api\//.test(route.file ?? ''));
      return harmless ? encodeURI(harmless.path.replace(/[:*][^/]+/g, '0')) : [];
    });
    return [...new Set(paths)].slice(0, ROUTES_COMPILED);
  }
}
