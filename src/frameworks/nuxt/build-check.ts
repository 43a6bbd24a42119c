import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { App } from '../../core/app.ts';
import type { Diagnostic } from '../../core/diagnostic.ts';
import { statOf } from '../../core/files.ts';
import { stringEntries, tryParseJson } from '../../core/json.ts';
import { askServer } from '../../core/local-http.ts';
import { clip } from '../../core/text.ts';
import type { BuildCheck, BuildState } from '../../project/abilities/build-check.ts';
import type { LiveServer } from '../../project/abilities/dev-server.ts';
import { Revisions, type Edits } from '../../source/revisions/revisions.ts';
import { viteBuildError } from '../vite/log.ts';
import { viteFilePath } from '../vite/urls.ts';
import { reportsSince, type NuxtReport } from './reports.ts';

const CLIENT_MODULE =
  /^(?:(?:app|src|shared|pages|components|layouts|composables|middleware|plugins|utils|stores|assets)\/|(?:app|error)\.vue$)/;
const NOT_SERVED = /\.(?:server|test|spec)\.\w+$|\.(?:json|mdx?|s[ac]ss|less)$|(?:^|\/)server\//;
const SERVER_BUNDLE = '.nuxt/dev/index.mjs';
const REQUEST_TIMEOUT_MS = 30_000;
/** How long after the fact Nitro may take to rebuild, and Nuxt to report a module that it refused. */
const LAG_MS = { rebuild: 8000, report: 3000 };
const MODULES_CHECKED = 20;
const POLL_MS = 100;

/** Nuxt has two builds. Vite is asked for each edited module, and Nitro answers any request with its own failure. */
export class NuxtBuildCheck implements BuildCheck {
  private readonly edits: () => Promise<Edits>;
  /** A thorough check asks for these again: Vite may have answered from its cache the first time. */
  private edited: string[] = [];
  private errors: Diagnostic[] = [];
  private lastReport = Date.now();

  constructor(
    private readonly server: LiveServer,
    app: App,
  ) {
    this.edits = app.use(Revisions).followBundled(server.pkg.dir);
  }

  async check(suspects: Diagnostic[], thorough: boolean): Promise<BuildState | undefined> {
    const { files, at: editedAt } = await this.edits();
    this.edited = [...new Set([...files, ...this.edited])].slice(0, MODULES_CHECKED);
    const blamed = [...suspects, ...this.errors];
    if (!thorough && files.length + blamed.length === 0) return { errors: [] };
    const errors = await this.serverErrors(files.some((file) => file.startsWith('server/')) ? editedAt : 0);
    if (!errors) return undefined;

    const { dir } = this.server.pkg;
    const named = blamed.flatMap(({ file }) => (file ? path.posix.relative(dir.relative, file) : []));
    const modules = [...new Set([...named, ...(thorough ? this.edited : files)])];
    for (const module of modules
      .filter((file) => CLIENT_MODULE.test(file) && !NOT_SERVED.test(file))
      .slice(0, MODULES_CHECKED)) {
      const logged = blamed.find(({ file }) => file === path.posix.join(dir.relative, module));
      const error = await this.errorIn(path.join(dir.absolute, module), logged);
      if (error) errors.push(error);
    }
    this.errors = await Promise.all(errors.map((error) => this.atTrueLine(error)));
    return { errors: this.errors, editedAt };
  }

  async unseenLog(): Promise<NuxtReport[]> {
    const reports = (await reportsSince(this.server.url, this.lastReport)) ?? [];
    this.lastReport = reports[0]?.time ?? this.lastReport;
    return reports;
  }

  /** Vite answers for a broken module with a bare 404; the reason goes to the overlay and the log. */
  private async errorIn(file: string, logged: Diagnostic | undefined): Promise<Diagnostic | undefined> {
    const changedAt = statOf(file)?.ctimeMs;
    const url = `${this.server.url.replace(/\/$/, '')}/_nuxt/${viteFilePath(file)}`;
    const request = { timeoutMs: REQUEST_TIMEOUT_MS, maxBytes: 0, headers: { accept: '*/*' } };
    if (!changedAt) return undefined;
    const reply = await askServer(url, request);
    if (!reply || reply.status < 400) return reply ? undefined : logged;
    for (const deadline = Date.now() + LAG_MS.report; Date.now() < deadline; await sleep(POLL_MS)) {
      const reports = await reportsSince(this.server.url, changedAt);
      const own = reports?.find(
        ({ source, frames }) => source === 'build' && path.normalize(frames[0]?.location ?? '') === file,
      );
      if (own) return this.server.diagnose(own);
      if (!reports) break;
    }
    // A 404 alone proves nothing: the app may serve its modules from another path.
    return logged;
  }

  /** Waits while Nuxt restarts or rebuilds. Its internal error route is a 404 for us as long as the server builds. */
  private async serverErrors(editedAt: number): Promise<Diagnostic[] | undefined> {
    const request = { timeoutMs: REQUEST_TIMEOUT_MS, headers: { accept: 'application/json' } };
    const builtAt = (): number => statOf(path.join(this.server.pkg.dir.absolute, SERVER_BUNDLE))?.mtimeMs ?? Infinity;
    for (const deadline = Date.now() + REQUEST_TIMEOUT_MS; Date.now() < deadline; await sleep(POLL_MS)) {
      const isBehind = builtAt() < editedAt && Date.now() < editedAt + LAG_MS.rebuild;
      const reply = await askServer(`${this.server.url}/__nuxt_error`, request);
      if (!reply) return undefined;
      const { message = '' } = stringEntries(tryParseJson(reply.body));
      if (reply.status === 500 && /Transform failed|Could not (?:resolve|load)|RollupError/.test(message)) {
        const importer = /(?:imported by|from) "?([^\s")]+\.\w+)/.exec(message)?.[1];
        return [await this.server.diagnose(viteBuildError(message, importer ? { location: importer } : undefined))];
      }
      if (reply.status !== 503 && !isBehind) return [];
    }
    return undefined;
  }

  /** Nuxt counts a syntax error's line in code that it has rewritten, so the file itself is parsed. */
  private async atTrueLine(error: Diagnostic): Promise<Diagnostic> {
    const { workspace } = this.server.pkg;
    const file = workspace.find(error.file ?? '\0');
    const { Sources } = await import('../../source/syntax/sources.ts');
    const source = file && (await Sources.open(workspace)).read(file);
    if (!source?.error) return error;
    const place = source.placeAt(source.error.offset);
    return { ...error, ...place, excerpt: clip(place.excerpt.trim(), 200) };
  }
}
