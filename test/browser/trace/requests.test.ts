import { expect, onTestFinished, test } from 'vitest';
import { connect } from '../../support/client.ts';
import { freePort, makeProject } from '../../support/projects.ts';

const PAGE = `<button onclick="fetch('/rates').then((reply) => reply.text())">Rates</button>
<button onclick="fetch('/release').then((reply) => reply.text())">Release</button>`;

const APP = `let held;
require('http').createServer(function serve(request, response) {
  if (request.url === '/held') return (held = response);
  if (request.url === '/holding') return response.end(String(Boolean(held)));
  if (request.url === '/release') held.end('late');
  if (request.url === '/rates') response.setHeader('cache-control', 'max-age=3600');
  response.setHeader('content-type', 'text/html');
  response.end(request.url === '/' ? ${JSON.stringify(PAGE)} : 'ok');
}).listen(process.env.PORT, () => console.log('listening on http://localhost:' + process.env.PORT));
`;

test('a trace says "from a cache" of a cached reply, and not of one that was on its way as the action began', async () => {
  const root = makeProject({ 'package.json': { scripts: { dev: 'node app.cjs' } }, 'app.cjs': APP });
  const server = await connect({ root });
  onTestFinished(() => server.close());
  const click = async (name: string, trace = false) =>
    (await server.call('browser_click', { selector: `button "${name}"`, trace })).text;
  const { url } = (await server.call('start_dev_server', { port: await freePort() })).data;
  await server.call('browser_navigate', { url: '/' });
  await click('Rates');
  expect(await click('Rates', true)).toContain('from a cache');
  await server.call('browser_eval', { code: "void setTimeout(() => fetch('/held').then((one) => one.text()), 3000)" });
  await expect.poll(async () => (await fetch(new URL('/holding', url))).text()).toBe('true');
  const released = await click('Release', true);
  expect(released).toContain('serve(');
  expect(released).not.toContain('from a cache');
});
