import * as fs from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll } from 'vitest';
import { connect, type Server } from './client.ts';
import { stateFolderOf } from './state.ts';
import { GIT_ENV } from './git.ts';
import { makeProject, writeFiles, type Files } from './projects.ts';

/** Every file under a folder, one character a byte, without .git and the server's own folder. */
export function contentsOf(root: string) {
  const entries = fs
    .readdirSync(root, { recursive: true, encoding: 'utf8' })
    .map((name) => name.replaceAll(path.sep, '/'));
  const names = entries.filter(
    (name) => !/^\.(git|web-dev-mcp)\//.test(name) && fs.lstatSync(path.join(root, name)).isFile(),
  );
  return Object.fromEntries(names.map((name) => [name, fs.readFileSync(path.join(root, name), 'latin1')]));
}

/** One server for a whole test file, on a folder inside `parent` that each test fills anew with `reset`. */
export function sharedWorkspace() {
  const parent = makeProject();
  const root = path.join(parent, 'app');
  fs.mkdirSync(root);
  let server: Server;
  beforeAll(async () => {
    server = await connect({ root, env: GIT_ENV });
  });
  afterAll(() => server.close());
  return {
    parent,
    root,
    call: (name: string, args: object = {}) => server.call(name, args),
    refusal: (name: string, args: object = {}) => server.refusal(name, args),
    resource: async (uri: string) => ((await server.client.readResource({ uri })).contents[0] as { text: string }).text,
    reset: (files: Files = {}) => {
      const entries = [parent, root].flatMap((folder) => fs.readdirSync(folder).map((name) => path.join(folder, name)));
      for (const entry of entries) if (entry !== root) fs.rmSync(entry, { recursive: true, force: true });
      fs.rmSync(stateFolderOf(root), { recursive: true, force: true });
      writeFiles(root, files);
    },
  };
}
