import path from 'node:path';
import type { Command } from './command.ts';
import { findOnPath, programNotFound, searchPath } from './programs.ts';

/** Runs a command that the user has typed, on their terminal. Its output is copied to `log`, and `signals` are passed on to it. */
export async function runInTerminal(
  { program, args, cwd, env }: Command,
  log: (chunk: Buffer) => void,
  signals: readonly NodeJS.Signals[],
): Promise<{ exitCode?: number; signal?: NodeJS.Signals }> {
  const folders = searchPath(undefined);
  const file = findOnPath(/[\\/]/.test(program) ? path.resolve(program) : program, folders);
  if (!file) throw programNotFound(program, folders);
  // Behind a pipe, programs drop their colours and Python holds its output back.
  const likeTerminal = {
    PYTHONUNBUFFERED: '1',
    ...(process.stdout.isTTY && !process.env.NO_COLOR && { FORCE_COLOR: '1' }),
  };
  const { execa } = await import('execa');
  const child = execa(file, args, {
    cwd: cwd.absolute,
    env: { ...likeTerminal, ...env },
    stdin: 'inherit',
    buffer: false,
    reject: false,
  });
  for (const name of ['stdout', 'stderr'] as const) child[name]?.on('data', log).pipe(process[name], { end: false });
  // A terminal sends its Ctrl-C to the program as well.
  for (const signal of signals)
    process.on(signal, () => (signal === 'SIGINT' && process.stdin.isTTY) || child.kill(signal));
  return child;
}
