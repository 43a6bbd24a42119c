import path from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { CLI, connect, userEnvironment } from '../support/client.ts';
import { edit, freePort, makeProject, placeOf, serveProject } from '../support/projects.ts';
import { shellIn } from '../support/shell.ts';

const API = {
  'package.json': { private: true },
  'api/package.json': { scripts: { dev: 'node server.cjs' } },
  'api/server.cjs': `require('node:http').createServer(async (request, response) => {
  try {
    if (request.url === '/broken') request.user.name;
    const rate = request.url === '/rate' && (await fetch('http://localhost:' + process.env.PORT + '/upstream'));
    response.end(rate ? await rate.text() : 'real');
  } catch (error) {
    console.error(error);
    response.writeHead(500).end();
  }
}).listen(process.env.PORT, () => console.log('listening on http://localhost:' + process.env.PORT));`,
};

async function inTerminal() {
  const [root, port] = [makeProject(API), await freePort()];
  const env = { ...userEnvironment(), PORT: String(port) };
  const options = { cwd: path.join(root, 'api'), env, extendEnv: false, reject: false, stdin: 'ignore' } as const;
  const terminal = execa(process.execPath, [CLI, 'exec', '--', 'node', 'server.cjs'], options);
  onTestFinished(async () => {
    terminal.kill();
    await terminal;
  });
  const get = (address: string) =>
    fetch(`http://localhost:${port}${address}`).then(
      (reply) => reply.text(),
      () => undefined,
    );
  await expect.poll(() => get('/')).toBe('real');
  return { root, port, terminal, get };
}

test("a server in the user's terminal is found, seen into, and left running", async () => {
  const { root, port, terminal, get } = await inTerminal();
  const server = await serveProject({}, { root });
  const { text } = await server.call('http_request', { url: '/broken' });
  expect(text).toContain('in this request: TypeError');
  expect(text).toContain(placeOf(root, 'api/server.cjs', 'request.user.name'));

  edit(root, 'api/server.cjs', 'request.user.name', 'request.user?.name');
  expect((await server.call('http_request', { url: '/broken' })).text).toContain('ask the user to restart it');

  const started = (await server.call('start_dev_server', { package: 'api' })).data;
  expect(started.services).toMatchObject([{ origin: 'attached', url: `http://localhost:${port}` }]);
  expect((await server.call('get_process_logs', { processId: started.processId })).text).toContain('listening on');
  await server.call('stop_process');
  await server.close();
  expect(await get('/')).toBe('real');
  terminal.kill();
  expect(await terminal).toMatchObject({
    stdout: expect.stringContaining('listening on'),
    stderr: expect.stringContaining('TypeError'),
  });
});

test('when our server is killed, the app goes on serving and its mocks end', async () => {
  const { root, get } = await inTerminal();
  const server = await connect({ root });
  await server.call('browser_mock', { side: 'server', urlPattern: '/upstream', body: 'fake' });
  expect((await server.call('http_request', { url: '/rate' })).text).toMatch(
    /mocked on the server: GET \S+\/upstream\nfake$/,
  );
  process.kill(server.pid, 'SIGKILL');
  await expect.poll(() => get('/rate')).toBe('real');
});

test("it exits as the command does, and leaves the command's words alone", async () => {
  const shell = shellIn(makeProject({ 'args.cjs': 'console.log(process.argv.slice(2).join("|")); process.exit(7)' }));
  for (const start of [['exec', '--'], ['exec']])
    expect(await shell(...start, 'node', 'args.cjs', '--help', 'a b', '$HOME')).toMatchObject({
      exitCode: 7,
      stdout: '--help|a b|$HOME',
    });
  expect(await shell('exec')).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('exec needs a command') });
  expect((await shell('exec', '--', 'no-such-program')).stderr).toContain('no-such-program');
});

test('a mock that no probe would apply is refused', async () => {
  const server = await serveProject(API, { flags: ['--no-probes'] });
  await server.call('start_dev_server', { package: 'api', port: await freePort() });
  expect(await server.refusal('browser_mock', { side: 'server', urlPattern: '/upstream', status: 500 })).toContain(
    'nothing was mocked',
  );
  const { data } = await server.call('http_request', { url: '/broken' });
  expect(data.failedRequests[0].serverError).toMatchObject({ joinedBy: 'time', line: 3 });
  expect((await server.call('browser_network', { id: data.id })).text).toContain("the server's side: not observed");
});
