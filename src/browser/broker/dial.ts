import { mkdir } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { WebSocket } from 'ws';
import { distFile } from '../../core/dist.ts';
import { messageOf, ToolError } from '../../core/errors.ts';
import { textOf } from '../../core/files.ts';
import { startDetached } from '../../core/runner/own-programs.ts';
import type { Settings } from '../../core/settings/definitions.ts';
import { within } from '../../core/waiting.ts';
import { AGENT_PATH, MAX_MESSAGE_BYTES, retryDelay } from '../../protocol/broker.ts';
import { brokerFiles } from './files.ts';

const HANDSHAKE_MS = 5000;
const START_MS = 30_000;
/** Another server's broker may have the port a moment before it has written its token. */
const ATTEMPTS = 5;

/** The socket, or why there is none. */
function open(port: number, token: string): Promise<WebSocket | string> {
  return new Promise((resolve) => {
    const socket = new WebSocket(`ws://127.0.0.1:${port}${AGENT_PATH}`, {
      headers: { authorization: `Bearer ${token}` },
      handshakeTimeout: HANDSHAKE_MS,
      maxPayload: MAX_MESSAGE_BYTES,
    });
    socket.once('open', () => resolve(socket)).on('error', (error) => resolve(messageOf(error)));
  });
}

/** Connects to the broker as an agent, and starts one if nothing has the port. */
export async function dialBroker({ wsPort, brokerDir, brokerIdleMs }: Settings): Promise<WebSocket> {
  const files = brokerFiles(wsPort, brokerDir);
  let failure = '';
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const socket = await open(wsPort, textOf(files.token, 1000)?.trim() ?? '');
    if (typeof socket !== 'string') return socket;
    failure = socket;
    if (failure.includes('timed out')) break;
    if (!failure.includes('ECONNREFUSED')) await sleep(retryDelay(attempt));
    else {
      await mkdir(files.folder, { recursive: true, mode: 0o700 }).catch((error: unknown) => {
        throw new ToolError(
          `The broker's folder cannot be made (${messageOf(error)}). Name another with --broker-dir.`,
        );
      });
      const args = [wsPort, files.token, brokerIdleMs].map(String);
      await within(START_MS, startDetached(distFile('broker.js'), args, files.log));
    }
  }
  if (failure.includes('ECONNREFUSED')) throw new ToolError(`The broker did not start. ${files.log} says why.`);
  const cause = failure.includes('401')
    ? `refuses the token in ${files.token}: it belongs to another user, or has another --broker-dir`
    : `is not a broker of this version (${failure})`;
  throw new ToolError(`What listens on port ${wsPort} ${cause}. Choose another port with --ws-port.`);
}
