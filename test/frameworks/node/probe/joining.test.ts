import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { connect, type Server } from '../../../support/client.ts';
import { freePort, makeProject, placeOf } from '../../../support/projects.ts';
import { copyOf, viteApp } from '../../../support/real-apps.ts';
import { expectRightPairings, repliesOf } from './support.ts';

const plainServer = (work: string) => `require('node:http').createServer(async (request, response) => {
  try {
    ${work}
  } catch (error) {
    console.error(error);
    response.writeHead(500).end();
  }
}).listen(process.env.PORT, () => console.log('listening on http://localhost:' + process.env.PORT));
`;

const ROWS = `const id = request.url.split('/rows/')[1];
    if (!id) return response.end('fine');
    await new Promise((resolve) => setTimeout(resolve, 100 - 2 * id));
    throw new Error('row ' + id + ' is broken');`;

let server: Server;
let root: string, stateHome: string, stock: string;
const { send } = repliesOf(() => server);

beforeAll(async () => {
  const ports = { web: await freePort(), stock: await freePort(), shop: await freePort() };
  stock = `http://localhost:${ports.stock}`;
  const proxy = { '/rows': stock, '/shop': `http://localhost:${ports.shop}` };
  const services = {
    web: { script: 'dev', port: ports.web },
    stock: { command: ['node', 'stock.cjs'], port: ports.stock },
    shop: { command: ['node', 'shop.cjs'], port: ports.shop },
  };
  root = copyOf(await viteApp(), {
    'web-dev-mcp.config.json': { services },
    'vite.config.ts': `export default ${JSON.stringify({ server: { proxy } })};`,
    'index.html': '<h1>Shop</h1>',
    'stock.cjs': plainServer(ROWS),
    'shop.cjs': plainServer(
      `response.writeHead(request.url === '/' || (await fetch('${stock}/rows/7')).ok ? 200 : 502).end();`,
    ),
  });
  stateHome = makeProject();
  server = await connect({ root, env: { XDG_STATE_HOME: stateHome } });
  await server.call('start_dev_server');
  await server.call('browser_navigate', { url: `http://localhost:${ports.web}` });
});
afterAll(() => server?.close());

describe('plain http servers behind Vite', () => {
  test("50 requests that fail together get their own errors, through Vite's proxy", () =>
    expectRightPairings(server, root, '/rows/', 'stock.cjs', 'is broken'));

  test('an error is followed from one server to the next', async () => {
    const { data, text } = await send('/shop');
    expect(data.failedRequests, text).toMatchObject([
      { status: 502, serverError: { message: 'Error: row 7 is broken', file: 'stock.cjs', joinedBy: 'id' } },
    ]);
    expect(text).toContain(`${stock}/rows/7 answered 500, ${placeOf(root, 'shop.cjs', 'fetch(')}`);
  });

  test('a probe that can neither write nor read its orders leaves the app serving, and the log tells', async () => {
    const home = readdirSync(stateHome, { recursive: true, encoding: 'utf8' });
    const records = home.filter((name) => name.endsWith('records.jsonl')).map((name) => path.join(stateHome, name));
    expect(records).toHaveLength(3);
    for (const file of records) {
      rmSync(file);
      mkdirSync(file);
      writeFileSync(path.join(file, '../orders.json'), '{"mocks": 1, "watches": null');
    }
    expect(await (await fetch(stock)).text()).toBe('fine');
    const { data, text } = await send('/rows/50');
    expect(data.failedRequests, text).toMatchObject([
      { status: 500, serverError: { message: 'Error: row 50 is broken', joinedBy: 'time' } },
    ]);
  });
});
