import { spawn, spawnSync } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import { codeOf, ToolError } from '../errors.ts';

// What we start on our own account, outside any workspace. No argument of a tool reaches these.

/** Starts a script of ours that outlives this process. Resolves when it sends its first message, or ends. */
export function startDetached(script: string, args: string[], logFile: string): Promise<void> {
  const log = openSync(logFile, 'w', 0o600);
  const child = spawn(process.execPath, [script, ...args], {
    detached: true,
    windowsHide: true,
    stdio: ['ignore', log, log, 'ipc'],
  });
  closeSync(log);
  return new Promise((resolve) => {
    for (const event of ['message', 'exit', 'error']) child.once(event, () => resolve());
  });
}

/** Runs a program with its output shown, and throws unless it succeeds in time. It gets no input, so it cannot prompt. */
export function runShown([program = '', ...args]: string[], minutes: number): void {
  const { error, status, signal } = spawnSync(program, args, {
    stdio: ['ignore', 'inherit', 'inherit'],
    timeout: minutes * 60_000,
  });
  const command = `\`${[program, ...args].join(' ')}\``;
  if (codeOf(error) === 'ETIMEDOUT') throw new ToolError(`${command} did not finish in ${minutes} minutes.`);
  if (error) throw new ToolError(`${command} could not start (${codeOf(error)}).`);
  if (status !== 0) throw new ToolError(`${command} ended with ${signal ?? `exit code ${status}`}.`);
}

/** The first line that a quick program prints, or undefined if it is missing or fails. */
export function firstLineOf([program = '', ...args]: string[]): string | undefined {
  const { status, stdout } = spawnSync(program, args, { stdio: ['ignore', 'pipe', 'ignore'], timeout: 60_000 });
  return status === 0 ? stdout.toString().trim().split('\n')[0] : undefined;
}
