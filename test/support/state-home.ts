import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';

/** Keeps the servers of a test run out of the user's own state folder. Gives the function that cleans up. */
export function setup() {
  const home = realpathSync(mkdtempSync(path.join(tmpdir(), 'web-dev-mcp-state-')));
  process.env.XDG_STATE_HOME = home;
  return () => rmSync(home, { recursive: true, force: true, maxRetries: 5 });
}
