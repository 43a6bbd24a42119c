import { secretsAmong, type Secret, type Variable } from './known-secrets.ts';
import { looksGenerated } from './plain-values.ts';
import { ValueMask } from './value-mask.ts';

// The settings of package managers and MCP clients. They are read as text, whether JSON, YAML, TOML or INI, so that a hunk
// of a diff and a file with a syntax error are understood too.

const TOOL_CONFIG =
  /(?:^|\/)(?:\.yarnrc(?:\.ya?ml)?|\.?bunfig\.toml|\.npmrc|\.pypirc|\.sentryclirc|\.?(?:[\w-]+[._-])?mcp(?:[._-][\w-]+)?\.(?:jsonc?|ya?ml|toml)|claude_desktop_config\.json|\.claude\.json|opencode\.jsonc?|\.(?:claude|codex|gemini|cursor|zed|continue|qwen|bundle|docker)\/(?:settings|config)(?:\.local)?(?:\.(?:json|toml|ya?ml))?)$/i;
const STRING = String.raw`"((?:[^"\\\n]|\\.){0,5000})"|'([^'\n]{0,5000})'`;
const SETTINGS = [
  // key: "value", "key": "value", key = 'value', and the arguments "--key", "value"
  String.raw`(?<![\w.-])([\w.-]{1,80})(?:["']?[ \t]{0,40}[:=][ \t]{0,40}|(?<=["']--[\w-]{1,80})["'],[\s+-]{0,80}|" )(?=${STRING})`,
  // key: value and key=value, also inside a string: "--key=value", "Authorization: Bearer value"
  String.raw`(?<![\w.-])([\w.-]{1,80})(?:[ \t]{0,40}=[ \t]{0,40}|:[ \t]{1,40})((?:Bearer |Basic )?[^\s"'[{][^\s"']{0,5000})`,
  String.raw`()(?<![\w+])([a-z][a-z\d+]{1,20}:\/\/[^\s"']{1,5000})`,
].map((pattern) => new RegExp(pattern, 'g'));

/** Such a file is committed and edited like any other, and may hold a token all the same. */
export function isToolConfig(path: string): boolean {
  return TOOL_CONFIG.test(path.replaceAll('\\', '/'));
}

function settingsIn(text: string): Variable[] {
  return SETTINGS.flatMap((pattern) =>
    [...text.matchAll(pattern)].map(([, key = '', value, single = '']) => ({ key, value: value ?? single })),
  );
}

/** Bundler and Composer name a login after its host. */
const isHostLogin = ({ key, value }: Variable): boolean =>
  /^BUNDLE_\w+__[A-Z]+$|^[\w-]+(?:\.[\w-]+)*\.(?:com|org|net|io|dev)$/.test(key) && looksGenerated(value, 12);

export function configSecrets(text: string): Secret[] {
  return secretsAmong(
    settingsIn(text).map((setting) => (isHostLogin(setting) ? { ...setting, key: 'token' } : setting)),
  );
}

/** Needs no other file, so it also hides a token that has since been taken out. */
export function maskToolConfig(text: string): string {
  return new ValueMask(configSecrets(text), 'source').apply(text);
}
