import { ToolError } from '../core/errors.ts';
import { flagOf } from '../core/settings/definitions.ts';
import { readLaunch } from '../core/settings/launch.ts';
import { lines } from '../core/text.ts';
import { VERSION } from '../core/version.ts';
import type { Entry } from '../toolkit/catalog.ts';
import { signatureOf } from '../toolkit/schema.ts';
import { catalog } from '../tools/index.ts';
import { addressOf, workspaceOf } from './background/address.ts';
import { ask, connectTo, startInBackground } from './background/client.ts';
import { takeName, takeSwitches } from './flags.ts';
import { printReply } from './shell-call.ts';
import { newHost } from './lifetime.ts';
import { EXIT, print, showProgress } from './terminal.ts';
import { readToolLine } from './tool-arguments.ts';

function toolHelp({ name, tool, schema }: Entry): string {
  const rows = Object.entries(schema.properties ?? {}).map(([argument, property]) => {
    const usage = `--${flagOf(argument)}${property.type === 'boolean' ? '' : ` ${signatureOf(property)}`}`;
    const notes = [schema.required?.includes(argument) && 'Required.', property.description].filter(Boolean);
    return `  ${usage.padEnd(28)} ${notes.join(' ')}`.trimEnd();
  });
  return lines(`Usage: web-dev-mcp call ${name} [--json]`, tool.description, rows);
}

/** Runs one tool in the workspace's background server, which it starts if need be. Ending this process cancels the call. */
export async function run(commandLine: string[]): Promise<number> {
  const { on, rest } = takeSwitches(commandLine, 'json', 'help');
  const { name, before, after } = takeName(rest);
  if (!name) throw new ToolError('Name a tool: `web-dev-mcp call find_tools` lists them. See `call --help`.');
  const entry = catalog.entry(name);
  if (on.has('help')) {
    await print(toolHelp(entry));
    return EXIT.ok;
  }
  const { args, serverFlags } = readToolLine(after, entry.schema);
  entry.parse(args);

  const flags = [...before, ...serverFlags];
  const launch = readLaunch(flags, process.env, process.cwd());
  const root = workspaceOf(launch);
  const address = addressOf(root);
  let socket = await connectTo(address);
  if (!socket) {
    // Whatever is wrong with the settings or the workspace is said here, where somebody reads it.
    newHost(launch).app();
    showProgress('starting the background server');
    socket = await startInBackground(address, [...flags, '--root', root]);
  }
  const { root: _, ...settings } = launch.settings;
  const call = { tool: name, args, toTheEnd: settings.callBudgetMs === undefined };
  const reply = await ask(
    socket,
    { kind: 'call', version: VERSION, settings, path: process.env.PATH, call },
    showProgress,
  );
  return printReply(reply, on.has('json'));
}
