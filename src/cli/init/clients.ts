import { homedir } from 'node:os';
import path from 'node:path';
import type { ConfigFormat } from './entry.ts';
import { jsonConfig } from './json-config.ts';
import { tomlConfig } from './toml-config.ts';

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
    userFile: () => inAppSettings('Claude', 'claude_desktop_config.json'),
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
    nextStep: "Start codex; /mcp shows the server. It reads a project's own file only once you trust that project.",
  },
  {
    name: 'gemini',
    aliases: ['gemini-cli'],
    title: 'Gemini CLI',
    format: jsonConfig('mcpServers'),
    projectFile: '.gemini/settings.json',
    userFile: () => inHome('.gemini', 'settings.json'),
    nextStep: 'Start gemini; /mcp shows the server.',
  },
];
