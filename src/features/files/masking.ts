import { maskEnvFile } from '../../core/secrets/env-file.ts';
import { MASK } from '../../core/secrets/patterns.ts';
import { isEnvFile } from '../../core/secrets/sensitive-files.ts';
import { destinationOf, type Workspace, type WorkspacePath } from '../../core/workspace.ts';

// The dispatcher knows a private key by its first line, which a line range or a hunk may lack. So a file is masked
// whole before any part of it is shown, and every line keeps its number.

const KEY_BLOCK =
  /(-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----)((?:[\w+/=:,.\s\\"'`#*]|-(?!----)){40,16000})(?=-----END )/g;
const KEY_MATERIAL = /[A-Za-z0-9+/=]{4,}/g;
const KEY_FILE = /\.(?:pem|key|p12|pfx|jks|keystore|ppk)$|^id_/i;
const NAME = String.raw`[\w./@ -]{1,60}`;
const LABEL = new RegExp(
  String.raw`^[\s{]{0,80}(?:"${NAME}"|'${NAME}'|${NAME})(?::|[ \t]{0,20}=(?=[ \t]*[^\s=]))[ \t]*`,
);
const STRUCTURE = /^[\s{}[\](),;]*$|^-----[A-Z ]+-----$/;

export function maskKeyBlocks(text: string): string {
  return text.replace(KEY_BLOCK, (block, begin: string, body: string) =>
    /[A-Za-z0-9+/]{32}/.test(body) ? begin + body.replace(KEY_MATERIAL, MASK) : block,
  );
}

/** In a credentials file any value may be the secret, so only names and brackets stay. */
function maskValues(text: string, keepsLabels: boolean): string {
  return text.replace(/[^\r\n]+/g, (line) => {
    const label = (keepsLabels && LABEL.exec(line)?.[0]) || '';
    return STRUCTURE.test(line.slice(label.length)) ? line : label + MASK;
  });
}

/** A whole file's text as it may be shown, line for line. */
export function maskFileText(workspace: Workspace, file: WorkspacePath, text: string): string {
  const withoutKeys = maskKeyBlocks(text);
  if (!workspace.isSensitive(file)) return withoutKeys;
  const name = destinationOf(file.absolute).split(/[\\/]/).at(-1) ?? '';
  return isEnvFile(name) ? maskEnvFile(withoutKeys) : maskValues(withoutKeys, !KEY_FILE.test(name));
}
