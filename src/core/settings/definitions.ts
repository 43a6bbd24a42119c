import { z } from 'zod';

export const CONFIG_FILE = 'web-dev-mcp.config.json';

/**
 * What a config file that came with the repository may do to a setting:
 * `set` it freely (it describes the project, or can only tighten), or `lower` it.
 */
type RepositoryRight = 'set' | 'lower';

export interface Definition<Value = unknown> {
  kind: 'switch' | 'number' | 'text' | 'path' | 'list' | 'object';
  schema: z.ZodType<Value>;
  fallback: Value;
  help: string;
  repository?: RepositoryRight;
}

const MAX_TIMER_MS = 2 ** 31 - 1;
const MINUTE = 60_000;
const HOUR = 60 * MINUTE;

function toggle(help: string, repository?: RepositoryRight): Definition<boolean> {
  return { kind: 'switch', schema: z.boolean(), fallback: false, help, repository };
}

function limit(fallback: number, help: string, least = 1): Definition<number> {
  return { kind: 'number', schema: z.int().min(least).max(MAX_TIMER_MS), fallback, help, repository: 'lower' };
}

function text(kind: 'text' | 'path', help: string): Definition<string | undefined> {
  return { kind, schema: z.string().min(1), fallback: undefined, help };
}

function list(help: string, repository?: RepositoryRight, fallback: string[] = []): Definition<string[]> {
  return { kind: 'list', schema: z.array(z.string().min(1)), fallback, help, repository };
}

function section<Value>(
  schema: z.ZodType<Value>,
  help: string,
  repository?: RepositoryRight,
): Definition<Value | undefined> {
  return { kind: 'object', schema, fallback: undefined, help, repository };
}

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
  headed: toggle('Show the browser window.'),
  logDir: text('path', 'A folder outside the workspace that attach_log may read.'),
  maxProcesses: limit(8, 'Long-running processes at one time.'),
  processIdleMs: limit(2 * HOUR, 'A long-running process is stopped after this long unused.'),
  processLifetimeMs: limit(12 * HOUR, 'A long-running process is stopped after this long in all.'),
  commandTimeoutMs: limit(10 * MINUTE, 'The longest a one-shot command may run.'),
  maxDeletedFiles: limit(10, 'Files that one patch may delete.', 0),
  maxDeletedLines: limit(1000, 'Lines that one patch may delete while adding none.', 0),
  allowPrograms: list('Programs to add to the allow-list.'),
  services: section(z.record(z.string(), service), 'Named services, which start_dev_server starts.', 'set'),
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
