import type { App } from '../../core/app.ts';
import type { Call } from '../../core/call.ts';
import { ToolError } from '../../core/errors.ts';
import type { Job } from '../../core/runner/job.ts';
import { LogObserver } from '../../errors/timeline/log-observer.ts';
import type { Container } from './container.ts';
import { complaintOf, Engine } from './engine.ts';
import { Images } from './images.ts';
import { PathMap } from './path-map.ts';

/** The logs of containers: read on request, and followed into the timeline. */
export class ContainerLogs {
  /** The containers that are dev servers, whose errors the dev server reports. */
  readonly servers = new Set<string>();
  private readonly followers = new Map<string, Job>();

  constructor(private readonly app: App) {}

  /** Both streams in the order they were written. */
  async read({ containerId }: Container, tail: number, call?: Call): Promise<string[]> {
    const command = this.app.use(Engine).command(['logs', '--timestamps', `--tail=${tail}`, containerId]);
    const finished = await this.app.runner.run(command, call, { unlisted: true });
    if (!finished.ok) throw new ToolError(`The log cannot be read: ${complaintOf(finished)}`);
    const stamped = finished.job.output.lines().map((line) => /^(\d{4}-\S+Z) ?(.*)$/s.exec(line) ?? ['', '', line]);
    return stamped.toSorted(([, a = ''], [, b = '']) => a.localeCompare(b)).map(([, , text = '']) => text);
  }

  pathsOf(container: Container): PathMap {
    return new PathMap(this.app.workspace, container, this.app.use(Images).contextOf(container.imageId));
  }

  /** A job that prints the container's log, with the workspace's paths, and ends when the container stops. */
  stream(container: Container, since: number): Promise<Job> {
    const args = ['logs', '--follow', `--since=${since / 1000}`, container.containerId];
    const paths = this.pathsOf(container);
    const remote = { container: container.name, rewrite: (text: string) => paths.toHost(text) };
    return this.app.runner.startUnlisted({ ...this.app.use(Engine).command(args), remote });
  }

  /** Puts the errors that the container logs on the timeline. */
  async follow(container: Container, since = 0): Promise<void> {
    const { containerId, service, name, workingDir } = container;
    if (this.followers.get(containerId)?.status === 'running') return;
    const job = await this.stream(container, this.followers.get(containerId)?.endedAt ?? since);
    this.followers.set(containerId, job);
    const base = this.pathsOf(container).folderAt(workingDir) ?? this.app.workspace.root;
    const review = (): object | undefined => (this.servers.has(containerId) ? undefined : {});
    LogObserver.follow(this.app, job, { name: service ?? name, base, review });
  }

  forget(containerId: string): void {
    void this.followers.get(containerId)?.stop();
    this.followers.delete(containerId);
  }

  /** The containers whose logs are or were followed. */
  ids(): string[] {
    return [...this.followers.keys()];
  }

  /** Gives a function that stops it. */
  watch(changed: (containerId: string) => void): () => void {
    return this.app.runner.onOutput((job) => {
      for (const [containerId, follower] of this.followers) if (follower === job) changed(containerId);
    });
  }
}
