import { isObject } from '../core/json.ts';
import { readLaunch } from '../core/settings/launch.ts';
import { lines } from '../core/text.ts';
import { Dispatcher } from '../toolkit/dispatcher.ts';
import type { LeanSchema } from '../toolkit/schema.ts';
import type { Arguments } from '../toolkit/tool.ts';
import { catalog } from '../tools/index.ts';
import { takeSwitches } from './flags.ts';
import { signalled, withHost } from './lifetime.ts';
import { callFromShell, printReply, type ShellReply } from './shell-call.ts';
import { EXIT, showProgress } from './terminal.ts';
import { readToolLine } from './tool-arguments.ts';

type Call = (tool: string, args: Arguments) => Promise<ShellReply>;

/** `--paths /a,/b` is how a person writes a list. */
function withListsSplit(args: Arguments): Arguments {
  const split = (item: unknown): unknown => (typeof item === 'string' ? item.split(',') : item);
  return Object.fromEntries(
    Object.entries(args).map(([name, value]) => [name, Array.isArray(value) ? value.flatMap(split) : value]),
  );
}

function isHealthy({ data }: ShellReply): boolean {
  return isObject(data) && data.ok === true;
}

async function checkApp(call: Call, startArgs: Arguments, checkArgs: Arguments): Promise<ShellReply> {
  if (checkArgs.url === undefined) {
    showProgress('starting the app');
    const started = await call('start_dev_server', startArgs);
    if (started.isError) return { ...started, text: lines('FAIL, the app did not start', started.text) };
  }
  showProgress('visiting its pages');
  return call('check_routes', checkArgs);
}

/** Starts the app, visits its pages and stops it, all in this process: nothing is left running. */
export async function run(commandLine: string[]): Promise<number> {
  const { on, rest } = takeSwitches(commandLine, 'json');
  const [start, check] = [catalog.entry('start_dev_server'), catalog.entry('check_routes')];
  const line = readToolLine(rest, { properties: { ...check.schema.properties, ...start.schema.properties } });
  const given = Object.entries(withListsSplit(line.args));
  const takes = ({ properties = {} }: LeanSchema, name: string): boolean => Object.hasOwn(properties, name);
  const startArgs = Object.fromEntries(given.filter(([name]) => takes(start.schema, name)));
  const checkArgs = Object.fromEntries(
    given.filter(([name]) => takes(check.schema, name) || !takes(start.schema, name)),
  );
  start.parse(startArgs);
  check.parse(checkArgs);

  return withHost(readLaunch([...line.serverFlags, '--structured'], process.env, process.cwd()), async (host) => {
    host.offerRoot(undefined);
    host.app();
    const dispatcher = new Dispatcher(host);
    const cancel = new AbortController();
    const call: Call = (tool, args) =>
      callFromShell(dispatcher, { tool, args, toTheEnd: true }, cancel.signal, showProgress);
    const outcome = await Promise.race([checkApp(call, startArgs, checkArgs), signalled()]);
    cancel.abort();
    if (typeof outcome === 'number') return outcome;
    return (await printReply(outcome, on.has('json'))) || (isHealthy(outcome) ? EXIT.ok : EXIT.failed);
  });
}
