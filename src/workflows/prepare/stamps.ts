import { createHash } from 'node:crypto';
import type { App } from '../../core/app.ts';
import { statOf } from '../../core/files.ts';
import { stringEntries } from '../../core/json.ts';

const FILE = 'setup/stamps.json';

const stampsOf = async (app: App): Promise<Record<string, string>> =>
  stringEntries((await app.store.readJson(FILE, 1))?.stamps);

function stampOf(files: string[]): string {
  const states = files.toSorted().map((file) => [file, statOf(file)?.size, statOf(file)?.mtimeMs]);
  return createHash('sha256').update(JSON.stringify(states)).digest('hex');
}

/** Whether this work has succeeded on these files as they are now. */
export async function isDone(app: App, work: string, files: string[]): Promise<boolean> {
  return (await stampsOf(app))[work] === stampOf(files);
}

export async function markDone(app: App, work: string, files: string[]): Promise<void> {
  await app.store.writeJson(FILE, { version: 1, stamps: { ...(await stampsOf(app)), [work]: stampOf(files) } });
}
