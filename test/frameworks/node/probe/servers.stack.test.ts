import path from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { connect, type Server } from '../../../support/client.ts';
import { edit, freePort, placeOf, serveProject } from '../../../support/projects.ts';
import { copyOf, copyTree } from '../../../support/real-apps.ts';
import {
  expectCallNotedAndMocked,
  expectRightPairings,
  libraries,
  repliesOf,
  startPartner,
  type Partner,
} from './support.ts';

const LISTENING = "console.log('listening on http://localhost:' + process.env.PORT)";

const FASTIFY = `import axios from 'axios';
import Fastify from 'fastify';
import Stripe from 'stripe';
const { hostname: host, port } = new URL(process.env.PARTNER);
const stripe = new Stripe('sk_test_1', { host, port, protocol: 'http', telemetry: false });
const app = Fastify({ logger: true });
app.get('/', async (request, reply) => reply.type('text/html').send('<h1>App</h1>'));
app.get('/rows/:id', async (request) => {
  await new Promise((resolve) => setTimeout(resolve, 100 - 2 * request.params.id));
  throw new Error('row ' + request.params.id + ' is broken');
});
app.post('/orders', { schema: { body: { type: 'object', required: ['name'] } } }, async (request) => {
  request.log.info('order of ' + request.body.name);
  return {};
});
const clients = {
  stripe: () => stripe.charges.create({ amount: 1 }).catch((error) => error.message),
  axios: async () => (await axios.post(process.env.PARTNER + '/v1/charges', {}, { validateStatus: null })).data,
  declined: () => stripe.charges.create({ amount: 2 }),
};
app.get('/call/:client', (request) => clients[request.params.client]());
await app.listen({ port: Number(process.env.PORT) });
${LISTENING};
`;

const EXPRESS = `const app = require('express')();
app.get('/seen', (request, response) => response.json(globalThis.seen));
app.get('/broken', (request, response) => response.json(request.user.name));
globalThis.beforeListening?.(app);
app.listen(process.env.PORT, () => ${LISTENING});
`;

/** Each keeps in `seen` what it would have sent. */
const MONITORS = {
  Sentry: `const Sentry = require('@sentry/node');
globalThis.seen = [];
const beforeSend = (event) => void seen.push(event.request.method + ' ' + event.exception.values[0].type) ?? null;
const transport = () => ({ send: async () => ({}), flush: async () => true });
Sentry.init({ dsn: 'http://key@127.0.0.1/1', transport, tracesSampleRate: 1, includeLocalVariables: true, beforeSend });
globalThis.beforeListening = Sentry.setupExpressErrorHandler;
`,
  OpenTelemetry: `const { NodeTracerProvider } = require('@opentelemetry/sdk-trace-node');
const { HttpInstrumentation } = require('@opentelemetry/instrumentation-http');
globalThis.seen = [];
const onEnd = ({ attributes, status }) => seen.push((attributes['url.path'] ?? attributes['http.target']) + ' ' + status.code);
new NodeTracerProvider({ spanProcessors: [{ onStart() {}, onEnd }] }).register();
new HttpInstrumentation();
`,
};

let partner: Partner;
beforeAll(async () => void (partner = await startPartner()));
afterAll(() => partner.close());

describe('the probe in Fastify, under nodemon', () => {
  let root: string, server: Server;
  const { send, crash } = repliesOf(() => server);
  const at = (code: string) => placeOf(root, 'server.js', code);

  beforeAll(async () => {
    root = copyOf(await libraries(), {
      'package.json': { type: 'module', scripts: { dev: 'nodemon server.js' }, dependencies: { fastify: '5' } },
      'server.js': FASTIFY,
    });
    server = await connect({ root, env: { PARTNER: partner.origin } });
    await server.call('start_dev_server', { port: await freePort() });
  });
  afterAll(() => server?.close());

  test('50 requests that fail together get their own errors', async () => {
    await server.call('browser_navigate', { url: '/' });
    await expectRightPairings(server, root, '/rows/', 'server.js', 'is broken');
  });

  test("a schema's refusal is a note at its route, and pino's lines are the request's", async () => {
    expect((await send('/orders', { body: {} })).text).toContain(
      `validation refused: body must have required property 'name', ${at("'/orders'")}`,
    );
    const { id } = (await send('/orders', { body: { name: 'Bob' } })).data;
    expect((await server.call('browser_network', { id })).text).toContain('info: order of Bob');
  });

  test.each(['stripe', 'axios'])('a call through %s is noted and mocked', (client) =>
    expectCallNotedAndMocked(server, partner, `/call/${client}`, at(`  ${client}: `)),
  );

  test("Stripe's error, which has no line of the app's, is at the call", async () => {
    expect(await crash('/call/declined')).toBe(`StripeCardError: card declined @ ${at('  declined: ')}`);
  });

  test('the restarted server is probed too', async () => {
    edit(root, 'server.js', "  throw new Error('row '", "\n  throw new Error('line '");
    await expect.poll(() => crash('/rows/50').catch(String)).toBe(`Error: line 50 is broken @ ${at('is broken')}`);
  });
});

test.each([
  ['Sentry', 5, 'GET TypeError'],
  ['OpenTelemetry', 4, '/broken 2'],
])('%s and the probe both see a failure of Express %i', async (monitor, version, seen) => {
  const root = copyOf(await libraries(), {
    'package.json': { scripts: { dev: 'node -r ./monitor.js api/server.js' }, dependencies: { express: `${version}` } },
    'monitor.js': MONITORS[monitor],
    'api/server.js': EXPRESS,
  });
  if (version === 4)
    copyTree(path.join(root, 'node_modules/express4'), path.join(root, 'api/node_modules/express'), true);
  const server = await serveProject({}, { root });
  const { url } = (await server.call('start_dev_server', { port: await freePort() })).data;
  expect(await repliesOf(() => server).crash('/broken')).toBe(
    `TypeError: Cannot read properties of undefined (reading 'name') @ ${placeOf(root, 'api/server.js', 'user.name')}`,
  );
  await expect.poll(async () => (await fetch(`${url}/seen`)).json()).toContain(seen);
});
