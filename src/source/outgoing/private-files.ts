import path from 'node:path';
import type { App } from '../../core/app.ts';
import type { Call } from '../../core/call.ts';
import { entriesOf, textOf } from '../../core/files.ts';
import { envEntries } from '../../core/secrets/env-file.ts';
import { isPublicName } from '../../core/secrets/names.ts';
import type { Masker } from '../../core/secrets/redactor.ts';
import { isEnvFile, isSensitiveFile } from '../../core/secrets/sensitive-files.ts';
import { configSecrets, isToolConfig } from '../../core/secrets/tool-config.ts';
import { CONFIG_FILE } from '../../core/settings/definitions.ts';
import { STORE_FOLDER } from '../../core/state-folder.ts';
import { listed } from '../../core/text.ts';
import { Repository } from '../git/repository.ts';

/** A folder that is about to leave the machine, or to go into an image. Paths are from it, with forward slashes. */
export interface Outgoing {
  folder: string;
  /** Whether the program that takes the folder leaves this out by itself, with all that is below it. */
  skips?: (relative: string, isFolder: boolean) => boolean;
}

const INSTALLED = /(?:^|\/)(?:node_modules|vendor|\.?venv)$|(?:^|\/)\.git\/[^/]+$/;
/** Sensitive by name only: code, pictures, translations, what is encrypted, certificates and settings. */
const OFTEN_HARMLESS =
  /\.(?:[cm]?[jt]sx?|map|vue|svelte|php|py|rb|go|rs|css|html|mdx?|svg|png|jpe?g|webp|gif|enc|pem|npmrc)$|(?:^|\/)(?:locales?|lang|i18n|messages|translations)\/|\.git\/config$/i;
const KEY =
  /\.(?:key|p12|pfx|jks|keystore|ppk|netrc|pgpass|pypirc|git-credentials)$|(?:^|\/)auth\.json$|(?:^|\/)\.(?:ssh|aws|gnupg)\//i;

export function isOurs(relative: string): boolean {
  return [STORE_FOLDER, CONFIG_FILE].includes(path.posix.basename(relative));
}

function* entriesUnder({ folder, skips }: Outgoing, prefix = ''): Generator<string> {
  for (const entry of entriesOf(path.join(folder, prefix))) {
    const relative = prefix + entry.name;
    if (skips?.(relative, entry.isDirectory())) continue;
    if (!entry.isDirectory() || isOurs(relative)) yield relative;
    else if (!INSTALLED.test(relative)) yield* entriesUnder({ folder, skips }, `${relative}/`);
  }
}

async function isTracked(app: App, absolute: string, call: Call | undefined): Promise<boolean> {
  const repository = await Repository.open(app, call).catch(() => undefined);
  return (await repository?.attempt(['ls-files', '--error-unmatch', '--', `:(literal)${absolute}`]))?.ok ?? false;
}

/** A build may need a file with a secret's name, so one that shows no secret goes if it is plainly meant to be shared. */
async function isSecret(app: App, masker: Masker, absolute: string, relative: string, call?: Call): Promise<boolean> {
  const text = textOf(absolute) ?? '';
  if (masker.text(text) !== text) return true;
  const isEnv = isEnvFile(path.posix.basename(relative));
  if (isEnv ? envEntries(text).every(({ key }) => isPublicName(key)) : OFTEN_HARMLESS.test(relative)) return false;
  return KEY.test(relative) || !(await isTracked(app, absolute, call));
}

/** What must stay behind: our own folder and config, and the project's secrets. */
export async function privateFiles(app: App, outgoing: Outgoing, call: Call | undefined): Promise<string[]> {
  const masker = app.redactor.masker('source');
  const found: string[] = [];
  for (const relative of entriesUnder(outgoing)) {
    const absolute = path.join(outgoing.folder, relative);
    const isPrivate =
      isOurs(relative) ||
      absolute === app.settings.config ||
      (isToolConfig(relative) && configSecrets(textOf(absolute) ?? '').length > 0) ||
      (isSensitiveFile(relative) && (await isSecret(app, masker, absolute, relative, call)));
    if (isPrivate) found.push(relative);
  }
  return found.toSorted();
}

/** Ours are no news, since no app needs them. */
export function leftOutText(files: string[]): string | undefined {
  const secrets = files.filter((file) => !isOurs(file));
  return secrets.length > 0 ? `left out as private: ${listed(secrets)}` : undefined;
}
