import path from 'node:path';
import type { App } from '../../core/app.ts';
import type { Call } from '../../core/call.ts';
import { ToolError } from '../../core/errors.ts';
import { statOf } from '../../core/files.ts';
import { stringEntries, tryParseJson } from '../../core/json.ts';
import { clip } from '../../core/text.ts';
import { destinationOf, isInside, type Workspace } from '../../core/workspace.ts';
import { Engine } from './engine.ts';

export const LOOPBACK = '127.0.0.1';
export const MIB = 1024 * 1024;

const PORT_MAPPING = /^(?:(\[[^\]]*\]|[^:]*[.a-z][^:]*):)?(?:(\d*):)?(\d+)(\/(?:tcp|udp))?$/;
const UNITS = { '': 1, k: 1024, m: MIB, g: 1024 * MIB };

const quoted = (text: string): string => JSON.stringify(clip(text, 200));

/** Why a path of the host may not be mounted, as the end of a sentence that starts with that path. */
export function mountProblem(workspace: Workspace, source: string): string | undefined {
  if (/docker\.sock$|docker_engine$/.test(source)) return 'is the Docker socket';
  const found = workspace.find(source);
  if (!found) {
    const isLink = isInside(workspace.root.absolute, path.resolve(workspace.root.absolute, source));
    return `${isLink ? 'leads through a link out of' : 'is outside'} the workspace`;
  }
  if (statOf(found.absolute)?.isSocket()) return "is a socket, which may be Docker's";
  const socket = /^unix:\/\/(.+)/.exec(process.env.DOCKER_HOST ?? '')?.[1];
  return socket && isInside(destinationOf(found.absolute), destinationOf(socket))
    ? 'holds the Docker socket'
    : undefined;
}

/** A named volume's options can make it a mount of any folder or device of the host. */
export function volumeProblem(workspace: Workspace, options: Record<string, string>): string | undefined {
  const { device = '' } = options;
  const isOfHost = path.isAbsolute(device) || /bind/.test(options.o ?? '');
  const problem = isOfHost ? mountProblem(workspace, device) : undefined;
  return problem && `mounts ${device}, which ${problem}`;
}

/** Like `volumeProblem`, for a volume that the engine may have already. */
export async function existingVolumeProblem(app: App, name: string, call?: Call): Promise<string | undefined> {
  const { stdout } = await app
    .use(Engine)
    .ask(['volume', 'inspect', '--format', '{{json .Options}}', '--', name], call);
  return volumeProblem(app.workspace, stringEntries(tryParseJson(stdout.toString())));
}

/** `8080:80` as the value of `--publish`, on loopback. Without a host port the engine picks one. */
export function loopbackPort(mapping: string): string {
  const [, address, host = '', container, protocol = ''] = PORT_MAPPING.exec(mapping) ?? [];
  if (!container || Number(container) < 1 || [host, container].some((port) => Number(port) > 65_535)) {
    throw new ToolError(`${quoted(mapping)} is not a port mapping. Write "8080:80", or "80" for any free port.`);
  }
  if (address && ![LOOPBACK, 'localhost', '[::1]'].includes(address)) {
    throw new ToolError(
      `Refused: ${quoted(mapping)} is not on loopback. Leave the address out: "${host}:${container}".`,
    );
  }
  return `${address === '[::1]' ? address : LOOPBACK}:${host}:${container}${protocol}`;
}

/** `./src:/app:ro` or `data:/var/lib/data`, as the value of `--mount`. */
export async function checkedMount(app: App, volume: string, call: Call): Promise<string> {
  const [, source, target, mode] = /^(.+):(\/[^:]*)(?::(ro|rw))?$/s.exec(volume) ?? [];
  if (!source || !target) {
    throw new ToolError(
      `${quoted(volume)} is not a mount. Write "./src:/app", "./src:/app:ro" or "volume-name:/data".`,
    );
  }
  const isNamed = /^[a-z\d][\w.-]+$/i.test(source);
  const hostPath = source.replace(/^~/, '/~');
  const problem = isNamed ? await existingVolumeProblem(app, source, call) : mountProblem(app.workspace, hostPath);
  if (problem) throw new ToolError(`Refused: ${quoted(source)} ${problem}. Mount only files of the workspace.`);
  const from = isNamed ? source : destinationOf(app.workspace.resolve(source).absolute);
  if (!isNamed && !statOf(from)) throw new ToolError(`${quoted(source)} does not exist. Create it before mounting it.`);
  const fields = [`type=${isNamed ? 'volume' : 'bind'}`, `source=${from}`, `target=${target}`];
  // The value is read as CSV, where a comma in a path would start another option.
  return [...fields, ...(mode === 'ro' ? ['readonly'] : [])]
    .map((field) => `"${field.replaceAll('"', '""')}"`)
    .join(',');
}

/** Refuses a bare name, for which Docker would pass on this server's own variable. Secrets are masked from now on. */
export function checkedVariables(app: App, pairs: string[]): string[] {
  const entries = pairs.map((pair) => {
    const [, key, value = ''] = /^([^=\s]+)=(.*)$/s.exec(pair) ?? [];
    if (key === undefined) throw new ToolError(`${quoted(pair)} is not a variable. Write NAME=value.`);
    return { key, value };
  });
  app.redactor.learnAmong(entries);
  return pairs;
}

/** `512m` in bytes. */
export function bytesOf(size: string): number {
  const [, amount, unit = ''] = /^(\d+(?:\.\d+)?) ?([kmg]?)(?:i?b)?$/.exec(size.toLowerCase()) ?? [];
  const bytes = Math.round(Number(amount) * UNITS[unit as keyof typeof UNITS]);
  if (bytes >= 6 * MIB) return bytes;
  throw new ToolError(`${quoted(size)} is not an amount of memory from 6m up. Write 512m or 1g.`);
}
