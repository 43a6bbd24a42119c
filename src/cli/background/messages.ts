import type { Socket } from 'node:net';
import { createInterface } from 'node:readline';
import { isObject, tryParseJson } from '../../core/json.ts';
import type { Settings } from '../../core/settings/definitions.ts';
import type { ShellCall, ShellReply } from '../shell-call.ts';

// A connection carries one request, then any progress, then one answer, each a line of JSON. Closing it cancels the call.

export interface CallRequest {
  kind: 'call';
  version: string;
  /** What this command's flags and variables ask for. */
  settings: Partial<Settings>;
  /** The shell's PATH, which may have gained a program since the server started. */
  path?: string;
  call: ShellCall;
}

/** `stop` and its reply must stay as they are, so that any release can stop any other. */
export type Request = CallRequest | { kind: 'stop' };

export type Answer = { progress: string } | { reply: ShellReply } | { refusal: string };

/** Resolves once the message has left, or cannot. */
export function send(socket: Socket, message: Request | Answer): Promise<void> {
  // Node's line reader also breaks at these two, which JSON leaves as they are.
  const line = JSON.stringify(message).replace(/[\u2028\u2029]/g, (mark) => `\\u${mark.charCodeAt(0).toString(16)}`);
  return new Promise((resolve) => socket.write(`${line}\n`, () => resolve()));
}

export function onMessage<Message extends Request | Answer>(
  socket: Socket,
  listener: (message: Message) => void,
): void {
  // A broken connection also closes, and both sides act on that.
  createInterface({ input: socket })
    .on('error', () => {})
    .on('line', (line) => {
      const message = tryParseJson(line);
      if (isObject(message)) listener(message as Message);
    });
  socket.on('error', () => {});
}
