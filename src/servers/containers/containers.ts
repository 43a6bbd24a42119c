import { randomUUID } from 'node:crypto';
import type { App } from '../../core/app.ts';
import type { Call } from '../../core/call.ts';
import { distFile } from '../../core/dist.ts';
import { ToolError } from '../../core/errors.ts';
import type { Job } from '../../core/runner/job.ts';
import { clip, counted, listed } from '../../core/text.ts';
import { Queue } from '../../core/waiting.ts';
import { containersLabelled, isUp, PROJECT_LABEL, stateText, type Container } from './container.ts';
import { Engine } from './engine.ts';
import { commandIn } from './exec.ts';
import { ContainerLogs } from './logs.ts';

export const OWNER_LABEL = 'web-dev-mcp.owner';
/** On the containers of a wrapper's stack, which counts as one: Sail's usual services alone would pass the limit. */
export const STACK_LABEL = 'web-dev-mcp.sail';

const STOP_SECONDS = '5';
const STOPPED_KEPT = 50;

type Cleanup = [program: string, ...args: string[]];

/** The containers that this server started, known by a label. No other container is ever changed through it. */
export class Containers {
  readonly owner = randomUUID();
  /** Counting and starting take turns, so that calls at one time cannot pass the limit together. */
  readonly starts = new Queue();
  private readonly engine: Engine;
  private readonly cleanups = new Map<string, { command: Cleanup; release(): void }>();

  constructor(private readonly app: App) {
    this.engine = app.use(Engine);
  }

  get label(): string {
    return `${OWNER_LABEL}=${this.owner}`;
  }

  owns(container: Container): boolean {
    return container.labels[OWNER_LABEL] === this.owner;
  }

  list(call?: Call): Promise<Container[]> {
    return containersLabelled(this.engine, this.label, call);
  }

  /** By id, the start of an id, name, or compose service. */
  async find(given: string, call?: Call): Promise<Container> {
    const all = await this.list(call);
    const named = all.filter(({ name }) => name === given);
    const [match, ...others] =
      named.length > 0
        ? named
        : all.filter(({ containerId, service }) => service === given || containerId.startsWith(given.slice(0, 12)));
    if (match && others.length === 0) return match;
    const cause = match ? 'names several containers' : 'is not a container that this server started';
    const known = all.map(({ containerId, name }) => `${containerId} (${name})`);
    throw new ToolError(`"${clip(given, 80)}" ${cause}. ${all.length ? `Ours: ${listed(known)}.` : 'It has none.'}`);
  }

  /** Refuses `count` more containers beside `others`, if that passes the limit. */
  assertRoom(others: Container[], count: number): void {
    const { maxContainers } = this.app.settings;
    const running = others.filter(isUp);
    const slots = new Set(running.map(({ labels, name }) => (labels[STACK_LABEL] ? labels[PROJECT_LABEL] : name)));
    if (slots.size + count > maxContainers) {
      const beside = running.length > 0 ? ` beside ${listed(running.map(({ name }) => name))}` : '';
      throw new ToolError(
        `Refused: starting ${counted(count, 'container')}${beside} would pass the limit of ${maxContainers}. ` +
          'Stop one, start fewer, or ask the user to raise --max-containers.',
      );
    }
    if (others.length - running.length >= STOPPED_KEPT) {
      throw new ToolError(`The limit of ${STOPPED_KEPT} stopped containers is reached. Use docker_remove_container.`);
    }
  }

  /** Call before making a container: from then on ours are removed at shutdown, and after SIGKILL. */
  arrangeCleanup(networks: string[] = []): void {
    const docker = this.engine.program;
    const commands: Cleanup[] = [
      [process.execPath, distFile('remove-containers.js'), docker, this.label],
      ...networks.map((network): Cleanup => [docker, 'network', 'rm', '--', network]),
    ];
    for (const command of commands.filter((each) => !this.cleanups.has(each.join(' ')))) {
      this.cleanups.set(command.join(' '), { command, release: this.app.runner.watchdog.guard({ command }) });
    }
  }

  async exec(given: string, words: string[], call: Call, timeoutMs?: number): Promise<Job> {
    const container = await this.find(given, call);
    if (container.status !== 'running') {
      throw new ToolError(`${container.name} is not running (${stateText(container)}). Its log says why.`);
    }
    return (await this.app.runner.run(commandIn(this.app, container, words), call, { timeoutMs })).job;
  }

  async stop(given: string, call: Call): Promise<Container> {
    const { containerId } = await this.find(given, call);
    await this.engine.carryOut(['stop', '-t', STOP_SECONDS, containerId], call);
    return this.find(containerId, call);
  }

  /** Stops them first. Volumes are kept. */
  async remove(containers: Container[], call?: Call, force = false): Promise<void> {
    const ids = containers.filter((container) => this.owns(container)).map(({ containerId }) => containerId);
    if (ids.length === 0) return;
    if (!force) await this.engine.carryOut(['stop', '-t', STOP_SECONDS, ...ids], call);
    await this.engine.carryOut(['rm', '--force', ...ids], call);
    for (const id of ids) this.app.use(ContainerLogs).forget(id);
  }

  async dispose(): Promise<void> {
    for (const { command, release } of this.cleanups.values()) {
      const [program, ...args] = command;
      await this.app.runner.run({ program, args, cwd: this.app.workspace.root }, undefined, { unlisted: true });
      release();
    }
  }
}
