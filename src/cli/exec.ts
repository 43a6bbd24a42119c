import { appendFileSync, rmSync, writeFileSync } from 'node:fs';
import { constants } from 'node:os';
import path from 'node:path';
import type { App } from '../core/app.ts';
import { quietly, ToolError } from '../core/errors.ts';
import type { Command } from '../core/runner/command.ts';
import { runInTerminal } from '../core/runner/in-terminal.ts';
import { isAlive } from '../core/runner/process-table.ts';
import { readLaunch } from '../core/settings/launch.ts';
import { destinationOf } from '../core/workspace.ts';
import { ORDERS_FILE } from '../project/abilities/probe.ts';
import { Project } from '../project/project.ts';
import { closeChannel, openChannel, withProbes } from '../servers/probes/attach.ts';
import type { Channel } from '../servers/probes/channel.ts';
import { OUTPUT_FILE, TERMINAL_FILE, type Terminal } from '../servers/probes/terminal.ts';
import { takeName } from './flags.ts';
import { KILLED_BY_SIGNAL, SIGNALS, newHost } from './lifetime.ts';

const OUTPUT_BYTES = 4_000_000;
const ORDERS_CHECK_MS = 1000;

/** Gives the function that copies output to the log, which starts anew when it is full. */
function logIn({ folder }: Channel): (chunk: Buffer) => void {
  const file = path.join(folder, OUTPUT_FILE);
  let size = 0;
  return (chunk) => {
    size = size > OUTPUT_BYTES ? 0 : size;
    quietly(() => (size === 0 ? writeFileSync : appendFileSync)(file, chunk));
    size += chunk.length;
  };
}

/** A mock must not outlive the server of ours that ordered it, even if that was killed. */
function dropOrphanedOrders(channel: Channel): void {
  const owner = channel.orderedBy();
  if (owner && !isAlive(owner)) rmSync(path.join(channel.folder, ORDERS_FILE), { force: true });
}

async function probed(app: App, command: Command, channel: Channel): Promise<Command> {
  return app.settings.noProbes ? command : withProbes(app, command, await app.use(Project).packages(), channel);
}

/** Runs the user's own command in their terminal, with the probes in it and its output copied for our servers. */
export async function run(commandLine: string[]): Promise<number> {
  const end = commandLine.indexOf('--');
  const flags = end < 0 ? takeName(commandLine).before : commandLine.slice(0, end);
  const words = commandLine.slice(end < 0 ? flags.length : end + 1);
  const [program, ...args] = words;
  if (!program) throw new ToolError('exec needs a command, as in: web-dev-mcp exec -- npm run dev');
  const host = newHost(readLaunch(flags, process.env, process.cwd()));
  host.offerRoot(undefined);
  const app = host.app();
  const cwd = app.workspace.find(process.cwd()) ?? app.workspace.root;
  const channel = openChannel(app);
  if (!channel) throw new ToolError('The state folder cannot be written. Set XDG_STATE_HOME to one that can.');
  try {
    const terminal: Terminal = {
      pid: process.pid,
      cwd: destinationOf(cwd.absolute),
      command: words,
      startedAt: Date.now(),
    };
    writeFileSync(path.join(channel.folder, TERMINAL_FILE), JSON.stringify(terminal));
    setInterval(() => quietly(() => dropOrphanedOrders(channel)), ORDERS_CHECK_MS).unref();
    const command = await probed(app, { program, args, cwd }, channel);
    const { exitCode, signal } = await runInTerminal(command, logIn(channel), SIGNALS);
    return exitCode ?? KILLED_BY_SIGNAL + (signal ? constants.signals[signal] : 0);
  } finally {
    closeChannel(channel);
    await host.dispose();
  }
}
