import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { userEnvironment } from '../../test/support/client.ts';
import { afterwards } from '../scratch.ts';

export interface Launch {
  /** Node's arguments. */
  args: string[];
  cwd: string;
  env?: Record<string, string>;
}

export interface Session {
  pid: number;
  client: Client;
  /** The text of every reply so far. */
  replies: string[];
  /** Gives the reply's text, and throws if it is an error. */
  call(name: string, args?: object): Promise<string>;
  close(): Promise<void>;
}

const CALL_DEADLINE_MS = 180_000;
const LONGEST_MESSAGE = 256 * 2 ** 20;

/** Starts an MCP server on stdio. Every contender gets the same client. */
export async function startSession({ args, cwd, env }: Launch): Promise<Session> {
  const transport = new StdioClientTransport({
    command: process.execPath,
    args,
    cwd,
    env: { ...userEnvironment(), ...env },
    stderr: 'ignore',
    maxBufferSize: LONGEST_MESSAGE,
  });
  const client = new Client({ name: 'bench', version: '1.0.0' });
  afterwards(() => client.close());
  await client.connect(transport);
  const replies: string[] = [];
  async function call(name: string, input: object = {}): Promise<string> {
    const result = await client.callTool({ name, arguments: { ...input } }, { timeout: CALL_DEADLINE_MS });
    const text = result.content.flatMap((block) => (block.type === 'text' ? block.text : [])).join('\n');
    replies.push(text);
    if (result.isError) throw new Error(`${name} failed: ${text}`);
    return text;
  }
  return { pid: transport.pid ?? NaN, client, replies, call, close: () => client.close() };
}
