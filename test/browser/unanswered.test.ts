import { symlinkSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { connect, REPOSITORY } from '../support/client.ts';
import { freePort, makeProject, placeOf } from '../support/projects.ts';

const APP = `const app = require('express')();
app.get('/', (request, response) => response.send(\`<button onclick="fetch('/likes', { method: 'POST' })">Like</button>\`));
app.get('/slow', (request, response) => setTimeout(() => response.send('Done'), 500));
let likes = 0;
app.post('/likes', () => {
  likes += 1;
});
app.listen(process.env.PORT, () => console.log('listening on http://localhost:' + process.env.PORT));
`;

test('a handler that forgets to answer is named', async () => {
  const root = makeProject({ 'package.json': { scripts: { dev: 'node app.cjs' } }, 'app.cjs': APP });
  symlinkSync(path.join(REPOSITORY, 'node_modules'), path.join(root, 'node_modules'));
  const server = await connect({ root });
  onTestFinished(() => server.close());
  await server.call('start_dev_server', { port: await freePort() });
  await server.call('browser_navigate', { url: '/' });
  expect((await server.call('browser_click', { selector: 'button' })).text).toContain(
    `still going on: POST /likes (its handler at ${placeOf(root, 'app.cjs', "app.post('/likes'")} has not answered)`,
  );
});

test('so is one behind a front end that passes the request on, whose time a profile counts once', async () => {
  const api = await freePort();
  const front = `const http = require('http');
http.createServer((request, response) => {
  const { url: path, method } = request;
  request.pipe(http.request({ port: ${api}, path, method }, (reply) => reply.pipe(response.writeHead(200, reply.headers))));
}).listen(process.env.PORT, () => console.log('listening on http://localhost:' + process.env.PORT));
`;
  const root = makeProject({
    'api/package.json': { name: 'api', scripts: { dev: 'node app.cjs' } },
    'api/app.cjs': APP.replaceAll('process.env.PORT', String(api)),
    'web/package.json': { name: 'web', scripts: { dev: 'node front.cjs' } },
    'web/front.cjs': front,
  });
  symlinkSync(path.join(REPOSITORY, 'node_modules'), path.join(root, 'node_modules'));
  const server = await connect({ root });
  onTestFinished(() => server.close());
  await server.call('start_dev_server', { package: 'api' });
  const { data } = await server.call('start_dev_server', { package: 'web', port: await freePort() });
  await server.call('browser_navigate', { url: data.url });
  expect((await server.call('browser_click', { selector: 'button' })).text).toContain(
    `its handler at ${placeOf(root, 'api/app.cjs', "app.post('/likes'")} has not answered`,
  );
  const profile = await server.call('browser_profile', { url: `${data.url}/slow` });
  const { ms, server: own } = profile.data.profile.requests.find(({ request }) => request.includes('/slow'));
  expect(own.ms, profile.text).toBeLessThan(ms + 250);
  expect(own.ms).toBeGreaterThan(400);
});
