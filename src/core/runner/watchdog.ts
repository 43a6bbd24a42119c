import { spawn, spawnSync } from 'node:child_process';
import type { Socket } from 'node:net';
import { createInterface } from 'node:readline';
import { distFile } from '../dist.ts';
import { endTree } from './end-tree.ts';

/** What to undo if the server dies: a process tree to end, or a command to run. */
export type Cleanup = { leader: number } | { command: [program: string, ...args: string[]] };

interface Order {
  id: number;
  cleanup?: Cleanup;
}

const GRACE_MS = 2000;
const COMMAND_TIMEOUT_MS = 60_000;

/** The server's end of a pipe to a small process that outlives it. Nothing else can clean up after SIGKILL. */
export class Watchdog {
  private pipe?: Socket;
  private readonly standing = new Map<number, Cleanup>();
  private lastId = 0;

  /** Gives a function that withdraws the cleanup. */
  guard(cleanup: Cleanup): () => void {
    const id = ++this.lastId;
    this.pipe ??= this.launch();
    this.standing.set(id, cleanup);
    this.send({ id, cleanup });
    return () => {
      this.standing.delete(id);
      this.send({ id });
    };
  }

  private send(order: Order): void {
    this.pipe?.write(`${JSON.stringify(order)}\n`);
  }

  private launch(): Socket {
    const child = spawn(process.execPath, [distFile('watchdog.js')], {
      detached: true,
      stdio: ['pipe', 'ignore', 'ignore'],
      windowsHide: true,
    });
    const lost = (): void => (this.pipe = undefined);
    child.on('error', lost).on('exit', lost).unref();
    this.pipe = (child.stdin as Socket).on('error', lost).unref();
    for (const [id, cleanup] of this.standing) this.send({ id, cleanup });
    return this.pipe;
  }
}

/** The watchdog's own program: collects orders until the pipe closes, then carries out those that stand. */
export async function keepWatch(pipe: NodeJS.ReadableStream): Promise<void> {
  const standing = new Map<number, Cleanup>();
  for await (const line of createInterface({ input: pipe })) {
    const { id, cleanup } = JSON.parse(line) as Order;
    if (cleanup) standing.set(id, cleanup);
    else standing.delete(id);
  }
  const cleanups = [...standing.values()];
  await Promise.all(cleanups.flatMap((cleanup) => ('leader' in cleanup ? [endTree(cleanup.leader, GRACE_MS)] : [])));
  for (const [program, ...args] of cleanups.flatMap((cleanup) => ('command' in cleanup ? [cleanup.command] : []))) {
    spawnSync(program, args, { stdio: 'ignore', timeout: COMMAND_TIMEOUT_MS, windowsHide: true });
  }
}
