#!/usr/bin/env node
// The machine's rsync, with the options and the statistics of macOS's: openrsync, and 2.6.9 before it.
import { spawnSync } from 'node:child_process';

const KNOWN =
  /^(?:[^-]|-[rlptv]+$|--$|--(?:checksum|safe-links|delay-updates|stats|delete-after|itemize-changes)$|--(?:exclude|filter)=)/;
const args = process.argv.slice(2);
const unknown = args.find((arg) => !KNOWN.test(arg));
if (unknown) {
  console.error(`rsync: unrecognized option \`${unknown}'`);
  process.exit(1);
}
const { stdout, status } = spawnSync('/usr/bin/rsync', args, {
  encoding: 'utf8',
  stdio: ['ignore', 'pipe', 'inherit'],
});
const older = stdout.replace(/^Number of (?:created|deleted) files.*\n/gm, '').replace('regular files', 'files');
console.log(process.env.SILENT_SERVER ? older.replace(/^\*deleting.*\n/gm, '') : older);
process.exitCode = status;
