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

export const COMMAND_HELP = {
  init: `Usage: web-dev-mcp init CLIENT [--global] [--print] [server flags]

Adds this server to a client's configuration, and keeps the rest of that file.

  CLIENT     claude-code, claude-desktop, cursor, vscode, codex or gemini
  --global   For all your projects, not only the one in this folder.
  --print    Print the entry and write nothing.

Server flags, such as --read-only or --root DIR, go into the entry.`,

  doctor: `Usage: web-dev-mcp doctor [--fix] [server flags]

Says what is found and what is missing, with the fix for each.

  --fix   Install a browser if there is none.

Exits 1 if something that this workspace needs is missing.`,

  call: `Usage: web-dev-mcp call TOOL [VALUE...] [--argument value...] [--json] [server flags]

Runs any tool. Dev servers and tabs last between calls, in a background server for this
folder (or --root DIR). It exits when idle, or on \`web-dev-mcp stop\`.

  web-dev-mcp call find_tools --query "run the tests"
  web-dev-mcp call start_dev_server
  web-dev-mcp call browser_navigate --url /
  web-dev-mcp call browser_click 'button "Save"'
  web-dev-mcp call browser_fill '{"selector": "label=Email", "value": "a@example.com"}'

  VALUE         The tool's required arguments in order, or all its arguments as one JSON object.
  --json        Print the reply's data in place of its text.
  TOOL --help   Describe that tool.

Repeat an argument to give a list. Write --name=value if the value begins with two dashes.
Exits 1 if the tool failed or its reply begins FAIL, and 2 if the command line is wrong.`,

  stop: `Usage: web-dev-mcp stop [--root DIR]

Ends this folder's background server, and the dev servers and browser that \`call\` started.`,

  exec: `Usage: web-dev-mcp exec [--no-probes] -- COMMAND...

Runs your dev server in your own terminal, with the probe in it and its output passed on.
Agents in this project then see it as they would one that they had started, and never stop it.

  web-dev-mcp exec -- npm run dev

Exits as the command does.`,

  check: `Usage: web-dev-mcp check [--url URL] [--paths /a,/b] [--widths 375,1280] [--json] [server flags]

Starts the app, visits every page in a browser, reports the broken ones, and stops the app.

  --url URL        Check an app that is already running.
  --paths /a,/b    Only these pages.
  --widths N,N     Also look for layout faults at these widths.
  --script NAME    Start the app with this script.
  --package NAME   The package of a monorepo.
  --json           Print the data in place of the text.

Exits 1 if the app does not start or any page is broken.`,
};

export type CommandName = keyof typeof COMMAND_HELP;

export function helpText(): string {
  const flags = SETTING_NAMES.map((name) => {
    const { kind, help, fallback }: Definition = DEFINITIONS[name];
    const usual = typeof fallback === 'number' || typeof fallback === 'string' ? ` Default ${fallback}.` : '';
    return `  ${`--${flagOf(name)}${PLACEHOLDERS[kind]}`.padEnd(28)} ${help}${usual}`;
  });
  return `Usage: web-dev-mcp [COMMAND] [flags]

With no command, serves MCP on stdio, or with --http on HTTP.

Commands (each has its own --help):
  init CLIENT   Add the server to Claude Code, Claude Desktop, Cursor, VS Code, Codex or Gemini CLI.
  doctor        Say what is found and missing; --fix installs a browser.
  call TOOL     Run any tool from a shell. State lasts between calls.
  stop          End what call has started.
  exec -- CMD   Run your dev server in your own terminal, where agents see inside it.
  check         Start the app, visit every page, and exit 1 if anything is broken.

Server flags:
${flags.join('\n')}
  --help, --version

Each flag is also a variable: --read-only is WEB_DEV_MCP_READ_ONLY.
MCP_HTTP_TOKEN is the bearer token of HTTP mode.`;
}
