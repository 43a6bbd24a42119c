import { z } from 'zod';
import { DOCKER_SETTINGS } from './docker.ts';
import { DOCS_SETTINGS } from './docs.ts';
import { HTTP_SETTINGS } from './http.ts';
import { limit, list, section, text, toggle, type Definition } from './kinds.ts';
import { PHP_SETTINGS } from './php.ts';
import { TAB_SETTINGS } from './tabs.ts';

export const CONFIG_FILE = 'web-dev-mcp.config.json';

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;

const service = z
  .strictObject({
    script: z.string().optional(),
    command: z.array(z.string()).min(1).optional(),
    package: z.string().optional(),
    port: z.int().min(1).max(65_535).optional(),
    target: z.enum(['frontend', 'backend']).optional(),
  })
  .refine(({ script, command }) => !script !== !command, 'needs either "script" or "command"');

export type ServiceSetting = z.infer<typeof service>;

/** Every setting. `maxOutputChars` is the flag `--max-output-chars` and the variable `WEB_DEV_MCP_MAX_OUTPUT_CHARS`. */
export const DEFINITIONS = {
  root: text('path', "The workspace. Default: the client's first root, else the current folder."),
  config: text('path', `The operator's config file. Default: ${CONFIG_FILE} in the root, with fewer rights.`),
  toolsets: list('What tools/list shows: default, all, or names of toolsets.', 'set', ['default']),
  deny: list('Tools or toolsets to remove altogether.', 'set'),
  readOnly: toggle('Remove every tool that can change something.', 'set'),
  structured: toggle('Add structuredContent and outputSchema to replies.'),
  maxOutputChars: limit(10_000, "The cap on one reply's text.", 200),
  callBudgetMs: limit(45_000, 'When a slow call turns into a job.'),
  browserPath: text('path', 'The Chrome, Edge or Chromium to drive.'),
  browserEndpoint: text('text', 'A remote Playwright server or CDP endpoint to use in place of a local browser.'),
  headed: toggle('Show the browser window.'),
  noProbes: toggle(
    'Start dev servers without the probe that sees inside each request, and follow no errors in pages.',
    'set',
  ),
  logDir: text('path', 'A folder outside the workspace that attach_log may read.'),
  maxProcesses: limit(8, 'Long-running processes at one time.'),
  processIdleMs: limit(2 * HOUR, 'A long-running process is stopped after this long unused.'),
  processLifetimeMs: limit(12 * HOUR, 'A long-running process is stopped after this long in all.'),
  commandTimeoutMs: limit(10 * MINUTE, 'The longest a one-shot command may run.'),
  maxDeletedFiles: limit(10, 'Files that one patch may delete.', 0),
  maxDeletedLines: limit(1000, 'Lines that one patch may delete while adding none.', 0),
  allowPrograms: list('Programs to add to the allow-list.'),
  allowDatabaseHosts: list('Hosts that the database tools may reach, besides this machine and compose services.'),
  databaseTimeoutMs: limit(10_000, 'The longest a statement of the database tools may run.'),
  services: section(z.record(z.string(), service), 'Named services, which start_dev_server starts.', 'set'),
  ...TAB_SETTINGS,
  ...PHP_SETTINGS,
  ...DOCKER_SETTINGS,
  ...DOCS_SETTINGS,
  ...HTTP_SETTINGS,
} satisfies Record<string, Definition>;

export type SettingName = keyof typeof DEFINITIONS;
export type Settings = { readonly [Name in SettingName]: (typeof DEFINITIONS)[Name]['fallback'] };

export const SETTING_NAMES = Object.keys(DEFINITIONS) as SettingName[];

export function flagOf(name: string): string {
  return name.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`);
}

export function variableOf(name: string): string {
  return `WEB_DEV_MCP_${name.replace(/[A-Z]/g, '_$&').toUpperCase()}`;
}
