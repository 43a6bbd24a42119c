import { distFile } from '../../core/dist.ts';
import { statOf } from '../../core/files.ts';
import { strings, type JsonObject } from '../../core/json.ts';
import { destinationOf } from '../../core/workspace.ts';
import { separateFlags, settingOf } from '../flags.ts';

export const SERVER_NAME = 'web-dev-mcp';

const STABLE_NODES = ['/opt/homebrew/bin/node', '/usr/local/bin/node', '/usr/bin/node'];

/** The keys of a client's entry that we write. Any others are the user's and stay. */
export interface ServerEntry {
  type?: 'stdio';
  command: string;
  args: string[];
}

/** A kind of configuration file. Both methods throw a ToolError that names `file` if its text is malformed. */
export interface ConfigFormat {
  entryIn(text: string, file: string): JsonObject | undefined;
  withEntry(text: string, file: string, entry: ServerEntry): string;
}

/** This Node by its full path, since desktop clients have a bare PATH. A link that outlasts an upgrade is preferred. */
function nodePath(): string {
  const own = destinationOf(process.execPath);
  return STABLE_NODES.find((link) => statOf(link) && destinationOf(link) === own) ?? process.execPath;
}

/** The server's flags in an entry that is there already. */
export function flagsIn(entry: JsonObject | undefined): string[][] {
  return separateFlags(strings(entry?.args)).flags;
}

/** Starts this very installation. Where several layers of flags set the same thing, the last one wins. */
export function entryWith(type: ServerEntry['type'], ...layers: string[][][]): ServerEntry {
  const chosen = new Map<unknown, string[]>();
  for (const layer of layers) {
    for (const setting of new Set(layer.map(([flag = '']) => settingOf(flag)))) {
      chosen.set(setting, layer.filter(([flag = '']) => settingOf(flag) === setting).flat());
    }
  }
  return { ...(type && { type }), command: nodePath(), args: [distFile('cli.js'), ...[...chosen.values()].flat()] };
}
