import path from 'node:path';
import type { FileKinds } from '../file-kinds.ts';
import { entriesOf, statOf, textOf } from '../files.ts';
import { envReadings } from './env-readings.ts';
import { secretsAmong, type Secret } from './known-secrets.ts';
import { isEnvFile, isLoginFile } from './sensitive-files.ts';
import { configSecrets, isToolConfig } from './tool-config.ts';

const MAX_DEPTH = 3;
const MAX_FOLDERS = 2000;
/** Fewer are looked at sooner than a watcher answers. */
const MANY_FOLDERS = 100;

/** For a watched folder, a number that stays the same until something in it may have been made, moved or removed. */
export type Layout = (folder: string) => number | undefined;

function holdsSettings(file: string): boolean {
  return isEnvFile(path.basename(file)) || isLoginFile(path.basename(file)) || isToolConfig(file);
}

export function secretsInFile(file: string, text = textOf(file) ?? ''): Secret[] {
  if (isEnvFile(path.basename(file))) return secretsAmong(envReadings(text));
  // A .netrc has no sign between a name and its value.
  return configSecrets(file.endsWith('netrc') ? text.replace(/\bpassword\s+/g, 'password=') : text);
}

/** Remembers what was made from a file or folder until it changes. */
class ByChange<Value> {
  private readonly known = new Map<string, { stamp: string; value: Value; layout?: number }>();

  constructor(private readonly read: (absolute: string) => Value) {}

  get(absolute: string, layout?: number): Value {
    const known = this.known.get(absolute);
    if (layout !== undefined && known?.layout === layout) return known.value;
    const stats = statOf(absolute);
    const stamp = `${stats?.ctimeMs} ${stats?.size}`;
    if (known?.stamp === stamp) {
      known.layout = layout ?? known.layout;
      return known.value;
    }
    if (this.known.size > 2 * MAX_FOLDERS) this.known.clear();
    const value = this.read(absolute);
    // Within one tick of the file system's clock, a second change would leave the same stamp.
    if (Date.now() - (stats?.ctimeMs ?? 0) > 50) this.known.set(absolute, { stamp, value });
    return value;
  }
}

/** The secrets in the project's env, login and tool files as they are now. Costs a stat for each unwatched folder. */
export class EnvSecrets {
  hasManyFolders = false;
  private readonly files = new ByChange(secretsInFile);
  private readonly folders = new ByChange((folder) => {
    const entries = entriesOf(folder).filter((entry) => !this.kinds.foreignFolders.has(entry.name));
    return {
      envFiles: entries.map((entry) => path.join(folder, entry.name)).filter(holdsSettings),
      children: entries.filter((entry) => entry.isDirectory()).map((entry) => path.join(folder, entry.name)),
    };
  });

  constructor(
    private readonly root: string,
    private readonly kinds: FileKinds,
  ) {}

  current(layout?: Layout): Secret[] {
    const files: string[] = [];
    let level = [this.root];
    for (let depth = 0, room = MAX_FOLDERS; depth <= MAX_DEPTH && room > 0; depth++) {
      const listings = level.slice(0, room).map((folder) => this.folders.get(folder, layout?.(folder)));
      files.push(...listings.flatMap(({ envFiles }) => envFiles));
      room -= listings.length;
      this.hasManyFolders = MAX_FOLDERS - room > MANY_FOLDERS;
      level = listings.flatMap(({ children }) => children);
    }
    return files.flatMap((file) => this.files.get(file));
  }
}
