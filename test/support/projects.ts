import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { afterAll, onTestFinished, vi } from 'vitest';
import { connect, type ConnectOptions } from './client.ts';
import { writeFiles, type Files } from './files.ts';

export * from './files.ts';

const folders: string[] = [];
// A client kills a server that is slow to exit. The watchdog then ends its dev servers, which write as they go.
afterAll(async () => {
  for (const folder of folders) await vi.waitFor(() => rmSync(folder, { recursive: true, force: true }), 30_000);
});

/** A temporary folder with these files, removed when the test file is done. */
export function makeProject(files: Files = {}) {
  const root = realpathSync(mkdtempSync(path.join(tmpdir(), 'web-dev-mcp-test-')));
  folders.push(root);
  writeFiles(root, files);
  return root;
}

/** Inside a test: a server on a new project (or on `options.root`) with these files, closed when the test ends. */
export async function serveProject(files: Files = {}, options: ConnectOptions = {}) {
  const root = options.root ?? makeProject();
  writeFiles(root, files);
  const server = await connect({ ...options, root });
  onTestFinished(() => server.close());
  return { ...server, root };
}
