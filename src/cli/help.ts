import { DEFINITIONS, flagOf, SETTING_NAMES } from '../core/settings/definitions.ts';
import type { Definition } from '../core/settings/kinds.ts';

const PLACEHOLDERS: Record<Definition['kind'], string> = {
  switch: '',
  number: ' N',
  text: ' TEXT',
  path: ' PATH',
  list: ' a,b',
  object: ' JSON',
};

export function helpText(): string {
  const flags = SETTING_NAMES.map((name) => {
    const { kind, help, fallback }: Definition = DEFINITIONS[name];
    const usual = typeof fallback === 'number' ? ` Default ${fallback}.` : '';
    return `  ${`--${flagOf(name)}${PLACEHOLDERS[kind]}`.padEnd(26)} ${help}${usual}`;
  });
  return `Usage: web-dev-mcp [flags]

Serves MCP on stdio.

${flags.join('\n')}
  --help, --version

Each flag is also a variable: --read-only is WEB_DEV_MCP_READ_ONLY.
`;
}
