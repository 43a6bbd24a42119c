import { pathToFileURL } from 'node:url';
import { Client as OldClient } from '@modelcontextprotocol/sdk/client/index.js';
import { SSEClientTransport } from '@modelcontextprotocol/sdk/client/sse.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { ResourceUpdatedNotificationSchema } from '@modelcontextprotocol/sdk/types.js';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { CLI, connect, userEnvironment, type ConnectOptions } from '../support/client.ts';
import { startHttp, type HttpServer } from '../support/http.ts';
import { makeProject, readText, writeFiles } from '../support/projects.ts';
import { HOLDING_PROJECT, isRunning } from '../support/shell.ts';

const PATIENTLY = { timeout: 60_000 };
const root = makeProject(HOLDING_PROJECT);
let http: HttpServer;

beforeAll(async () => {
  http = await startHttp({ root, token: 'token-of-the-tests' });
});
afterAll(() => http.stop());

/** The 1.x SDK, behind the few methods in which it differs from the 2.x client. */
async function oldClient(transport) {
  const client = new OldClient({ name: 'old', version: '1.0.0' });
  await client.connect(transport);
  return {
    client,
    callTool: (params, options?) => client.callTool(params, undefined, options),
    async subscribe(uri, listener) {
      client.setNotificationHandler(ResourceUpdatedNotificationSchema, ({ params }) => listener(params.uri));
      await client.subscribeResource({ uri });
    },
  };
}

function newClient({ client }) {
  return {
    client,
    callTool: (params, options?) => client.callTool(params, options),
    async subscribe(uri, listener) {
      client.setNotificationHandler('notifications/resources/updated', ({ params }) => listener(params.uri));
      await client.listen({ resourceSubscriptions: [uri] });
    },
  };
}

const CLIENTS = {
  'old client on stdio': () =>
    oldClient(
      new StdioClientTransport({
        command: process.execPath,
        args: [CLI, '--root', root, '--structured'],
        env: userEnvironment(),
      }),
    ),
  'old client on HTTP': () =>
    oldClient(new StreamableHTTPClientTransport(new URL('/mcp', http.origin), { requestInit: http.requestInit })),
  'old client on SSE': () =>
    oldClient(new SSEClientTransport(new URL('/sse', http.origin), { requestInit: http.requestInit })),
  'new client on stdio': async () => newClient(await connect({ root, era: 'modern' })),
  'new client on HTTP': async () => newClient(await http.connect({ era: 'modern' })),
};

