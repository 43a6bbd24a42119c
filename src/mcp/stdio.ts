import { Writable } from 'node:stream';
import { serveStdio, StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import type { Dispatcher } from '../toolkit/dispatcher.ts';
import { createServer } from './server.ts';

const MAX_MESSAGE_BYTES = 64 * 1024 * 1024;

/** Hands out the real stdout, and sends whatever else writes there, a chatty library say, to stderr. */
function claimStdout(): Writable {
  const write = process.stdout.write.bind(process.stdout);
  process.stdout.write = process.stderr.write.bind(process.stderr);
  // Every reply that waits for the pipe to drain adds listeners.
  return new Writable({ write: (chunk: Buffer, _encoding, done) => void write(chunk, done) }).setMaxListeners(0);
}

/** Resolves when the client has gone. */
export function serveOnStdio(dispatcher: Dispatcher): Promise<void> {
  const transport = new StdioServerTransport(process.stdin, claimStdout(), { maxBufferSize: MAX_MESSAGE_BYTES });
  const caller = { id: 'stdio' };
  serveStdio(({ era }) => createServer(dispatcher, caller, era === 'modern' ? 'all' : 'subscribed'), { transport });
  return new Promise((resolve) => {
    const { onclose } = transport;
    transport.onclose = () => {
      onclose?.();
      resolve();
    };
    process.stdout.on('error', () => resolve());
  });
}
