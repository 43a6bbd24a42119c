import { expect, test } from 'vitest';
import { REPOSITORY } from '../../support/client.ts';
import type { Engine } from '../../support/docker.ts';
import { withNpmPackages } from '../../support/offline-packages.ts';

const MCP_HTTP_TOKEN = 'a-long-token-for-this-test-only';

/** Runs in the engine's network, which is the container's host: it serves an app there, and has the image test it. */
const UI_RUN = `
import { createServer } from 'node:http';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';

const page = '<title>Tea</title><button onclick="this.textContent = \\'Ordered\\'">Order</button>';
createServer((_, reply) => reply.setHeader('content-type', 'text/html').end(page)).listen(4200);
const requestInit = { headers: { authorization: 'Bearer ' + process.env.MCP_HTTP_TOKEN } };
const client = new Client({ name: 'tests', version: '1' });
await client.connect(new StreamableHTTPClientTransport(new URL('http://127.0.0.1:7331/mcp'), { requestInit }));
const replies = {};
for (const [name, args] of Object.entries({
  ui_start_session: { target: 'tea' },
  ui_navigate: { url: 'http://host.docker.internal:4200' },
  ui_click: { selector: 'button "Order"' },
  ui_assert: { condition: 'document.body.innerText === "Ordered"' },
  ui_end_session: {},
})) {
  replies[name] = (await client.callTool({ name, arguments: args }, { timeout: 200000 })).content[0].text;
}
const listed = (await client.listTools()).tools.map(({ name }) => name);
const withoutToken = (await fetch('http://127.0.0.1:7331/mcp', { method: 'POST' })).status;
console.log(JSON.stringify({ replies, listed, withoutToken }));
process.exit();`;

export function ownImageTests(engine: Engine) {
  test('is built, and completes a recorded UI run over HTTP', { timeout: 15 * 60_000 }, async () => {
    await engine.standIn('chromium', 'chromium');
    await withNpmPackages(engine, 'chromium', 'node:22-bookworm-slim', REPOSITORY);
    const options = { cwd: REPOSITORY, env: { MCP_HTTP_TOKEN } };
    const compose = (...args: string[]) => engine.run(['docker', 'compose', ...args], options);
    await engine.docker('build', '--tag', 'web-dev-mcp', REPOSITORY);
    await compose('up', '--detach', '--wait');

    const run = JSON.parse(await engine.run([process.execPath, '--input-type=module', '-e', UI_RUN], options));
    expect(run).toMatchObject({ withoutToken: 401, listed: expect.arrayContaining(['ui_assert']) });
    expect(run.replies).toMatchObject({ ui_end_session: expect.stringMatching(/^PASS/) });
    const html = /\/state\/\S+\.html/.exec(run.replies.ui_end_session)[0];
    expect(await compose('exec', 'web-dev-mcp', 'cat', html)).toContain('data:image/');
    expect(await compose('exec', 'web-dev-mcp', 'id', '-un')).toBe('node');
    await compose('down');
  });
}
