import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import type { App } from '../../../core/app.ts';
import type { Call } from '../../../core/call.ts';
import { decodeText } from '../../../core/decode.ts';
import { messageOf, ToolError } from '../../../core/errors.ts';
import { entriesOf, statOf } from '../../../core/files.ts';
import { stringEntries, tryParseJson } from '../../../core/json.ts';
import type { Command } from '../../../core/runner/command.ts';
import type { Finished } from '../../../core/runner/runner.ts';
import { tarFiles } from '../../../core/tar.ts';
import { oneLine } from '../../../core/text.ts';
import type { WorkspacePath } from '../../../core/workspace.ts';
import type { Registry } from './dependencies.ts';
import type { PackageFiles } from './doc-files.ts';

export interface Wanted {
  name: string;
  ecosystem: Registry;
  range?: string;
  /** Where the client runs, so that the project's own registry settings apply. */
  cwd: WorkspacePath;
}

const TIMEOUT_MS = 40_000;
const MAX_ARCHIVE_BYTES = 300 * 1024 * 1024;
/** A registry's version or range. A path, URL or Git source is not one: packing those runs their scripts. */
const RANGE = /^[\w^~<>=*][\w.^~<>=*|,+ -]*$/;
const ARCHIVE_FILE = /\.(?:tgz|tar|tar\.gz)$/i;

function commandFor({ name, ecosystem, range = '*', cwd }: Wanted, scratch: string): Command {
  if (!RANGE.test(range) || ARCHIVE_FILE.test(range)) {
    throw new ToolError(`${name} is not installed, and its source is not a registry. Install the dependencies first.`);
  }
  if (ecosystem === 'npm') {
    const quick = ['--fetch-retries=0', '--fetch-timeout=10000', '--no-update-notifier', '--loglevel=error'];
    const args = ['pack', `${name}@${range}`, '--ignore-scripts', '--pack-destination', scratch, ...quick];
    return { program: 'npm', args, cwd };
  }
  const inert = ['--no-interaction', '--no-plugins', '--no-scripts'];
  const args = ['archive', ...inert, '--format=tar', `--dir=${scratch}`, '--file=package', '--', name, range];
  // Composer unpacks under the vendor folder, which it would make in the project.
  return { program: 'composer', args, cwd, env: { COMPOSER_VENDOR_DIR: path.join(scratch, 'vendor') } };
}

function causeOf({ job, reason }: Finished): string {
  const noise = /complete log|^archive \[|^Searching for|^In \S+ line|^npm (?:error|ERR!)\s*(?:\d+)?$/;
  const telling = job.output.lines().filter((line) => line.trim() && !noise.test(line));
  return (
    reason ??
    oneLine(
      telling
        .slice(0, 4)
        .join(' ')
        .replace(/npm (?:error|ERR!) /g, ''),
      300,
    )
  );
}

async function unpack(archive: string, ecosystem: Registry): Promise<PackageFiles> {
  if ((statOf(archive)?.size ?? 0) > MAX_ARCHIVE_BYTES) throw new Error('it is over 300 MB');
  const bytes = await readFile(archive);
  const tar = ecosystem === 'npm' ? await promisify(gunzip)(bytes, { maxOutputLength: MAX_ARCHIVE_BYTES }) : bytes;
  // npm's archives hold one folder, usually `package`.
  const inner = (name: string): string => (ecosystem === 'npm' ? name.slice(name.indexOf('/') + 1) : name);
  const files: PackageFiles = new Map();
  for await (const { header, content } of tarFiles(Readable.from(tar))) {
    const own = await buffer(content);
    files.set(inner(header.name), () => decodeText(own));
  }
  return files;
}

/** Gets a package's archive through the user's own npm or Composer. It runs no scripts and leaves nothing behind. */
export async function fetchPackage(
  app: App,
  wanted: Wanted,
  call: Call,
): Promise<{ version: string; files: PackageFiles }> {
  const scratch = await mkdtemp(path.join(tmpdir(), 'web-dev-mcp-docs-'));
  const failure = (cause: string): ToolError =>
    new ToolError(
      `${wanted.name} is not installed, and ${wanted.ecosystem} could not fetch it: ${cause}\nCheck the name and the network, or install it.`,
    );
  try {
    const finished = await app.runner.run(commandFor(wanted, scratch), call, { timeoutMs: TIMEOUT_MS, unlisted: true });
    const archive = entriesOf(scratch).find((entry) => ARCHIVE_FILE.test(entry.name));
    if (!finished.ok || !archive) throw failure(causeOf(finished));
    const files = await unpack(path.join(scratch, archive.name), wanted.ecosystem).catch((error: unknown) => {
      throw failure(`its archive cannot be read (${messageOf(error)}).`);
    });
    const version =
      wanted.ecosystem === 'npm'
        ? stringEntries(tryParseJson(files.get('package.json')?.() ?? '')).version
        : /(?:selected|exact match) \S+ v?(\S+)\.$/m.exec(finished.job.output.tail(50))?.[1];
    return { version: version ?? 'unknown version', files };
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}
