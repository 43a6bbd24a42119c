// Makes a fresh clone ready to run, and says nothing when it already is.
// It runs before anything is installed, so it and scripts/setup/ import only Node's built-ins at the top.
import { fileURLToPath } from 'node:url';
import { ensureBrowser } from './setup/browser.mjs';
import { installDependencies } from './setup/dependencies.mjs';
import { checkNodeVersion } from './setup/node-version.mjs';
import { run } from './setup/run.mjs';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

try {
  checkNodeVersion();
  installDependencies();
  run([process.execPath, 'scripts/build.mjs']);
  await ensureBrowser();
} catch (error) {
  console.error(`Set-up failed: ${error.message}`);
  process.exitCode = 1;
}
