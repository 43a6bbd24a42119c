import { textOf, linkStatOf } from '../../core/files.ts';
import type { Masker } from '../../core/secrets/redactor.ts';
import { isToolConfig, maskToolConfig } from '../../core/secrets/tool-config.ts';
import { withoutBom } from '../../core/text.ts';
import { maskFileText, maskKeyLines } from '../files/masking.ts';
import type { Repository } from './repository.ts';

/** More than GitHub takes. */
const MAX_FILE_BYTES = 110 * 1024 * 1024;
const MAX_BINARY_LENGTH = 5 * 1024 * 1024;
/** Their lines look like a private key's. */
const PUBLIC_BLOCK = /-----BEGIN (?:CERTIFICATE|[A-Z ]{0,10}PUBLIC KEY)[A-Z ]{0,10}-----[^-]*/g;

interface Line {
  number: number;
  text: string;
}

function secretLines({ app: { workspace } }: Repository, path: string, masker: Masker): Line[] {
  const file = workspace.find(path);
  // Of a link git stores only where it leads.
  if (!file || !linkStatOf(file.absolute)?.isFile()) return [];
  const content = textOf(file.absolute, MAX_FILE_BYTES) ?? '';
  if (content.length > MAX_BINARY_LENGTH && content.includes('\0')) return [];
  const text = content.replace(PUBLIC_BLOCK, (block) => block.replace(/^[A-Za-z\d+/=]{1,76}(?=\r?$)/gm, ''));
  // Of an .npmrc a reply shows no value at all, secret or not.
  const own = isToolConfig(path) ? maskToolConfig(text) : maskFileText(workspace, file, text);
  const shown = masker.text(maskKeyLines(own)).split('\n');
  return text
    .split('\n')
    .flatMap((line, index) => (line.trim() === shown[index]?.trim() ? [] : { number: index + 1, text: line.trim() }));
}

async function linesOf(repository: Repository, args: string[]): Promise<string[]> {
  const { stdout } = await repository.attempt(args, MAX_FILE_BYTES);
  return withoutBom(stdout.toString()).split('\n');
}

/** `file:line` for each line that these files, as they are on disk, would add to HEAD and of which a reply hides a part. */
export async function addedSecrets(repository: Repository, files: string[]): Promise<string[]> {
  const masker = repository.app.redactor.masker('source');
  const places: string[] = [];
  let moved: Set<string> | undefined;
  for (const file of files) {
    const found = secretLines(repository, file, masker);
    if (found.length === 0) continue;
    // A renamed file brings the lines of one that is gone.
    const gone = [
      'diff',
      '--no-ext-diff',
      '--no-textconv',
      '--no-color',
      '--no-renames',
      '--diff-filter=D',
      'HEAD',
      '--',
      '.',
    ];
    moved ??= new Set((await linesOf(repository, gone)).map((line) => line.slice(1).trim()));
    const committed = await linesOf(repository, ['cat-file', 'blob', `HEAD:./${file}`]);
    const old = new Set(committed.map((line) => line.trim()));
    for (const { number, text } of found) if (!old.has(text) && !moved.has(text)) places.push(`${file}:${number}`);
  }
  return places;
}

export function secretsInMessage(repository: Repository, message: string): string[] {
  const shown = repository.app.redactor.masker('source').text(message).split('\n');
  return message
    .split('\n')
    .flatMap((line, index) => (line === shown[index] ? [] : `line ${index + 1} of the message`));
}
