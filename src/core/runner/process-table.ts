import { execFileSync } from 'node:child_process';
import { readFileSync, readlinkSync } from 'node:fs';
import { codeOf, quietly } from '../errors.ts';
import { entriesOf } from '../files.ts';

export interface ProcessEntry {
  pid: number;
  parent: number;
  group: number;
}

export const HAS_PROC = process.platform === 'linux';

/** Asks a system utility about processes or sockets. Undefined when it is not installed. */
export function askSystem(program: string, args: string[]): string | undefined {
  try {
    return execFileSync(program, args, { encoding: 'utf8', stdio: 'pipe', timeout: 5000, windowsHide: true });
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    // lsof exits 1 when any of the pids has gone or has no match, and has printed the right answer for the rest.
    return error instanceof Error && 'stdout' in error && typeof error.stdout === 'string' ? error.stdout : '';
  }
}

/** A file under /proc, which may vanish at any moment. */
export function readProc(name: string, read: (file: string, encoding: 'utf8') => string = readFileSync): string {
  return quietly(() => read(`/proc/${name}`, 'utf8')) ?? '';
}

/** Every live process. Zombies are left out: in a container without an init they are never reaped. */
export function processTable(): ProcessEntry[] {
  const rows = HAS_PROC
    ? entriesOf('/proc')
        .filter(({ name }) => /^\d+$/.test(name))
        .map(({ name }) => `${name} ${readProc(`${name}/stat`).replace(/^.*\) /s, '')}`)
    : (askSystem('ps', ['-A', '-o', 'pid=,state=,ppid=,pgid=']) ?? '').split('\n');
  return rows.flatMap((row) => {
    const [pid, state, parent, group] = row.trim().split(/\s+/, 4);
    return group && !state?.startsWith('Z') ? [{ pid: Number(pid), parent: Number(parent), group: Number(group) }] : [];
  });
}

/**
 * The processes of a group and all their descendants, also those that have moved to a group of their own. With `evenIfLed`,
 * of a process that leads no group, its descendants alone: its group is that of whoever started it.
 */
export function treeOf(leader: number, evenIfLed = false): ProcessEntry[] {
  const table = processTable();
  const tree = new Set(table.filter(({ group, pid }) => group === leader || (pid === leader && evenIfLed)));
  const foreign = table.find(({ pid, group }) => pid === leader && group !== leader)?.group;
  for (const member of tree) {
    for (const entry of table)
      if (entry.parent === member.pid || (entry.group === member.group && entry.group !== foreign)) tree.add(entry);
  }
  return [...tree];
}

export function isAlive(pid: number): boolean {
  if (HAS_PROC) return /\) [^Z]/.test(readProc(`${pid}/stat`));
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === 'EPERM';
  }
}

export function workingFolderOf(pid: number): string | undefined {
  if (HAS_PROC) return readProc(`${pid}/cwd`, readlinkSync) || undefined;
  return /^n(.+)$/m.exec(askSystem('lsof', ['-a', '-p', String(pid), '-d', 'cwd', '-Fn']) ?? '')?.[1];
}
