import path from 'node:path';
import type { App } from '../../../core/app.ts';
import { statOf } from '../../../core/files.ts';
import type { Container } from '../container.ts';
import { Engine } from '../engine.ts';
import type { PathMap } from '../path-map.ts';

const MAX_BYTES = 128 * 1024 * 1024;

/**
 * The reports that a command in a container is told to write into our store. That folder may not be mounted, or not
 * writable for the container's user, so they go to its /tmp and are fetched afterwards.
 */
export class ReportFiles {
  /** Names in the store, by their path in the container. */
  private readonly expected = new Map<string, string>();

  constructor(
    private readonly app: App,
    private readonly container: Container,
    private readonly paths: PathMap,
  ) {}

  /** Rewrites an argument that ends in such a report's path. */
  redirect(argument: string): string {
    const folders = [this.app.workspace.stateFolder, this.app.store.path('').absolute].map((one) => one + path.sep);
    const store = folders.find((folder) => argument.includes(folder));
    if (!store) return argument;
    const start = argument.indexOf(store);
    const file = argument.slice(start);
    if (statOf(file)) return argument;
    const inContainer = `/tmp/web-dev-mcp-${path.basename(file)}`;
    this.expected.set(inContainer, file.slice(store.length).replaceAll(path.sep, '/'));
    return argument.slice(0, start) + inContainer;
  }

  async collect(): Promise<void> {
    const { runner, store } = this.app;
    const fetched = [...this.expected].map(async ([inContainer, name]) => {
      const take = ['exec', '--user=0', this.container.containerId, 'sh', '-c', 'cat "$0" && rm "$0"', inContainer];
      const options = { unlisted: true, captureBytes: MAX_BYTES };
      const { stdout } = await runner.run(this.app.use(Engine).command(take), undefined, options);
      if (stdout.length > 0) await store.write(name, this.paths.toHost(stdout.toString()));
    });
    await Promise.all(fetched);
  }
}
