import path from 'node:path';
import type { FileKinds } from '../file-kinds.ts';
import { entriesOf, statOf, textOf } from '../files.ts';
import { envEntries } from './env-file.ts';
import { isSecretName } from './patterns.ts';
import { isEnvFile } from './sensitive-files.ts';

const MAX_DEPTH = 3;
const MAX_FOLDERS = 2000;

/** The secrets among some variables: the values of secret-named keys, and passwords inside URLs. */
export function secretsAmong(entries: { key: string; value: string }[]): string[] {
  return entries.flatMap(({ key, value }) => {
    if (isSecretName(key)) return [value, value.replace(/^base64:/, ''), ...value.split(/\r?\n|\\n/)];
    return /:\/\/[^\s:/@]*:([^\s/]+)@/.exec(value)?.[1] ?? [];
  });
}

/** Remembers what was made from a file or folder until it changes. */
class ByChange<Value> {
  private readonly known = new Map<string, { stamp: string; value: Value }>();

  constructor(private readonly read: (absolute: string) => Value) {}

  get(absolute: string): Value {
    const stats = statOf(absolute);
    const stamp = `${stats?.ctimeMs} ${stats?.size}`;
    const known = this.known.get(absolute);
    if (known?.stamp === stamp) return known.value;
    if (this.known.size > 2 * MAX_FOLDERS) this.known.clear();
    const value = this.read(absolute);
    // Within one tick of the file system's clock, a second change would leave the same stamp.
    if (Date.now() - (stats?.ctimeMs ?? 0) > 50) this.known.set(absolute, { stamp, value });
    return value;
  }
}

/** The secrets in the project's env files as they are now. Costs one stat a folder, so every reply can ask. */
export class EnvSecrets {
  private readonly files = new ByChange((file) => secretsAmong(envEntries(textOf(file) ?? '')));
  private readonly folders = new ByChange((folder) => {
    const entries = entriesOf(folder).filter((entry) => !this.kinds.foreignFolders.has(entry.name));
    return {
      envFiles: entries.filter((entry) => isEnvFile(entry.name)).map((entry) => path.join(folder, entry.name)),
      children: entries.filter((entry) => entry.isDirectory()).map((entry) => path.join(folder, entry.name)),
    };
  });

  constructor(
    private readonly root: string,
    private readonly kinds: FileKinds,
  ) {}

  current(): string[] {
    const secrets: string[] = [];
    let level = [this.root];
    for (let depth = 0, room = MAX_FOLDERS; depth <= MAX_DEPTH && room > 0; depth++) {
      const listings = level.slice(0, room).map((folder) => this.folders.get(folder));
      secrets.push(...listings.flatMap(({ envFiles }) => envFiles.flatMap((file) => this.files.get(file))));
      room -= listings.length;
      level = listings.flatMap(({ children }) => children);
    }
    return secrets;
  }
}
