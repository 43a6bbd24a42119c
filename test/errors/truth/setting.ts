import { connect, type Server } from '../../support/client.ts';
import type { Files } from '../../support/files.ts';

// Imports no test runner, because the benchmark's truth row plays the same situations.

export interface Scene extends Server {
  root: string;
  /** Of the dev server, unless the setting starts none. */
  url: string;
}

/** An app, and situations in it where a reply could easily say what is not so. They share one server, in order. */
export interface Setting {
  name: string;
  /** A prepared app that the files are written over. */
  app?: () => Promise<string>;
  files: Files | (() => Promise<Files>);
  /** For situations that start the dev server themselves, or need none. */
  startsNoServer?: boolean;
  /** The server's flags. */
  flags?: string[];
  /** Each fails, through `node:assert`, on a false statement or a missing true one. */
  situations: Record<string, (scene: Scene) => Promise<void>>;
}

export async function stage(
  setting: Setting,
  makeFolder: (files: Files, app: string | undefined) => string,
): Promise<Scene> {
  const files = typeof setting.files === 'function' ? await setting.files() : setting.files;
  const root = makeFolder(files, await setting.app?.());
  const server = await connect({ root, flags: setting.flags });
  const url = setting.startsNoServer ? '' : (await server.call('start_dev_server')).data.url;
  return { ...server, root, url };
}
