import { execFileSync } from 'node:child_process';

function liveProcesses() {
  const rows = execFileSync('ps', ['-A', '-ww', '-o', 'pid=,ppid=,state=,args='], { encoding: 'utf8' })
    .trim()
    .split('\n');
  return rows
    .map((row) => /^\s*(\d+)\s+(\d+)\s+(\S+)\s+(.*)$/.exec(row))
    .filter((match) => match && !match[3].startsWith('Z'))
    .map(([, pid, parent, , command]) => ({ pid: Number(pid), parent: Number(parent), command }));
}

export function descendantsOf(ancestor: number) {
  const all = liveProcesses();
  const found = all.filter(({ parent }) => parent === ancestor);
  for (const { pid } of found) found.push(...all.filter(({ parent }) => parent === pid));
  return found;
}

/** The commands of those that are still alive. */
export function survivors(processes: { pid: number }[]) {
  return liveProcesses()
    .filter((live) => processes.some(({ pid }) => pid === live.pid))
    .map(({ command }) => command);
}
