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

/** In the state folder: a probe's records are not masked. Each folder in it is named after the process that owns it. */
export const PROBES_FOLDER = 'probes';

export function closeChannel({ folder }: Channel): void {
  quietly(() => rmSync(folder, { recursive: true, force: true }));
}

/** Undefined if probes are off, or the state folder cannot be written. */
export function openChannel(app: App): Channel | undefined {
  if (app.settings.noProbes) return undefined;
  const parent = app.workspace.inStateFolder(PROBES_FOLDER).absolute;
  for (const { name } of entriesOf(parent))
    if (!isAlive(Number.parseInt(name))) closeChannel(new Channel(path.join(parent, name)));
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
