import { createReadStream } from 'node:fs';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { pipeline, type Readable } from 'node:stream';
import { buffer, text as readText } from 'node:stream/consumers';
import { createGunzip } from 'node:zlib';
import type { App } from '../../core/app.ts';
import type { Call } from '../../core/call.ts';
import { textOf } from '../../core/files.ts';
import { isObject, strings, tryParseJson } from '../../core/json.ts';
import { secretsInFile } from '../../core/secrets/env-secrets.ts';
import { isSensitiveFile } from '../../core/secrets/sensitive-files.ts';
import { isToolConfig } from '../../core/secrets/tool-config.ts';
import { tarFiles } from '../../core/tar.ts';
import type { WorkspacePath } from '../../core/workspace.ts';
import { Engine } from '../../servers/containers/engine.ts';
import { Repository } from '../../source/git/repository.ts';

const MAX_FILE_BYTES = 1024 * 1024;

/** An engine that keeps its images in containerd saves their layers in gzip. */
async function openLayer(file: string): Promise<Readable> {
  const start = await buffer(createReadStream(file, { end: 1 }));
  const layer = createReadStream(file);
  return start.toString('hex') === '1f8b' ? pipeline(layer, createGunzip(), () => {}) : layer;
}

/** The workspace's file that an image holds at this path, under whichever folder it was copied to. */
function originOf({ workspace }: App, roots: string[], name: string, content: string): WorkspacePath | undefined {
  const parts = name.split('/');
  return roots
    .flatMap((root) => parts.flatMap((_, index) => workspace.find(path.join(root, ...parts.slice(index))) ?? []))
    .find((file) => textOf(file.absolute) === content);
}

async function isCommitted(app: App, file: WorkspacePath, call: Call): Promise<boolean> {
  const repository = await Repository.open(app, call).catch(() => undefined);
  const committed = await repository?.attempt(['cat-file', 'blob', `HEAD:./${file.relative}`]);
  return committed?.ok === true && committed.stdout.toString() === textOf(file.absolute);
}

/**
 * Where an image holds the project's secrets: env, key and settings files in any layer, since a deleted one stays in the layer
 * below, and the variables of its build. A file that is committed, such as Symfony's .env, is already shared.
 */
export async function secretsInImage(
  app: App,
  image: string,
  context: string | undefined,
  call: Call,
): Promise<string[]> {
  const { text: mask } = app.redactor.masker('source');
  const roots = [app.workspace.root.absolute, ...(context ? [context] : [])];
  const found = new Set<string>();

  async function scan(layer: Readable): Promise<void> {
    for await (const { header, content } of tarFiles(layer)) {
      const { name, size } = header;
      const isForeign = name.split('/').some((folder) => /^(?:node_modules|vendor|site-packages|gems)$/.test(folder));
      if (isForeign || size === 0 || size > MAX_FILE_BYTES || !(isSensitiveFile(name) || isToolConfig(name))) continue;
      const text = await readText(content);
      const origin = originOf(app, roots, name, text);
      // A base image brings keys of its own, such as those of its tests.
      const isSecret = /\.(?:pem|key)$/.test(name)
        ? origin && (mask(text) !== text || !text.includes('-----BEGIN'))
        : mask(text) !== text || secretsInFile(name, text).some(({ strength }) => strength === 'distinctive');
      if (isSecret && !(origin && (await isCommitted(app, origin, call)))) found.add(path.posix.join('/', name));
    }
  }

  const folder = await mkdtemp(path.join(tmpdir(), 'web-dev-mcp-image-'));
  try {
    const [engine, archive, layerFile] = [app.use(Engine), path.join(folder, 'image'), path.join(folder, 'layer')];
    await engine.carryOut(['save', `--output=${archive}`, image], call);
    let layers: string[] = [];
    for await (const { header, content } of tarFiles(createReadStream(archive))) {
      if (header.name !== 'manifest.json') continue;
      const manifests = tryParseJson(await readText(content));
      if (Array.isArray(manifests)) layers = manifests.filter(isObject).flatMap(({ Layers }) => strings(Layers));
    }
    for await (const { header, content } of tarFiles(createReadStream(archive))) {
      call.signal.throwIfAborted();
      if (!layers.includes(header.name)) continue;
      await writeFile(layerFile, content);
      await scan(await openLayer(layerFile));
    }
    const history = await engine.carryOut(['history', '--no-trunc', '--format={{.CreatedBy}}', image], call);
    if (mask(history) !== history) found.add('its build history (ARG, ENV or RUN)');
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
  return [...found];
}
