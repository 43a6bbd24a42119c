import { App } from '../core/app.ts';
import { messageOf, ToolError } from '../core/errors.ts';
import { applyConfig } from '../core/settings/config.ts';
import { CONFIG_FILE, type Settings } from '../core/settings/definitions.ts';
import type { Launch } from '../core/settings/launch.ts';
import { rootProblem } from '../core/settings/root.ts';
import { Queue } from '../core/waiting.ts';
import { FRAMEWORKS } from '../frameworks/index.ts';
import { Frameworks } from '../project/framework.ts';
import { Backups } from '../source/edits/backups.ts';
import type { Catalog } from './catalog.ts';
import { Roster, type Card } from './roster.ts';

interface Opened {
  settings: Settings;
  warnings: string[];
  /** Or why there is none. */
  app: App | ToolError;
}

/** Decides on the workspace: the operator's root, else the client's first, else the current folder. */
export class Host {
  /** Fixed at launch: the list never changes while the server runs. */
  readonly listed: Card[];
  readonly roster = new Roster();
  readonly structured: boolean;
  private opened: Opened;
  private rootIsFinal: boolean;
  private loading: Promise<Catalog> | undefined;
  private readonly waiting = new Set<(app: App) => void>();
  private readonly tidying = new Queue();
  private readonly told = new Set<string>();

  /** Throws if what the operator set is wrong. A fault in the workspace waits until a tool is called. */
  constructor(
    private readonly launch: Launch,
    private readonly loadCatalog: () => Promise<Catalog>,
    cwd: string,
  ) {
    this.roster.assertKnownNames(applyConfig(launch.settings, undefined).settings);
    this.rootIsFinal = launch.settings.root !== undefined;
    this.opened = this.open(launch.settings.root ?? cwd, this.rootIsFinal);
    const { settings, app } = this.opened;
    this.listed = this.roster.listed(settings, app instanceof App ? app : undefined);
    this.structured = settings.structured;
  }

  get settings(): Settings {
    return this.opened.settings;
  }

  get wantsClientRoot(): boolean {
    return !this.rootIsFinal;
  }

  /** Takes the client's first root, or with none settles on the current folder. Only the first offer counts. */
  offerRoot(root: string | undefined): void {
    if (this.rootIsFinal) return;
    this.rootIsFinal = true;
    if (root !== undefined) this.opened = this.open(root, true);
    this.tellIfInUse();
  }

  /** The tools with their code, which a start does not wait for. */
  catalog(): Promise<Catalog> {
    this.loading ??= this.loadCatalog();
    this.tellIfInUse();
    return this.loading;
  }

  /** Calls back once the workspace is decided and the tools are asked for. Gives a function that withdraws the request. */
  whenInUse(listener: (app: App) => void): () => void {
    this.waiting.add(listener);
    this.tellIfInUse();
    return () => this.waiting.delete(listener);
  }

  private tellIfInUse(): void {
    if (!this.rootIsFinal || !this.loading) return;
    const app = this.appIfOpen();
    if (app) for (const listener of this.waiting) listener(app);
    this.waiting.clear();
  }

  /** Throws a ToolError that explains why, when there is no workspace. */
  app(): App {
    const { app } = this.opened;
    if (app instanceof App) return app;
    throw app;
  }

  appIfOpen(): App | undefined {
    return this.opened.app instanceof App ? this.opened.app : undefined;
  }

  /** Each warning is handed out once. */
  takeWarnings(): string[] {
    return [...this.opened.warnings.splice(0), ...(this.appIfOpen()?.use(Backups).notices.splice(0) ?? [])];
  }

  /** Comes before every call, since another server of this workspace may have left something at any time. */
  tidy(app: App): Promise<void> {
    const warn = (error: unknown): void => this.warnOnce(error);
    return this.tidying.run(async () => {
      await app.store.moveOutPrivateFiles().catch(warn);
      await app.use(Backups).recover().catch(warn);
    });
  }

  private warnOnce(problem: unknown): void {
    const text = messageOf(problem);
    if (!this.told.has(text)) this.opened.warnings.push(text);
    this.told.add(text);
  }

  async dispose(): Promise<void> {
    await this.appIfOpen()?.dispose();
  }

  private configured(root: string): Pick<Opened, 'settings' | 'warnings'> {
    try {
      const configured = applyConfig(this.launch.settings, root);
      this.roster.assertKnownNames(configured.settings);
      return configured;
    } catch (error) {
      if (!(error instanceof ToolError)) throw error;
      throw new ToolError(
        `${error.message}\nNo tool runs until the user corrects ${CONFIG_FILE} and restarts the server.`,
      );
    }
  }

  private open(root: string, chosen: boolean): Opened {
    try {
      const problem = rootProblem(root, chosen);
      if (problem) throw new ToolError(problem);
      const { settings, warnings } = this.configured(root);
      const app = new App(root, settings, FRAMEWORKS);
      app.use(Frameworks).all = FRAMEWORKS;
      app.runner.guard = async (command, call) =>
        (await import('../workflows/test-databases/guard.ts')).guardTestDatabases(app, command, call);
      app.runner.router = async (command, call) =>
        (await import('../servers/containers/php/routing.ts')).routePhp(app, command, call);
      // At once, since the user's own dev server may be serving them. The first call tells of a failure.
      void app.store.moveOutPrivateFiles().catch(() => {});
      return { settings, warnings: [...this.launch.warnings, ...warnings], app };
    } catch (error) {
      if (!(error instanceof ToolError)) throw error;
      const { settings } = applyConfig(this.launch.settings, undefined);
      return { settings, warnings: [...this.launch.warnings], app: error };
    }
  }
}
