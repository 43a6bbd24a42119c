import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import path from 'node:path';
import type { App } from '../../core/app.ts';
import { quietly } from '../../core/errors.ts';
import { entriesOf } from '../../core/files.ts';
import type { Command } from '../../core/runner/command.ts';
import { isAlive } from '../../core/runner/process-table.ts';
import { PROBE_VARIABLE } from '../../project/abilities/probe.ts';
import { Frameworks } from '../../project/framework.ts';
import type { Package } from '../../project/package.ts';
import { Channel } from './channel.ts';

/** Beside the workspaces' state folders: records are not masked, and `exec` may have another root than the server. */
function channelsHome(app: App): string {
  return path.join(app.workspace.stateFolder, '../../probes');
}

/** Each is named after the process that owns it. */
export function channelFolders(app: App): string[] {
  return entriesOf(channelsHome(app)).map(({ name }) => path.join(channelsHome(app), name));
}

export function closeChannel({ folder }: Channel): void {
  quietly(() => rmSync(folder, { recursive: true, force: true }));
}

/** Undefined if the state folder cannot be written. */
export function openChannel(app: App): Channel | undefined {
  const parent = channelsHome(app);
  for (const folder of channelFolders(app))
    if (!isAlive(Number.parseInt(path.basename(folder)))) closeChannel(new Channel(folder));
  return quietly(() => {
    mkdirSync(parent, { recursive: true, mode: 0o700 });
    return new Channel(mkdtempSync(path.join(parent, `${process.pid}-`)));
  });
}

/** The command with the probe of every runtime that it may start: a script can run several, and a monorepo's any. */
export async function withProbes(app: App, plain: Command, packages: Package[], { folder }: Channel): Promise<Command> {
  let command: Command = { ...plain, env: { ...plain.env, [PROBE_VARIABLE]: folder } };
  const used = new Set<unknown>();
  for (const framework of app.use(Frameworks).all) {
    const pkg = packages.find(({ frameworks }) => !framework.detect || frameworks.includes(framework));
    const probe = pkg && (await framework.probe?.())?.default;
    if (probe && !used.has(probe)) command = probe(command, { app, pkg, folder });
    used.add(probe);
  }
  return command;
}
