import { once } from 'node:events';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { WebSocket } from 'ws';
import { TAB_PATH } from '../../../src/protocol/broker.ts';
import { brokerFlags } from '../../support/broker.ts';
import { connect } from '../../support/client.ts';
import { freePort, makeProject } from '../../support/projects.ts';

const origin = `http://localhost:${await freePort()}`;
const url = `${origin}/`;
const time = Date.now();
const stack = 'Error: boom\n    at save (file:///app/save.js:1:2)';
const hello = { type: 'hello', key: 'key', held: false, url, title: 'Fuzz' };
const relay = (body) => ({ type: 'relay', body });
const events = (...all) => relay({ type: 'events', events: all });
const logged = (text) => ({ type: 'console', time, level: 'error', text, stack, count: 1 });
const headers = { requestHeaders: { accept: '*/*' }, responseHeaders: { 'content-type': 'text/html' } };

const VALID = [
  hello,
  { type: 'about', url, title: 'Fuzz', focused: true },
  relay({ type: 'document', documentId: 'one', url, status: 200 }),
  relay({ type: 'leaving', url }),
  relay({ type: 'reply', id: 0, reply: { value: 1, lastRef: 0 } }),
  events(logged('boom')),
  events({ type: 'exception', time, kind: 'error', message: 'boom', stack, count: 1 }),
  events({ type: 'request', time, id: 'a', method: 'GET', url, resource: 'fetch', status: 500, stack, ...headers }),
  events({ type: 'navigation', time, url, newDocument: false }),
  events({ type: 'notice', time, kind: 'dialog', text: 'boom' }, { type: 'dropped', time, count: 3 }),
];

const ANSWERS = { about: { url, title: 'Fuzz' }, snapshot: { text: 'heading "Fuzz"' } };

const odd = fc.constantFrom(-1, 1e308, '', 'x'.repeat(100_000), 'about:blank', 'data:,', 'http://[', '\ud83d', '%');
const junk = fc.oneof(fc.jsonValue({ maxDepth: 3 }), odd);

/** The value, with one part at any depth replaced. */
function spoilt(value) {
  if (typeof value !== 'object') return junk;
  const withPart = (key, part) => Object.assign(structuredClone(value), { [key]: part });
  return fc.oneof(...Object.keys(value).map((key) => spoilt(value[key]).map((part) => withPart(key, part))), junk);
}

const frame = fc.oneof(
  { weight: 8, arbitrary: fc.oneof(...VALID.map(spoilt)).map((message) => JSON.stringify(message)) },
  fc.string({ unit: 'binary' }),
  fc.uint8Array(),
);

test('whatever a claimed tab sends, the broker and the agent go on', async () => {
  const broker = await brokerFlags();
  const server = await connect({ root: makeProject(), env: { BROWSER: 'none' }, flags: broker.flags });
  onTestFinished(() => server.close());
  const { pid } = (await server.call('bridge_status')).data.broker;

  const socket = new WebSocket(`ws://127.0.0.1:${broker.port}${TAB_PATH}`, { origin });
  onTestFinished(() => socket.terminate());
  const send = (message) => socket.send(JSON.stringify(message));
  socket.on('message', (data: Buffer) => {
    const { claim, body } = JSON.parse(data.toString());
    if (claim) send(VALID[2]);
    const value = ANSWERS[body?.name];
    if (body?.type === 'run') send(relay({ type: 'reply', id: body.id, reply: { value, lastRef: 0 } }));
  });
  await once(socket, 'open');
  send(hello);
  await once(socket, 'message');
  // The broker welcomes the tab and tells the agent over different sockets.
  await expect.poll(async () => (await server.call('list_tabs')).data.tabs, { timeout: 60_000 }).toHaveLength(1);
  await server.call('claim_tab', { intent: 'Fuzz' });

  for (const data of fc.sample(frame, { seed: 7331, numRuns: 5000 })) socket.send(data);
  socket.send(`{"type":"relay","body":${'['.repeat(100_000)}${']'.repeat(100_000)}}`);
  send(VALID[2]);
  send(events(logged('the last word')));

  const logs = async () => (await server.call('browser_get_console_logs')).text;
  await expect.poll(logs, { timeout: 60_000 }).toContain('the last word');
  for (const tool of ['get_errors', 'browser_network']) await server.call(tool);
  expect((await server.call('bridge_status')).data.broker.pid).toBe(pid);
});
