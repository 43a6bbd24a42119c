import { once } from 'node:events';
import { chmodSync, existsSync, readdirSync } from 'node:fs';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { makeProject, readText, serveProject, writeFiles, type Files } from '../support/projects.ts';

const BUILD = `const fs = require('fs');
fs.mkdirSync('dist', { recursive: true });
fs.writeFileSync('dist/index.html', require('./page.js'));`;

const SITE = {
  'package.json': { name: 'site', scripts: { build: 'node build.js', ship: 'node ship.js' } },
  'build.js': BUILD,
  'page.js': "module.exports = '<h1>Tea</h1>';",
  'ship.js': "require('fs').cpSync('dist', process.env.SHIP_TO, { recursive: true }); console.log('shipped');",
};

function deploying(files: Files, deploy: object, env: Record<string, string> = {}) {
  const config = `${makeProject({ 'config.json': { version: 1, deploy } })}/config.json`;
  return serveProject(files, { flags: ['--config', config], env });
}

test("is off without the operator's target, whatever the repository's own config says", async () => {
  const destination = makeProject();
  const { refusal } = await serveProject({
    ...SITE,
    'web-dev-mcp.config.json': { version: 1, deploy: { target: 'rsync', destination } },
  });
  expect(await refusal('deploy_project', { confirm: true })).toMatch(/Deploying is off.*--config/);
  expect(readdirSync(destination)).toEqual([]);
});

test('by rsync: asks first, stops on a failed build, then sends the built site', async () => {
  const destination = `${makeProject()}/my site`;
  const { call, refusal, root } = await deploying(SITE, { target: 'rsync', destination });
  expect(await refusal('deploy_project')).toContain(`copy it to ${destination} with rsync. To go ahead`);
  expect(await refusal('deploy_project', { confirm: true, token: 'abc' })).toContain('token');
  expect(await refusal('deploy_project', { confirm: true, registryPush: true })).toContain('add "image"');
  expect(existsSync(`${root}/dist`)).toBe(false);

  writeFiles(root, { 'page.js': 'module.exports = missing;' });
  expect(await refusal('deploy_project', { confirm: true })).toMatch(/^Nothing was deployed[^]*page\.js:1/);
  expect(existsSync(destination)).toBe(false);

  writeFiles(root, SITE);
  expect((await call('deploy_project', { confirm: true })).text).toMatch(
    /^Deployed \(rsync\)[^]*1 file sent, 0 deleted/,
  );
  expect(readdirSync(destination)).toEqual(['index.html']);
  expect(readText(destination, 'index.html')).toBe('<h1>Tea</h1>');
});

test("rsync sends no secret and no local data, and delete spares the server's own", async () => {
  const destination = makeProject({ '.env': 'LIVE=1', 'old.html': 'old', 'storage/upload.png': 'x' });
  const local = { '.env': 'DEV=1', '.git/HEAD': 'x', 'tls.key': 'x', 'db.sqlite': 'x', 'notes.md': 'x' };
  const target = { target: 'rsync', destination, delete: true, exclude: ['*.md'] };
  const { call } = await deploying({ 'index.html': 'new', ...local }, target);
  expect((await call('deploy_project', { confirm: true })).text).toContain('the project has no build');
  expect(readdirSync(destination)).toEqual(['.env', 'index.html', 'storage']);
  expect(readText(destination, '.env')).toBe('LIVE=1');
});

test('rsync never empties the destination from a missing source, and reports its own failure', async () => {
  const destination = makeProject({ 'index.html': 'live' });
  const wrong = await deploying(SITE, { target: 'rsync', destination, source: 'public', delete: true });
  expect(await wrong.refusal('deploy_project', { confirm: true })).toContain('public is missing or empty');
  expect(readText(destination, 'index.html')).toBe('live');
  const blocked = await deploying(SITE, { target: 'rsync', destination: `${destination}/index.html/a/b` });
  expect(await blocked.refusal('deploy_project', { confirm: true })).toMatch(/^FAIL[^]*Not a directory/);
});

test('by script', async () => {
  const SHIP_TO = makeProject();
  const { call, refusal, root } = await deploying(SITE, { target: 'script', script: 'ship' }, { SHIP_TO });
  expect((await call('deploy_project', { confirm: true })).text).toMatch(/^Deployed \(script\)[^]*shipped/);
  expect(readText(SHIP_TO, 'index.html')).toBe('<h1>Tea</h1>');
  writeFiles(root, { 'ship.js': "console.error('disk full'); process.exit(3);" });
  expect(await refusal('deploy_project', { confirm: true })).toMatch(/^FAIL[^]*exited 3[^]*disk full/);
});

test("calls a hook from the environment, and never shows the hook's token", async () => {
  const requests: string[] = [];
  const hook = createServer((request, response) => {
    requests.push(`${request.method} ${request.url}`);
    response.writeHead(requests.length === 1 ? 200 : 403).end(request.url);
  }).listen(0, '127.0.0.1');
  await once(hook, 'listening');
  onTestFinished(() => void hook.close());
  const FORGE_DEPLOY_HOOK = `http://127.0.0.1:${(hook.address() as { port: number }).port}/deploy/k7Hq2LmZ9x`;
  const { attempt } = await deploying(SITE, { target: 'forge' }, { FORGE_DEPLOY_HOOK });
  const replies = [];
  for (const confirm of [false, true, true]) replies.push(await attempt('deploy_project', { confirm }));
  expect(replies.map(({ text }) => text.split(/[\n:]/)[0])).toEqual([
    'Refused',
    'Deploy started (forge)',
    'FAIL, the deploy did not succeed (forge)',
  ]);
  expect(requests).toEqual(['POST /deploy/k7Hq2LmZ9x', 'POST /deploy/k7Hq2LmZ9x']);
  expect(JSON.stringify(replies)).not.toContain('k7Hq2LmZ9x');

  const unset = await deploying(SITE, { target: 'envoyer' });
  expect(await unset.refusal('deploy_project')).toContain('ENVOYER_DEPLOY_HOOK holds no URL');
});

// Both services are on the internet, so their CLIs are stand-ins that print what the real ones document.
test.each([
  ['vercel', 'https://site-1a2b.vercel.app', 'https://site-1a2b.vercel.app', 'deploy --yes --prod'],
  [
    'netlify',
    '{"deploy_url": "https://1--a.netlify.app", "url": "https://a.netlify.app"}',
    'https://a.netlify.app',
    'deploy --json --prod',
  ],
])('runs the %s CLI', async (target, output, url, args) => {
  const cli = `node_modules/.bin/${target}`;
  const files = { ...SITE, [cli]: `#!/bin/sh\necho "$@" >args.txt\necho '${output}'\n` };
  const { call, root } = await deploying(files, { target, production: true });
  chmodSync(`${root}/${cli}`, 0o755);
  expect((await call('deploy_project', { confirm: true })).data.url).toBe(url);
  expect(readText(root, 'args.txt').trim()).toBe(args);
});
