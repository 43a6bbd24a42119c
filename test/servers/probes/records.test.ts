import { appendFileSync, renameSync } from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Channel } from '../../../src/servers/probes/channel.ts';
import { parseRecord } from '../../../src/servers/probes/records.ts';
import { freePort, makeProject, serveProject } from '../../support/projects.ts';

test('each whole line is read once, through half-written lines and rotations', () => {
  const step = fc.oneof(fc.constantFrom('read', 'rotate', 'half'), fc.constant('write'));
  fc.assert(
    fc.property(fc.array(step, { maxLength: 40 }), (steps) => {
      const channel = new Channel(makeProject());
      const file = path.join(channel.folder, 'records.jsonl');
      const [written, read] = [[], []];
      let [rest, rotations] = ['', 0];
      for (const action of [...steps, 'write', 'read']) {
        if (action === 'read') read.push(...channel.read());
        if (action === 'read') rotations = 0;
        if (action === 'write' || (action === 'half' && !rest)) {
          const line = JSON.stringify({ time: written.length, url: '/é'.repeat(written.length % 50) });
          written.push(line);
          appendFileSync(file, action === 'half' ? line.slice(0, 9) : `${rest}${line}\n`);
          rest = action === 'half' ? `${line.slice(9)}\n` : '';
        }
        // What is rotated out twice before a read is gone, which is what bounds the folder.
        if (action === 'rotate' && !rest && rotations++ === 0) {
          appendFileSync(file, '');
          renameSync(file, `${file}.1`);
        }
      }
      expect(read).toEqual(written);
    }),
    { seed: 16, numRuns: 150 },
  );
});

test('whatever a line holds, it gives a record of bounded size or none', () => {
  const kind = fc.constantFrom(
    'exception',
    'swallowed',
    'refused',
    'sql',
    'outgoing',
    'ran',
    'log',
    'watched',
    'other',
  );
  const fields = fc.dictionary(
    fc.constantFrom('message', 'frames', 'values', 'text', 'params', 'ms', 'caughtAt', '__proto__'),
    fc.jsonValue(),
  );
  const event = fc.tuple(kind, fields).map(([one, rest]) => ({ kind: one, message: 'm'.repeat(9000), ...rest }));
  fc.assert(
    fc.property(fc.array(event), fc.json(), (events, other) => {
      const record = parseRecord(JSON.stringify({ time: 1, events }));
      expect(record.events.length + record.dropped).toBe(events.length);
      expect(JSON.stringify(record)).not.toContain('m'.repeat(2001));
      expect(parseRecord(other)).toBeUndefined();
    }),
    { seed: 16 },
  );
});

test('an app that writes rubbish where its probe does still gets true replies', async () => {
  const server = await serveProject({
    'package.json': { scripts: { dev: 'node server.cjs' } },
    'server.cjs': `const file = process.env.WEB_DEV_MCP_PROBE + '/records.jsonl';
require('node:http').createServer((request, response) => {
  const outside = { kind: 'refused', message: 'no', frames: [{ location: process.execPath, line: 1 }] };
  const lines = ['{"time":', 'null', '\\0\\xff', JSON.stringify({ id: 'x', time: Date.now(), status: 200, events: [7, outside] })];
  require('node:fs').appendFileSync(file, lines.join('\\n') + '\\n');
  response.writeHead(200, { 'server-timing': 'wdm;desc=x' }).end('ok');
}).listen(process.env.PORT);`,
  });
  await server.call('start_dev_server', { port: await freePort() });
  const { data } = await server.call('http_request', { url: '/' });
  expect(data).toMatchObject({ status: 200, body: 'ok', errors: [] });
  expect(data.notes.map(({ message, file }) => [message, file])).toContainEqual(['no', undefined]);
});
