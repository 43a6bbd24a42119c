import { execa } from 'execa';
import { CLI, userEnvironment } from './client.ts';

/** The command line as a user has it in `cwd`. A run gives its exit code and output, and never throws. */
export function shellIn(cwd: string, env: Record<string, string | undefined> = {}) {
  return (...args: string[]) =>
    execa(process.execPath, [CLI, ...args], {
      cwd,
      env: { ...userEnvironment(), ...env },
      extendEnv: false,
      reject: false,
      stdin: 'ignore',
      all: true,
    });
}

export function isRunning(pid: number) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** A project whose `hold` script writes its pid to `<name>.pid`, prints a line ten times a second, and ends once `<name>.end` exists. */
export const HOLDING_PROJECT = {
  'package.json': { name: 'holder', scripts: { hold: 'node hold.cjs', fail: 'node -e "process.exit(4)"' } },
  'hold.cjs': `const fs = require('node:fs');
const name = process.argv[2];
fs.writeFileSync(name + '.tmp', String(process.pid));
fs.renameSync(name + '.tmp', name + '.pid');
setInterval(() => (fs.existsSync(name + '.end') ? process.exit() : console.log('holding ' + name)), 100);`,
};
