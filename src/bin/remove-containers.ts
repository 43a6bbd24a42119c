import { spawnSync } from 'node:child_process';

// Removes every container with a label. It is a program of its own so that the watchdog can run it after SIGKILL.

const [program = 'docker', label = ''] = process.argv.slice(2);

function docker(...args: string[]): string[] {
  const { stdout } = spawnSync(program, args, { encoding: 'utf8', timeout: 20_000, windowsHide: true });
  return stdout?.match(/\S+/g) ?? [];
}

const ids = docker('ps', '--all', '--quiet', '--filter', `label=${label}`);
if (ids.length > 0) {
  // A moment for a database to close its files.
  docker('stop', '-t', '2', ...ids);
  docker('rm', '--force', ...ids);
}
