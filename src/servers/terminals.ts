import path from 'node:path';
import type { App } from '../core/app.ts';
import { commandText } from '../core/runner/command.ts';
import type { Job } from '../core/runner/job.ts';
import { isAlive } from '../core/runner/process-table.ts';
import { listenersOfTree } from '../core/runner/sockets.ts';
import { Queue } from '../core/waiting.ts';
import { destinationOf, isInside } from '../core/workspace.ts';
import { Project } from '../project/project.ts';
import { followFiles } from './log-files.ts';
import { channelFolders } from './probes/attach.ts';
import { Channel } from './probes/channel.ts';
import { OUTPUT_FILE, terminalIn, type Terminal } from './probes/terminal.ts';
import { Readiness } from './readiness.ts';
import { planOfCommand } from './service-plans.ts';
import { Service } from './service.ts';

const READY_MS = 30_000;
/** Where the system does not tell who listens. */
const GLANCE_MS = 1500;
const HISTORY_BYTES = 256 * 1024;
/** A command that has opened no port after this long, such as a queue worker, is not waited for. */
const STARTING_MS = 15_000;

/** A job that stands for a process of the user's: it ends with that, and stopping it only lets go. */
export function usersJob(app: App, name: string, pid: number): Job {
  const finish = (): void => job.finish({ exitCode: null });
  const job: Job = app.runner.track({ label: `the user's ${name} (pid ${pid})`, pid, halt: finish });
  const watch = setInterval(() => isAlive(pid) || finish(), 1000).unref();
  void job.ended.then(() => clearInterval(watch));
  return job;
}

/** Finds the servers that the user has started in this workspace through `web-dev-mcp exec`. */
export class Terminals {
  private readonly known = new Map<string, Service>();
  private readonly looks = new Queue();

  constructor(private readonly app: App) {}

  /** Attaches to those that are up and not followed yet, and gives them. */
  attachNew(): Promise<Service[]> {
    return this.looks.run(async () => {
      const folders = channelFolders(this.app).filter((folder) => this.known.get(folder)?.job.status !== 'running');
      return (await Promise.all(folders.map((folder) => this.attach(folder)))).flatMap((service) => service ?? []);
    });
  }

  private async attach(folder: string): Promise<Service | undefined> {
    const { app } = this;
    const terminal = terminalIn(folder);
    const root = destinationOf(app.workspace.root.absolute);
    if (!terminal || !isAlive(terminal.pid) || !isInside(root, terminal.cwd)) return undefined;
    const waitMs = this.patienceWith(terminal);
    if (waitMs <= 0) return undefined;
    const pkg = app.use(Project).owning(path.relative(root, terminal.cwd).replaceAll(path.sep, '/') || '.');
    const [program = '', ...args] = terminal.command;
    const typed = { text: commandText({ program, args }), startedAt: terminal.startedAt };
    const plan = { ...(await planOfCommand(app, pkg, terminal.command)), typed };
    const job = usersJob(app, plan.name, terminal.pid);
    const poll = followFiles(
      job,
      () => [path.join(folder, OUTPUT_FILE)],
      () => true,
      HISTORY_BYTES,
    );
    const idle = { signal: new AbortController().signal, progress: (): void => {} };
    const ready = await new Readiness(job, plan, undefined).wait(waitMs, idle);
    if (!('url' in ready)) {
      job.finish({ exitCode: null });
      return undefined;
    }
    poll();
    const service = new Service(app, plan, job, true, new Channel(folder), poll);
    this.known.set(folder, service);
    service.goLive(ready);
    return service;
  }

  private patienceWith({ pid, startedAt }: Terminal): number {
    const [listeners, leftMs] = [listenersOfTree(pid), startedAt + STARTING_MS - Date.now()];
    if (!listeners) return Math.max(leftMs, GLANCE_MS);
    return listeners.length > 0 ? READY_MS : leftMs;
  }
}
