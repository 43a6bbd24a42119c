import { spawnSync } from 'node:child_process';

/** Runs a program with its output shown, and throws unless it succeeds in time. It gets no input, so it cannot prompt. */
export function run([program, ...args], { minutes = 10, ...options } = {}) {
  const { error, status, signal } = spawnSync(program, args, {
    stdio: ['ignore', 'inherit', 'inherit'],
    timeout: minutes * 60_000,
    ...options,
  });
  const command = `\`${[program, ...args].join(' ')}\``;
  if (error?.code === 'ETIMEDOUT') throw new Error(`${command} did not finish in ${minutes} minutes.`);
  if (error) throw new Error(`${command} could not start (${error.code}).`);
  if (status !== 0) throw new Error(`${command} ended with ${signal ?? `exit code ${status}`}.`);
}
