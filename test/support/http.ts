import { request, type IncomingHttpHeaders } from 'node:http';
import { SSEClientTransport, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { execa } from 'execa';
import { CLI, makeClient, toolCalls, userEnvironment, type ConnectOptions } from './client.ts';

export interface HttpOptions {
  root?: string;
  cwd?: string;
  flags?: string[];
  token?: string;
  nodeFlags?: string[];
}

export interface RawRequest {
  method?: string;
  headers?: Record<string, string>;
  /** An object is sent as JSON, with the headers that MCP asks for. */
  body?: string | object;
}

export const INITIALIZE = {
  jsonrpc: '2.0',
  id: 1,
  method: 'initialize',
  params: { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'tests', version: '1' } },
};

/** One request exactly as given: fetch would neither send another Host nor leave a path alone. */
function rawRequest(origin: string, path: string, { method, headers, body }: RawRequest) {
  const isJson = typeof body === 'object';
  const usual = isJson && { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };
  const options = { path, method: method ?? (body ? 'POST' : 'GET'), headers: { ...usual, ...headers }, agent: false };
  return new Promise<{ status: number; headers: IncomingHttpHeaders; text: string }>((resolve, reject) => {
    request(origin, options, async (response) => {
      const text = Buffer.concat(await response.toArray()).toString();
      resolve({ status: response.statusCode, headers: response.headers, text });
    })
      .on('error', reject)
      .end(isJson ? JSON.stringify(body) : body);
  });
}

/** Starts the built server in HTTP mode on a free port. */
export async function startHttp({ root, cwd, flags = [], token, nodeFlags = [] }: HttpOptions) {
  const usual = [
    '--http',
    '--port',
    '0',
    ...(root ? ['--root', root] : []),
    '--structured',
    '--call-budget-ms',
    '600000',
  ];
  const child = execa(process.execPath, [...nodeFlags, CLI, ...usual, ...flags], {
    cwd,
    env: { ...userEnvironment(), MCP_HTTP_TOKEN: token },
    extendEnv: false,
    reject: false,
  });
  let stderr = '';
  const origin = await new Promise<string>((resolve, reject) => {
    child.stderr.on('data', (chunk) => {
      const found = /listening on (\S+)\/mcp/.exec((stderr += chunk));
      if (found) resolve(found[1]);
    });
    void child.then(() => reject(new Error(`The server ended: ${stderr}`)));
  });
  const requestInit = { headers: token ? { authorization: `Bearer ${token}` } : {} };

  return {
    origin,
    requestInit,
    pid: child.pid,
    stderr: () => stderr,
    raw: (path: string, options: RawRequest = {}) => rawRequest(origin, path, options),
    async connect(options: ConnectOptions & { sse?: boolean } = {}) {
      const transport = options.sse
        ? new SSEClientTransport(new URL('/sse', origin), { requestInit })
        : new StreamableHTTPClientTransport(new URL('/mcp', origin), { requestInit });
      const client = makeClient(options);
      await client.connect(transport);
      async function close() {
        if (transport instanceof StreamableHTTPClientTransport) await transport.terminateSession();
        await client.close();
      }
      return { ...toolCalls(client), close };
    },
    /** Gives the exit code. */
    async stop() {
      child.kill();
      return (await child).exitCode;
    },
  };
}

export type HttpServer = Awaited<ReturnType<typeof startHttp>>;
