import { readLaunch } from '../core/settings/launch.ts';
import { within } from '../core/waiting.ts';
import { serveOnStdio } from '../mcp/stdio.ts';
import { Catalog } from '../toolkit/catalog.ts';
import { Dispatcher } from '../toolkit/dispatcher.ts';
import { Host } from '../toolkit/host.ts';
import { toolsets } from '../tools/index.ts';

/** After this the watchdog finishes the job. */
const SHUTDOWN_MS = 15_000;

function signalled(): Promise<void> {
  return new Promise((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => resolve());
  });
}

/** Serves until the client leaves or a signal arrives, then ends all that was started. */
export async function serve(args: string[]): Promise<void> {
  const launch = readLaunch(args, process.env, process.cwd());
  const host = new Host(launch, new Catalog(toolsets), process.cwd());
  // A stray failure in a listener must not take the user's dev servers and tabs down with it.
  const report = (error: unknown): void => {
    const text = error instanceof Error ? (error.stack ?? error.message) : String(error);
    process.stderr.write(`web-dev-mcp: ${host.appIfOpen()?.redactor.masker().text(text) ?? text}\n`);
  };
  process.on('unhandledRejection', report).on('uncaughtException', report);
  process.stderr.on('error', () => {});

  await Promise.race([serveOnStdio(new Dispatcher(host)), signalled()]);
  await within(SHUTDOWN_MS, host.dispose());
}
