import { setTimeout as sleep } from 'node:timers/promises';
import { quietly } from '../errors.ts';
import { askSystem, processTable, treeOf } from './process-table.ts';

/** False when the group has no process left. Signal 0 only asks. */
function signalGroup(group: number, signal: NodeJS.Signals | 0): boolean {
  // To the system, -1 means every process and 0 means our own group.
  if (group <= 1) return false;
  return quietly(() => process.kill(-group, signal)) ?? false;
}

/** Ends the process group that `leader` leads, and its descendants: SIGTERM, then SIGKILL after `graceMs`. */
export async function endTree(leader: number, graceMs: number): Promise<void> {
  if (process.platform === 'win32') {
    askSystem('taskkill', ['/pid', String(leader), '/t', '/f']);
    return;
  }
  if (!signalGroup(leader, 0)) return;
  const groups = new Set([leader, ...treeOf(leader).map(({ group }) => group)]);
  const signalAndWait = async (signal: NodeJS.Signals, ms: number): Promise<boolean> => {
    for (const group of groups) signalGroup(group, signal);
    for (const deadline = Date.now() + ms; Date.now() < deadline; await sleep(20)) {
      if (!processTable().some(({ group }) => groups.has(group))) return true;
    }
    return false;
  };
  if (graceMs === 0 || !(await signalAndWait('SIGTERM', graceMs))) await signalAndWait('SIGKILL', 2000);
}
