import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { createServer, type Server, type Socket } from 'node:net';
import { isDeepStrictEqual } from 'node:util';
import { codeOf } from '../../core/errors.ts';
import { statOf } from '../../core/files.ts';
import { flagOf, SETTING_NAMES, type Settings } from '../../core/settings/definitions.ts';
import { readLaunch } from '../../core/settings/launch.ts';
import { VERSION } from '../../core/version.ts';
import { Dispatcher } from '../../toolkit/dispatcher.ts';
import { signalled, withHost } from '../lifetime.ts';
import { callFromShell } from '../shell-call.ts';
import { addressOf, workspaceOf, type Address } from './address.ts';
import { connectTo } from './client.ts';
import { onMessage, send, type CallRequest, type Request } from './messages.ts';

/** False if another server has the address. A socket file that a killed server left behind is replaced. */
async function claim(server: Server, address: Address): Promise<boolean> {
  for (let attempt = 1; ; attempt++) {
    try {
      await once(server.listen(address.socket), 'listening');
      return true;
    } catch (error) {
      if (codeOf(error) !== 'EADDRINUSE' || attempt === 3) throw error;
    }
    const made = statOf(address.socket)?.ctimeMs;
    const other = await connectTo(address);
    other?.destroy();
    if (other) return false;
    // A rival may have replaced it meanwhile.
    if (statOf(address.socket)?.ctimeMs === made) rmSync(address.socket, { force: true });
  }
}

/** Settings are fixed at the start. A call that asks for others, --read-only say, must not run without them. */
function mismatch({ version, settings }: CallRequest, own: Partial<Settings>): string | undefined {
  const remedy = 'Run `web-dev-mcp stop`, then repeat the call.';
  if (version !== VERSION) return `The background server is version ${VERSION}, and this is ${version}. ${remedy}`;
  const name = SETTING_NAMES.find((each) => each in settings && !isDeepStrictEqual(settings[each], own[each]));
  return name && `The background server was started with another --${flagOf(name)} setting. ${remedy}`;
}

async function answer(
  socket: Socket,
  request: CallRequest,
  dispatcher: Dispatcher,
  own: Partial<Settings>,
): Promise<void> {
  const cancel = new AbortController();
  socket.once('close', () => cancel.abort());
  const refusal = mismatch(request, own);
  if (!refusal && request.path) process.env.PATH = request.path;
  const progress = (message: string): void => void send(socket, { progress: message });
  await send(
    socket,
    refusal ? { refusal } : { reply: await callFromShell(dispatcher, request.call, cancel.signal, progress) },
  );
}

/** Resolves when no command has been connected for `ms`. */
function idle(server: Server, ms: number): Promise<void> {
  return new Promise((resolve) => {
    let connections = 0;
    const timer = setTimeout(() => connections === 0 && resolve(), ms);
    server.on('connection', (socket) => {
      connections++;
      socket.once('close', () => {
        connections--;
        timer.refresh();
      });
    });
  });
}

/** The server behind `call`. It lasts until `stop`, a signal, or a long silence. `ready` is called once it listens. */
export async function serveInBackground(args: string[], ready: () => void): Promise<void> {
  const launch = readLaunch([...args, '--structured'], process.env, process.cwd());
  const root = workspaceOf(launch);
  const stoppers: Socket[] = [];
  await withHost(launch, async (host) => {
    const dispatcher = new Dispatcher(host);
    const server = createServer();
    const stopped = new Promise<void>((resolve) => {
      server.on('connection', (socket) =>
        onMessage<Request>(socket, (request) => {
          if (request.kind === 'call')
            return void answer(socket, request, dispatcher, { ...host.settings, ...launch.settings });
          stoppers.push(socket);
          resolve();
        }),
      );
    });
    if (!(await claim(server, addressOf(root)))) return;
    ready();
    await Promise.race([stopped, signalled(), idle(server, host.settings.backgroundIdleMs)]);
    server.close();
  });
  const reply = { text: `Stopped the background server of ${root}, and all that it started.` };
  await Promise.all(stoppers.map((socket) => send(socket, { reply })));
}
