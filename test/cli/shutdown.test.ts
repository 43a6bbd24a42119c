import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { expect, onTestFinished, test } from 'vitest';
import { CLI, userEnvironment } from '../support/client.ts';
import { descendantsOf, survivors } from '../support/processes.ts';
import { makeProject } from '../support/projects.ts';

// It ignores SIGTERM, and has a child that leaves its process group.
const STUBBORN_SERVER = `
process.on('SIGTERM', () => {});
require('node:child_process').spawn(process.execPath, ['-e', 'setInterval(() => {}, 1000) // escapee'], { detached: true });
require('node:http').createServer((_, response) => response.end('<h1>Up</h1>')).listen(0, function () {
  console.log('http://localhost:' + this.address().port);
});`;

/** Speaks the protocol by hand: the SDK's client follows a closed stdin with signals, which would hide a fault. */
async function startWithBrowser() {
  const root = makeProject({ 'package.json': { scripts: { dev: 'node server.js' } }, 'server.js': STUBBORN_SERVER });
  const child = spawn(process.execPath, [CLI, '--root', root], {
    env: userEnvironment(),
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  onTestFinished(() => void child.kill());
  const replies = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const ask = async (method: string, params: object) => {
    child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id: 1, method, params })}\n`);
    return JSON.parse((await replies.next()).value).result;
  };
  await ask('initialize', {
    protocolVersion: '2025-11-25',
    capabilities: {},
    clientInfo: { name: 'raw', version: '1' },
  });
  await ask('tools/call', { name: 'start_dev_server' });
  const opened = await ask('tools/call', { name: 'browser_navigate', arguments: { url: '/' } });
  expect(opened.content[0].text).toMatch(/^200 /);
  return child;
}

test.each(['stdin closes', 'SIGTERM', 'SIGKILL'])('nothing is left after %s', async (ending) => {
  const child = await startWithBrowser();
  const started = descendantsOf(child.pid);
  for (const sign of ['server.js', 'escapee', '--remote-debugging-pipe']) {
    expect(started.map(({ command }) => command).join('\n')).toContain(sign);
  }
  if (ending === 'stdin closes') child.stdin.end();
  else child.kill(ending as NodeJS.Signals);
  await expect.poll(() => survivors([child, ...started]), { timeout: 30_000, interval: 200 }).toEqual([]);
});
