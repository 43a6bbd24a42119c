import { createHash, randomBytes } from 'node:crypto';
import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import { utimes } from 'node:fs/promises';
import { hostname } from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf, ToolError } from './errors.ts';
import { statOf } from './files.ts';
import { duration } from './text.ts';

// Each contender puts down a ticket of its own, and holds the lock if it then sees no other. Unlike one shared lock
// file, a dead holder's ticket can be removed by several waiters at once without one of them removing a live one.

const TICKET = /^([0-9a-f]{8})-(\d+)-[0-9a-f]{8}\.lock$/;
const HEARTBEAT_MS = 2000;
/** For a holder whose process cannot be asked after: one in another container, or whose id was given out again. */
const SILENCE_MS = 30_000;
const PATIENCE_MS = 120_000;

/** Equal for processes that see the same process ids. */
function machineId(): string {
  const namespace = statOf('/proc/self/ns/pid')?.ino;
  return createHash('sha256').update(`${hostname()} ${namespace}`).digest('hex').slice(0, 8);
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === 'EPERM';
  }
}

/** Removes the tickets of the dead on its way. */
function hasRival(folder: string, own: string, machine: string): boolean {
  return readdirSync(folder).some((name) => {
    const [, place, pid] = TICKET.exec(name) ?? [];
    if (!place || name === own) return false;
    const stats = statOf(path.join(folder, name));
    if (!stats?.isFile()) return false;
    if (Math.abs(Date.now() - stats.mtimeMs) < SILENCE_MS && (place !== machine || isRunning(Number(pid)))) return true;
    rmSync(path.join(folder, name), { force: true });
    return false;
  });
}

/** Runs the task while no other process, and no other caller in this one, holds the folder's lock. */
export async function withFolderLock<Result>(folder: string, task: () => Promise<Result>): Promise<Result> {
  const machine = machineId();
  const name = `${machine}-${process.pid}-${randomBytes(4).toString('hex')}.lock`;
  const ticket = path.join(folder, name);
  for (const deadline = Date.now() + PATIENCE_MS; ; await sleep(5 + Math.random() * 30)) {
    if (Date.now() > deadline)
      throw new ToolError(`Another server has been writing to this workspace for ${duration(PATIENCE_MS)}. Try again.`);
    if (hasRival(folder, name, machine)) continue;
    writeFileSync(ticket, '', { flag: 'wx' });
    if (!hasRival(folder, name, machine)) break;
    rmSync(ticket, { force: true });
  }
  const heartbeat = setInterval(() => void utimes(ticket, new Date(), new Date()).catch(() => {}), HEARTBEAT_MS);
  try {
    return await task();
  } finally {
    clearInterval(heartbeat);
    rmSync(ticket, { force: true });
  }
}
