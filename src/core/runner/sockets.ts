import { readlinkSync } from 'node:fs';
import { entriesOf } from '../files.ts';
import { askSystem, HAS_PROC, processTable, readProc, treeOf } from './process-table.ts';

export interface Listener {
  pid: number;
  port: number;
}

const TCP_LISTEN = '0A';

function listenersFromProc(pids: number[]): Listener[] {
  const rows = `${readProc('net/tcp')}${readProc('net/tcp6')}`.split('\n').map((row) => row.trim().split(/\s+/));
  const portOfSocket = new Map(
    rows
      .filter((row) => row[3] === TCP_LISTEN)
      .map((row) => [`socket:[${row[9]}]`, Number.parseInt(row[1]?.split(':')[1] ?? '', 16)]),
  );
  return pids.flatMap((pid) =>
    entriesOf(`/proc/${pid}/fd`).flatMap(({ name }) => {
      const port = portOfSocket.get(readProc(`${pid}/fd/${name}`, readlinkSync));
      return port ? [{ pid, port }] : [];
    }),
  );
}

function listenersFromLsof(pids: number[]): Listener[] | undefined {
  const report = askSystem('lsof', ['-a', '-nP', '-iTCP', '-sTCP:LISTEN', '-Fpn', '-p', pids.join(',')]);
  return report?.split(/^p/m).flatMap((section) => {
    const pid = Number.parseInt(section, 10);
    return [...section.matchAll(/^n.*:(\d+)$/gm)].map(([, port]) => ({ pid, port: Number(port) }));
  });
}

function listenersAmong(pids: number[]): Listener[] | undefined {
  if (process.platform === 'win32') return undefined;
  if (pids.length === 0) return [];
  return HAS_PROC ? listenersFromProc(pids) : listenersFromLsof(pids);
}

/** Where a job's processes listen. Undefined where the system cannot tell. */
export function listenersOfTree(leader: number): Listener[] | undefined {
  return listenersAmong(treeOf(leader, true).map(({ pid }) => pid));
}

/** The processes that listen on a port, as far as this user may see them. */
export function listenersOn(port: number): Listener[] {
  return (listenersAmong(processTable().map(({ pid }) => pid)) ?? []).filter((listener) => listener.port === port);
}
