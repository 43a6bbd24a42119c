import { connect, type Socket } from 'node:net';
import { distFile } from '../../core/dist.ts';
import { ToolError } from '../../core/errors.ts';
import { startDetached } from '../../core/runner/own-programs.ts';
import { within } from '../../core/waiting.ts';
import type { ShellReply } from '../shell-call.ts';
import type { Address } from './address.ts';
import { onMessage, send, type Answer, type Request } from './messages.ts';

const START_MS = 60_000;

/** Undefined if no server is there. */
export function connectTo({ socket: path }: Address): Promise<Socket | undefined> {
  return new Promise((resolve) => {
    const socket = connect(path, () => resolve(socket)).on('error', () => resolve(undefined));
  });
}

/** Of several commands that do this at once, one's server wins, and all connect to that one. */
export async function startInBackground(address: Address, flags: string[]): Promise<Socket> {
  await within(START_MS, startDetached(distFile('background.js'), flags, address.log));
  const socket = await connectTo(address);
  if (socket) return socket;
  throw new ToolError(`The background server did not start. ${address.log} says why.`);
}

export function ask(socket: Socket, request: Request, progress: (message: string) => void): Promise<ShellReply> {
  return new Promise((resolve, reject) => {
    onMessage<Answer>(socket, (answer) => {
      if ('progress' in answer) progress(answer.progress);
      else if ('reply' in answer) resolve(answer.reply);
      else reject(new ToolError(answer.refusal));
    });
    const text = 'The background server ended before it answered. The next call starts a new one.';
    socket.once('close', () => resolve({ text, isError: true }));
    void send(socket, request);
  });
}
