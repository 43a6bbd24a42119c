import { FileKinds, type FileFacts } from './file-kinds.ts';
import { Runner } from './runner/runner.ts';
import { Redactor } from './secrets/redactor.ts';
import type { Settings } from './settings/definitions.ts';
import { Store } from './store.ts';
import { Workspace } from './workspace.ts';

type FeatureClass<Feature> = new (app: App) => Feature;

function isDisposable(feature: unknown): feature is { dispose(): unknown } {
  return typeof feature === 'object' && feature !== null && 'dispose' in feature;
}

/** Everything the process knows about one workspace. Making one starts nothing and writes nothing. */
export class App {
  readonly workspace: Workspace;
  readonly store: Store;
  readonly runner: Runner;
  readonly redactor: Redactor;
  private readonly features = new Map<FeatureClass<unknown>, unknown>();

  constructor(
    root: string,
    readonly settings: Settings,
    frameworks: (FileFacts & { programs?: string[] })[] = [],
  ) {
    this.workspace = new Workspace(root, settings.config, new FileKinds(frameworks));
    this.store = new Store(this.workspace);
    this.runner = new Runner(
      this.workspace,
      settings,
      frameworks.flatMap(({ programs = [] }) => programs),
    );
    this.redactor = new Redactor(this.workspace.root.absolute, this.workspace.kinds);
  }

  /** The one instance of a feature, made on first use. Its `dispose` method, if any, runs at shutdown. */
  use<Feature>(kind: FeatureClass<Feature>): Feature {
    if (!this.features.has(kind)) this.features.set(kind, new kind(this));
    return this.features.get(kind) as Feature;
  }

  async dispose(): Promise<void> {
    const disposables = [...this.features.values()].filter(isDisposable);
    await Promise.allSettled(disposables.map(async (feature) => feature.dispose()));
    await this.runner.dispose();
  }
}
