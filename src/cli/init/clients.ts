import { homedir } from 'node:os';
import path from 'node:path';
import { entriesOf } from '../../core/files.ts';
import { isObject, type JsonObject } from '../../core/json.ts';
import type { ConfigFormat } from './entry.ts';
import { jsonConfig } from './json-config.ts';
import { tomlConfig } from './toml-config.ts';
import { NEEDED_VARIABLES } from './variables.ts';

export interface Client {
  /** As typed on the command line. */
  name: string;
  aliases?: string[];
  title: string;
  format: ConfigFormat;
  /** From the project's folder. Absent for a client that knows no projects. */
  projectFile?: string;
  userFile(): string;
  /** For a client whose entries name their transport. */
  type?: 'stdio';
  /** Flags that it gets unless the user sets them. */
  flags?: string[][];
  /** For a client that withholds variables: the keys that name ours, with what the old entry names kept. */
  passing?(old: JsonObject | undefined): JsonObject;
  nextStep: string;
}

function inHome(...names: string[]): string {
  return path.join(homedir(), ...names);
}

function inAppSettings(...names: string[]): string {
  if (process.platform === 'darwin') return inHome('Library', 'Application Support', ...names);
  if (process.platform === 'win32') return path.join(process.env.APPDATA || inHome('AppData', 'Roaming'), ...names);
  return path.join(process.env.XDG_CONFIG_HOME || inHome('.config'), ...names);
}

/** The build from the Microsoft Store reads a private copy of AppData, and not the real one once that copy exists. */
export function storeSettingsFolder(localAppData: string | undefined): string | undefined {
  const packages = localAppData && path.join(localAppData, 'Packages');
  const own = packages && entriesOf(packages).find(({ name }) => name.startsWith('Claude_'));
  return own ? path.join(packages, own.name, 'LocalCache', 'Roaming') : undefined;
}

function claudeDesktopFile(): string {
  const store = process.platform === 'win32' ? storeSettingsFolder(process.env.LOCALAPPDATA) : undefined;
  return path.join(store ?? inAppSettings(), 'Claude', 'claude_desktop_config.json');
}

export const CLIENTS: Client[] = [
  {
    name: 'claude-code',
    aliases: ['claude'],
    title: 'Claude Code',
    format: jsonConfig('mcpServers'),
    projectFile: '.mcp.json',
    userFile: () => path.join(process.env.CLAUDE_CONFIG_DIR || homedir(), '.claude.json'),
    type: 'stdio',
    nextStep: 'Start claude and approve the server if it asks; /mcp shows it.',
  },
  {
    name: 'claude-desktop',
    title: 'Claude Desktop',
    format: jsonConfig('mcpServers'),
    userFile: claudeDesktopFile,
    // It has no file tools of its own.
    flags: [['--toolsets', 'default,files,flow,git']],
    nextStep: 'Quit Claude Desktop and start it again.',
  },
  {
    name: 'cursor',
    title: 'Cursor',
    format: jsonConfig('mcpServers'),
    projectFile: '.cursor/mcp.json',
    userFile: () => inHome('.cursor', 'mcp.json'),
    type: 'stdio',
    nextStep: "Restart Cursor, and see that the server is on in its settings' MCP section.",
  },
  {
    name: 'vscode',
    aliases: ['vs-code', 'code'],
    title: 'VS Code',
    format: jsonConfig('servers'),
    projectFile: '.vscode/mcp.json',
    userFile: () => inAppSettings('Code', 'User', 'mcp.json'),
    type: 'stdio',
    nextStep: 'Run "MCP: List Servers" in VS Code and start it.',
  },
  {
    name: 'codex',
    title: 'Codex',
    format: tomlConfig,
    projectFile: '.codex/config.toml',
    userFile: () => path.join(process.env.CODEX_HOME || inHome('.codex'), 'config.toml'),
    passing: ({ env_vars: named } = {}) => ({
      env_vars: [...new Set([...(Array.isArray(named) ? (named as unknown[]) : []), ...NEEDED_VARIABLES])],
    }),
    nextStep: "Start codex; /mcp shows the server. It reads a project's own file only once you trust that project.",
  },
  {
    name: 'gemini',
    aliases: ['gemini-cli'],
    title: 'Gemini CLI',
    format: jsonConfig('mcpServers'),
    projectFile: '.gemini/settings.json',
    userFile: () => path.join(process.env.GEMINI_CLI_HOME || homedir(), '.gemini', 'settings.json'),
    passing({ env } = {}) {
      // It withholds only those whose names sound secret.
      const withheld = NEEDED_VARIABLES.filter((name) => /TOKEN|PASSWORD|AUTH|CERT/.test(name));
      return { env: { ...Object.fromEntries(withheld.map((name) => [name, `$${name}`])), ...(isObject(env) && env) } };
    },
    nextStep: 'Start gemini; /mcp shows the server.',
  },
];
