import { readFile } from 'node:fs/promises';
import { DEFINITIONS, flagOf, SETTING_NAMES } from '../core/settings/definitions.ts';
import type { Definition } from '../core/settings/kinds.ts';
import type { Entry } from '../toolkit/catalog.ts';
import { signatureOf, type LeanSchema } from '../toolkit/schema.ts';
import { prompts, resources, catalog } from '../tools/index.ts';
import { frameworkRows } from './framework-table.ts';

const INTRODUCTION = `# Tool reference

Generated from the definitions by \`npm run reference\`.

Tools marked ★ are in the default \`tools/list\`; \`--toolsets\` lists others. Every tool and alias can be called by name,
listed or not, and \`find_tools\` searches them all. Arguments are camelCase, and snake_case works too. A \`?\` marks an
optional one. The effect is what a tool can do at most: \`--read-only\` leaves only those that \`read\`.`;

const FRAMEWORKS_PAGE = 'docs/frameworks.md';
const REPOSITORY_RIGHTS = { set: 'may set', lower: 'may lower' };

/** Text that Markdown shows as it stands. */
function plain(text: string): string {
  return text.replace(/`[^`]*`|[*<]/g, (match) => (match.length > 1 ? match : `\\${match}`));
}

function table(heads: string[], rows: string[][]): string {
  const line = (cells: string[]): string => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return [heads, heads.map(() => '---'), ...rows].map(line).join('\n');
}

function argumentTable({ properties = {}, required = [] }: LeanSchema): string[] {
  const rows = Object.entries(properties).map(([name, schema]) => [
    `\`${name}${required.includes(name) ? '' : '?'}\``,
    `\`${signatureOf(schema)}\``,
    plain(schema.description ?? ''),
  ]);
  return rows.length > 0 ? [table(['Argument', 'Type', 'Meaning'], rows)] : [];
}

function toolSection({ name, tool, schema }: Entry): string[] {
  const aliases = Object.entries(tool.aliases ?? {}).map(([alias, { input, supplies }]) =>
    input || supplies ? `\`${alias} ${signatureOf(catalog.entry(alias).schema)}\`` : `\`${alias}\``,
  );
  const facts = [
    `Effect: ${tool.effect}.`,
    tool.listed === true && '★',
    typeof tool.listed === 'object' && '★ in a project that uses it.',
    aliases.length > 0 && `Aliases: ${aliases.join(', ')}.`,
  ];
  return [`### ${name}`, plain(tool.description), facts.filter(Boolean).join(' '), ...argumentTable(schema)];
}

function settingRow(name: string, { help, fallback, repository }: Definition): string[] {
  const usual = typeof fallback === 'number' || typeof fallback === 'string' ? `\`${fallback}\`` : '';
  return [`\`--${flagOf(name)}\``, plain(help), usual, repository ? REPOSITORY_RIGHTS[repository] : ''];
}

function referencePage(): string {
  const toolsOf = (toolset: string): Entry[] => catalog.tools.filter((entry) => entry.toolset === toolset);
  const link = ({ name, tool }: Entry): string => `[${name}](#${name})${tool.listed ? ' ★' : ''}`;
  const blocks = [
    INTRODUCTION,
    table(
      ['Toolset', 'Tools'],
      catalog.toolsetNames.map((name) => [name, toolsOf(name).map(link).join(', ')]),
    ),
    ...catalog.toolsetNames.flatMap((name) => [`## ${name}`, ...toolsOf(name).flatMap((entry) => toolSection(entry))]),
    '## Resources',
    table(
      ['URI', 'Holds'],
      resources.map(({ uri, description }) => [`\`${uri}\``, plain(description)]),
    ),
    '## Prompts',
    table(
      ['Prompt', 'Arguments', 'Leads through'],
      prompts.map(({ name, arguments: args, description }) => [
        `\`${name}\``,
        args.map((each) => `\`${each.name}${each.required ? '' : '?'}\``).join(', '),
        plain(description),
      ]),
    ),
    '## Settings',
    'Each flag is also a variable and a key of the config file: `--read-only` is `WEB_DEV_MCP_READ_ONLY` and `"readOnly"`.\n' +
      "The last column says what a repository's own config file, one not named with `--config`, may do.",
    table(
      ['Flag', 'Meaning', 'Default', 'Repository'],
      SETTING_NAMES.map((name) => settingRow(name, DEFINITIONS[name])),
    ),
  ];
  return `${blocks.join('\n\n')}\n`;
}

/** Every name that can be called, with its effect and schema, so that a change to either shows in review. */
function schemaSnapshot(): string {
  const names = catalog.tools.flatMap(({ name, tool }) => [name, ...Object.keys(tool.aliases ?? {})]).toSorted();
  const entries = names.map((name) => {
    const { tool, toolset, schema } = catalog.entry(name);
    return [name, { ...(name === tool.name ? { toolset, effect: tool.effect } : { aliasOf: tool.name }), schema }];
  });
  return `${JSON.stringify(Object.fromEntries(entries), null, 2)}\n`;
}

/** The page as it is written, with its first table made anew. */
async function frameworksPage(): Promise<string> {
  const made = table(['Stack', 'Versions', 'Adds', 'Cannot'], await frameworkRows());
  const page = await readFile(FRAMEWORKS_PAGE, 'utf8');
  return page.replace(/(?<=<!-- prettier-ignore -->\n)(?:\|.*\n)+/, () => `${made}\n`);
}

/** The files that `npm run reference` writes, by their path in the repository. */
export async function generatedFiles(): Promise<Record<string, string>> {
  return {
    'docs/tools.md': referencePage(),
    [FRAMEWORKS_PAGE]: await frameworksPage(),
    'test/cli/schemas.json': schemaSnapshot(),
  };
}
