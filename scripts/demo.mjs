// Drives the example shop through a real MCP client, and prints each call with its reply.
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { fileURLToPath } from 'node:url';
import { styleText } from 'node:util';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';

const inRepository = (name) => fileURLToPath(new URL(`../${name}`, import.meta.url));
const cli = inRepository('dist/cli.js');
const paint = (style, text) => (process.stdout.isTTY ? styleText(style, text) : text);
const say = (text) => console.log(paint('bold', `\n# ${text}`));

async function freePort() {
  const server = createServer();
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return port;
}

const client = new Client({ name: 'demo', version: '1.0.0' });
const args = [cli, '--root', inRepository('examples/shop'), '--call-budget-ms', '180000'];
const env = { ...process.env, API_PORT: String(await freePort()) };
await client.connect(new StdioClientTransport({ command: process.execPath, args, env }));

async function call(name, input = {}) {
  console.log(paint('cyan', `\n> ${name} ${JSON.stringify(input)}`));
  const result = await client.callTool({ name, arguments: input }, { timeout: 200_000 });
  console.log(result.content.flatMap((block) => block.text ?? []).join('\n'));
  if (result.isError) throw new Error(`${name} failed, so the demo stops here.`);
}

/** Runs `work` while a file holds a typo, and puts the file back whatever happens. */
async function withTypo(name, from, to, work) {
  const file = inRepository(name);
  const original = readFileSync(file, 'utf8');
  const restore = () => writeFileSync(file, original);
  process.once('exit', restore).once('SIGINT', () => process.exit(130));
  writeFileSync(file, original.replace(from, to));
  await work();
  restore();
}

try {
  say('Start the shop and open it');
  await call('detect_framework');
  await call('start_dev_server');
  await call('browser_navigate', { url: '/' });

  say('Break the build with an edit, then repair it');
  await withTypo('examples/shop/src/App.tsx', '</main>', '</main', () => call('get_errors'));
  await call('get_errors');

  say('A click that works');
  await call('browser_click', { selector: 'button "Add Assam to cart"' });
  say('A handler that throws, a rejected promise and a render error');
  await call('browser_click', { selector: 'button "Apply coupon"' });
  await call('browser_click', { selector: 'button "Check delivery"' });
  await call('browser_click', { selector: 'button "Yearly"' });
  say('A click that makes the API fail');
  await call('browser_click', { selector: 'button "Place order"' });
  say('A click that seems to work: the API answers 201 and logs nothing');
  await call('browser_click', { selector: 'button "Subscribe"' });
  await call('stop_process');
} finally {
  await client.close();
}

say('To use it on your own project, paste this into your MCP client');
const server = { command: process.execPath, args: [cli, '--root', '/path/to/your/project'] };
console.log(JSON.stringify({ mcpServers: { 'web-dev-mcp': server } }, null, 2));
