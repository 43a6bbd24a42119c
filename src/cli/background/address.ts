import { createHash } from 'node:crypto';
import { lstatSync, mkdirSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import path from 'node:path';
import { ToolError } from '../../core/errors.ts';
import type { Launch } from '../../core/settings/launch.ts';
import { destinationOf } from '../../core/workspace.ts';

/** A socket's whole path may have about 100 bytes. */
const MAX_TEMPORARY_FOLDER_BYTES = 56;
const OTHERS_RIGHTS = 0o077;

export interface Address {
  socket: string;
  /** The server's stderr. */
  log: string;
}

/** One spelling for each workspace, so that a path through a link finds the same server. */
export function workspaceOf({ settings }: Launch): string {
  return destinationOf(settings.root ?? process.cwd());
}

/** Whoever reaches the socket can run programs as this user, so it lives in a folder that only they can enter. */
function privateFolder(uid: number): string {
  const parent = Buffer.byteLength(tmpdir()) > MAX_TEMPORARY_FOLDER_BYTES ? '/tmp' : tmpdir();
  const folder = path.join(parent, `web-dev-mcp-${uid}`);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const stats = lstatSync(folder);
  if (stats.isDirectory() && stats.uid === uid && (stats.mode & OTHERS_RIGHTS) === 0) return folder;
  throw new ToolError(`${folder} is not a folder that only you can enter. Remove it, or set TMPDIR to another place.`);
}

/** Where the background server of a workspace listens. */
export function addressOf(root: string): Address {
  const uid = process.getuid?.();
  const digest = (text: string): string => createHash('sha256').update(text).digest('hex').slice(0, 16);
  if (uid === undefined) {
    // Windows: the temporary folder is the user's own, and only a pipe's creator may write to it.
    const name = `web-dev-mcp-${digest(homedir() + root)}`;
    return { socket: `\\\\.\\pipe\\${name}`, log: path.join(tmpdir(), `${name}.log`) };
  }
  const base = path.join(privateFolder(uid), digest(root));
  return { socket: `${base}.sock`, log: `${base}.log` };
}
