import { createHash } from 'node:crypto';
import { statSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { textOf } from './files.ts';
import { isObject, tryParseJson } from './json.ts';

export const STORE_FOLDER = '.web-dev-mcp';
/** In the workspace's store. It names the state folder, so that a workspace which is moved finds that again. */
export const STATE_LINK = 'state.json';
/** In the state folder. It names the workspace, which tells a move from a copy. */
export const STATE_OWNER = 'workspace.json';

/**
 * What holds credentials, file contents, unmasked output, or anything that a browser saw. A dev server would serve
 * these from the workspace, so they are kept in the state folder. The most sensitive come first, and are moved first.
 */
export const PRIVATE_FOLDERS =
  'logins backups pending downloads screenshots diffs reports lighthouse checks setup'.split(' ');

const FOLDER_NAME = /^[\w-]{1,40}-[0-9a-f]{12}$/;

/** Where the user's programs keep their state, the first choice first. */
export function stateHomes(env = process.env, platform = process.platform): string[] {
  const usual =
    platform === 'win32'
      ? env.LOCALAPPDATA || path.join(homedir(), 'AppData/Local')
      : path.join(homedir(), platform === 'darwin' ? 'Library/Application Support' : '.local/state');
  // The XDG specification has a relative path ignored.
  return env.XDG_STATE_HOME && path.isAbsolute(env.XDG_STATE_HOME) ? [env.XDG_STATE_HOME, usual] : [usual];
}

export function fieldOf(file: string | undefined, field: string): string | undefined {
  const content = file && tryParseJson(textOf(file) ?? '');
  return isObject(content) && typeof content[field] === 'string' ? content[field] : undefined;
}

/** The workspace's own folder under `home`. `link` is the path of its STATE_LINK. Writes nothing. */
export function stateFolderOf(home: string, root: string, link: string | undefined): string {
  const parent = path.join(home, 'web-dev-mcp', 'workspaces');
  const linked = fieldOf(link, 'folder');
  if (linked && FOLDER_NAME.test(linked)) {
    const owner = fieldOf(path.join(parent, linked, STATE_OWNER), 'root') ?? root;
    const isCopy = owner !== root && fieldOf(path.join(owner, STORE_FOLDER, STATE_LINK), 'folder') === linked;
    if (!isCopy) return path.join(parent, linked);
  }
  // The inode tells apart the projects that take turns at one path, as at a container's /workspace.
  const identity = `${root}\0${statSync(root, { bigint: true }).ino}`;
  const name =
    path
      .basename(root)
      .replace(/[^\w-]/g, '_')
      .slice(0, 24) || 'root';
  return path.join(parent, `${name}-${createHash('sha256').update(identity).digest('hex').slice(0, 12)}`);
}
