import { existsSync, fstatSync, openSync, readFileSync, renameSync, statSync, writeSync } from 'node:fs';
import path from 'node:path';
import {
  ORDERS_FILE,
  RECORDS_BYTES,
  RECORDS_FILE,
  type ProbeOrders,
  type ProbeRecord,
} from '../../../project/abilities/probe.ts';
import { closeFile, epochTime } from './clock.ts';
import { safely } from './patch.ts';

const NO_ORDERS: ProbeOrders = { mocks: [], trace: false, watches: [] };

let files = { folder: '', records: '', orders: '' };
let current = { version: '', orders: NO_ORDERS };

export function openChannel(folder: string): void {
  files = { folder, records: path.join(folder, RECORDS_FILE), orders: path.join(folder, ORDERS_FILE) };
  write({ time: epochTime() });
}

export function channelFolder(): string {
  return files.folder;
}

/** Whether a server has listened in this process. Until then, every hook lets calls pass untouched. */
export function isAwake(): boolean {
  return files.folder !== '';
}

/** False once the folder is gone, and nobody listens. */
export function isHeard(): boolean {
  return existsSync(files.folder);
}

/** Opens the file each time: other processes share it, and any of them may rotate it. */
export function write(record: ProbeRecord): void {
  safely(() => {
    const file = openSync(files.records, 'a', 0o600);
    try {
      writeSync(file, `${JSON.stringify(record)}\n`);
      if (fstatSync(file).size > RECORDS_BYTES && statSync(files.records).size > RECORDS_BYTES)
        renameSync(files.records, `${files.records}.1`);
    } finally {
      closeFile(file);
    }
  });
}

/** As they were last read. */
export function orders(): ProbeOrders {
  return current.orders;
}

export function refreshOrders(): ProbeOrders {
  safely(() => {
    const stats = statSync(files.orders, { throwIfNoEntry: false });
    // Two quick orders can share an inode, a size and a time, so only the text tells.
    const version = stats ? readFileSync(files.orders, 'utf8') : '';
    if (version === current.version) return;
    current = { version, orders: { ...NO_ORDERS, ...(JSON.parse(version || '{}') as Partial<ProbeOrders>) } };
  });
  return current.orders;
}