describe.each(Object.entries(CLIENTS))('%s', (title, open) => {
  let peer;
  const named = (what: string) => `${what}-${title.replaceAll(' ', '-')}`;
  const hold = (name: string, more = {}) => ({
    name: 'run_script',
    arguments: { script: 'hold', args: [name], ...more },
  });

  beforeAll(async () => {
    peer = await open();
  });
  afterAll(() => peer.client.close());

  test('gets instructions, lists tools and calls unlisted ones', async () => {
    expect(peer.client.getInstructions()).toContain('start_dev_server');
    const names = (await peer.client.listTools()).tools.map(({ name }) => name);
    expect(names).toContain('find_tools');
    expect(names).not.toContain('detect_workspace');
    const reply = await peer.callTool({ name: 'detect_workspace' });
    expect(reply.structuredContent.packages).toMatchObject([{ name: 'holder' }]);
    const unknown = await peer.callTool({ name: 'detect_framwork' });
    expect(unknown).toMatchObject({ isError: true, content: [{ text: expect.stringContaining('detect_framework') }] });
  });

  test('hears progress, and cancelling ends the work', async () => {
    const name = named('cancel');
    const cancel = new AbortController();
    const heard = [];
    const call = peer.callTool(hold(name), { signal: cancel.signal, onprogress: (each) => heard.push(each) });
    const pid = await vi.waitFor(() => Number(readText(root, `${name}.pid`)), PATIENTLY);
    await vi.waitFor(
      () => expect(heard[0]).toMatchObject({ progress: 1, message: expect.stringContaining('hold') }),
      PATIENTLY,
    );
    expect(isRunning(pid)).toBe(true);
    cancel.abort(new Error('changed my mind'));
    await expect(call).rejects.toThrow('changed my mind');
    await vi.waitFor(() => expect(isRunning(pid)).toBe(false), PATIENTLY);
  });

  test('reads resources, and hears of new output', async () => {
    const project = await peer.client.readResource({ uri: 'workspace://project.json' });
    expect(JSON.parse(project.contents[0].text).packages[0].name).toBe('holder');
    const { resourceTemplates } = await peer.client.listResourceTemplates();
    expect(resourceTemplates.map(({ uriTemplate }) => uriTemplate)).toContain('workspace://logs/{processId}');
    await expect(peer.client.readResource({ uri: 'workspace://logs/none' })).rejects.toThrow('not found');

    const name = named('watch');
    onTestFinished(() => writeFiles(root, { [`${name}.end`]: '' }));
    const { processId } = (await peer.callTool(hold(name, { background: true }))).structuredContent;
    const uri = `workspace://logs/${processId}`;
    expect((await peer.client.listResources()).resources.map((each) => each.uri)).toContain(uri);
    const updated = [];
    await peer.subscribe(uri, (each) => updated.push(each));
    await vi.waitFor(async () => {
      expect(new Set(updated)).toEqual(new Set([uri]));
      expect((await peer.client.readResource({ uri })).contents[0].text).toContain(`holding ${name}`);
    }, PATIENTLY);
  });

  test('fills in prompts', async () => {
    const { prompts } = await peer.client.listPrompts();
    expect(prompts.length).toBeGreaterThan(0);
    for (const { name, arguments: args } of prompts) {
      const required = args.filter((each) => each.required).map((each) => [each.name, `Given${each.name}`]);
      const { messages } = await peer.client.getPrompt({ name, arguments: Object.fromEntries(required) });
      for (const [, value] of required) expect(messages[0].content.text).toContain(value);
      await expect(peer.client.getPrompt({ name })).rejects.toThrow(`needs the argument "${required[0][0]}"`);
    }
    await expect(peer.client.getPrompt({ name: 'none' })).rejects.toThrow('no such prompt');
  });
});

test.each(['2024-11-05', '2025-03-26', '2025-06-18', '2025-11-25', '2026-07-28'] as const)(
  'revision %s is spoken on stdio and on HTTP',
  async (revision) => {
    const era = revision === '2026-07-28' ? 'modern' : revision;
    for (const server of await Promise.all([connect({ root, era }), http.connect({ era })])) {
      onTestFinished(() => server.close());
      expect(server.client.getNegotiatedProtocolVersion()).toBe(revision);
      expect((await server.call('detect_framework')).text).toContain('holder');
    }
  },
);

describe("the client's root", () => {
  const offered = makeProject({ 'package.json': { name: 'offered' } });
  const offering = (era: ConnectOptions['era'], roots: () => object[]): ConnectOptions => ({
    era,
    capabilities: { roots: {} },
    prepare: (client) => client.setRequestHandler('roots/list', () => ({ roots: roots() })),
  });
  const oneRoot = () => [{ uri: pathToFileURL(offered).href }];

  async function workspaceOf(connecting: ReturnType<typeof http.connect | typeof connect>) {
    const server = await connecting;
    onTestFinished(() => server.close());
    return (await server.call('detect_framework')).data.packages[0].name;
  }

  test.each(['legacy', 'modern'] as const)('is the workspace of a %s client', async (era) => {
    expect(await workspaceOf(connect({ cwd: root, ...offering(era, oneRoot) }))).toBe('offered');
  });

  test('gives way to --root', async () => {
    expect(await workspaceOf(connect({ root, ...offering('legacy', oneRoot) }))).toBe('holder');
  });

  test('is the current folder when the client has none, or fails to say', async () => {
    const fails = () => {
      throw new Error('no roots today');
    };
    const servers = [offering('modern', () => []), offering('legacy', fails)].map((each) =>
      connect({ cwd: root, ...each }),
    );
    expect(await Promise.all(servers.map(workspaceOf))).toEqual(['holder', 'holder']);
  });

  test('is never asked for over HTTP, where clients share the workspace', async () => {
    const shared = await startHttp({ cwd: root });
    onTestFinished(() => shared.stop());
    expect(await workspaceOf(shared.connect(offering('legacy', oneRoot)))).toBe('holder');
  });
});
