import { maskEnvFile } from '../../core/secrets/env-file.ts';
import { MASK } from '../../core/secrets/patterns.ts';
import { isEnvFile } from '../../core/secrets/sensitive-files.ts';
import { isToolConfig, maskToolConfig } from '../../core/secrets/tool-config.ts';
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

function maskKeyBlocks(text: string): string {
  return text.replace(KEY_BLOCK, (block, begin: string, body: string) =>
    /[A-Za-z0-9+/]{32}/.test(body) ? begin + body.replace(KEY_MATERIAL, MASK) : block,
  );
}

const KEY_LINE = /^([-+ \t"'`#*]{0,40})([A-Za-z0-9+/]{63,76}={0,2})(?=(?:\\r)?(?:\\n)?["'`]?[ +.,\\]{0,3}\r?$)/gm;
const LAST_KEY_LINE = /(?<![\w+/=])[A-Za-z0-9+/=]{4,76}(?=[^\n]{0,10}\n[^\n]{0,40}-----END [A-Z ]{0,20}PRIVATE KEY)/g;

/** For excerpts whose file is not at hand: masks each line that has the shape of a private key's body. */
export function maskKeyLines(text: string): string {
  const masked = text.replace(KEY_LINE, (line, lead: string, body: string) =>
    /[a-z]/.test(body) && /[A-Z]/.test(body) ? lead + MASK : line,
  );
  if (!masked.includes('PRIVATE KEY')) return masked;
  return masked.replace(LAST_KEY_LINE, (body) => (MASK.includes(body) ? body : /^\+?/.exec(body)?.[0] + MASK));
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
  if (!workspace.isSensitive(file)) return isToolConfig(file.relative) ? maskToolConfig(withoutKeys) : withoutKeys;
  const name = destinationOf(file.absolute).split(/[\\/]/).at(-1) ?? '';
  return isEnvFile(name) ? maskEnvFile(withoutKeys) : maskValues(withoutKeys, !KEY_FILE.test(name));
}
