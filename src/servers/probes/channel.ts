import { renameSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { BoundedMap } from '../../core/bounded-map.ts';
import { quietly } from '../../core/errors.ts';
import { readRange, statOf, textOf } from '../../core/files.ts';
import { isObject, tryParseJson } from '../../core/json.ts';
import { ORDERS_FILE, RECORDS_BYTES, RECORDS_FILE, type ProbeOrders } from '../../project/abilities/probe.ts';

const NEWLINE = 10;

/** The folder that one server's probes share with us. */
export class Channel {
  /** How far each file has been read, by what stays the same when it is renamed. */
  private readonly offsets = new BoundedMap<string, number>(4);

  /** `rewrite` turns a container's paths into the workspace's. */
  constructor(
    readonly folder: string,
    private readonly rewrite = (text: string): string => text,
  ) {}

  /** The whole lines that have been added since the last call. */
  read(): string[] {
    const file = path.join(this.folder, RECORDS_FILE);
    return [`${file}.1`, file].flatMap((name) => quietly(() => this.linesOf(name)) ?? []);
  }

  order(orders: ProbeOrders): void {
    const file = path.join(this.folder, ORDERS_FILE);
    const isIdle = !orders.trace && orders.mocks.length + orders.watches.length === 0;
    quietly(() => {
      if (isIdle) return rmSync(file, { force: true });
      writeFileSync(`${file}.${process.pid}`, JSON.stringify({ ...orders, owner: process.pid }));
      renameSync(`${file}.${process.pid}`, file);
    });
  }

  /** The process that gave the orders which stand. */
  orderedBy(): number | undefined {
    const orders = tryParseJson(textOf(path.join(this.folder, ORDERS_FILE), Infinity) ?? '');
    return isObject(orders) && typeof orders.owner === 'number' ? orders.owner : undefined;
  }

  private linesOf(file: string): string[] {
    const stats = statOf(file);
    if (!stats?.isFile()) return [];
    // An inode is soon given out again, but no two files open with the same record.
    const identity = `${stats.ino} ${readRange(file, 0, 80).toString('latin1').split('\n')[0]}`;
    const start = Math.max(this.offsets.get(identity) ?? 0, stats.size - 2 * RECORDS_BYTES);
    const bytes = readRange(file, start, stats.size);
    const end = bytes.lastIndexOf(NEWLINE) + 1;
    this.offsets.set(identity, start + end);
    return end > 0 ? this.rewrite(bytes.toString('utf8', 0, end - 1)).split('\n') : [];
  }
}
