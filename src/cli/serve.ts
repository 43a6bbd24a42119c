import { messageOf } from '../core/errors.ts';
import { readLaunch } from '../core/settings/launch.ts';
import { lines } from '../core/text.ts';
import { serveOnStdio } from '../mcp/stdio.ts';
import { Dispatcher } from '../toolkit/dispatcher.ts';
import type { Host } from '../toolkit/host.ts';
import { dropUnfilledVariables } from './init/variables.ts';
import { signalled, withHost } from './lifetime.ts';
import { EXIT, print } from './terminal.ts';

/** By then a client has the list of tools, and its model has yet to choose one. */
const LOAD_TOOLS_MS = 300;

function workspaceLine(host: Host): string {
  try {
    return `workspace: ${host.app().workspace.root.absolute}`;
  } catch (error) {
    return `warning: ${messageOf(error)}`;
  }
}

async function serveHttp(host: Host): Promise<void> {
  const ended = signalled();
  const { serveOnHttp } = await import('../mcp/http/listen.ts');
  const token = process.env.MCP_HTTP_TOKEN?.trim() || undefined;
  const server = await serveOnHttp(host, token);
  const text = lines(
    `web-dev-mcp is listening on ${server.origin}/mcp`,
    workspaceLine(host),
    token ? 'Clients need the bearer token in MCP_HTTP_TOKEN.' : 'No MCP_HTTP_TOKEN: any local program may connect.',
    host.takeWarnings().map((warning) => `warning: ${warning}`),
  );
  await print(text, process.stderr);
  await ended;
  await server.close();
}

/** Serves until the client leaves or a signal arrives. */
export function run(args: string[]): Promise<number> {
  dropUnfilledVariables(process.env);
  return withHost(readLaunch(args, process.env, process.cwd()), async (host) => {
    setTimeout(() => void host.catalog(), LOAD_TOOLS_MS).unref();
    await (host.settings.http ? serveHttp(host) : Promise.race([serveOnStdio(new Dispatcher(host)), signalled()]));
    return EXIT.ok;
  });
}
