import { once } from 'node:events';
import { existsSync, readdirSync, symlinkSync, utimesSync } from 'node:fs';
import { createServer } from 'node:http';
import { describe, expect, onTestFinished, test } from 'vitest';
import { git } from '../../support/git.ts';
import { makeProject, readText, serveProject, writeFiles, type Files } from '../../support/projects.ts';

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

const STRIPE_KEY = `sk_live_${'a1B2'.repeat(6)}`;
const PRIVATE = {
  '.web-dev-mcp/logins/admin.json': '{}',
  'web-dev-mcp.config.json': { version: 1 },
  '.env': 'PIN=1234',
  '.npmrc': '//npm.example.com/:_authToken=a1B2c3D4e5F6a1B2c3D4',
  'config/prod.env': `STRIPE_KEY=${STRIPE_KEY}`,
  'config/tls.key': 'x',
  '.mcp.json': { mcpServers: { shop: { env: { API_TOKEN: 'z9Y8x7W6v5U4z9Y8x7W6' } } } },
};
/** Their names are like those of secrets, and the site needs them. */
const NEEDED = {
  '.yarnrc.yml': 'npmAuthToken: "${NPM_TOKEN}"\n',
  'locales/en/auth.json': { password: 'Password' },
  'secrets.js': 'export default process.env;',
};

/** The services are on the internet and macOS is not at hand, so the program is a stand-in, written from its source. */
async function withStandIn(files: Files, deploy: { target: string }, account: object = {}, env = {}) {
  const bin = makeProject({ 'service.json': account });
  symlinkSync(`${import.meta.dirname}/../../support/deploy-stand-ins/${deploy.target}.mjs`, `${bin}/${deploy.target}`);
  const server = await deploying(files, deploy, {
    PATH: `${bin}:${process.env.PATH}`,
    SERVICE: `${bin}/service.json`,
    ...env,
  });
  return {
    ...server,
    deploy: () => server.attempt('deploy_project', { confirm: true }),
    account: () => JSON.parse(readText(bin, 'service.json')),
  };
}

describe('rsync', () => {
  test.each([
    ['1 file sent, 2 deleted', {}],
    ['1 file sent, no count of deleted files', { SILENT_SERVER: '1' }],
  ])("macOS's: %s", async (outcome, env) => {
    const destination = makeProject({ 'a.html': 'old', 'b.html': 'old' });
    const { deploy } = await withStandIn(SITE, { target: 'rsync', destination, delete: true }, {}, env);
    expect((await deploy()).text).toContain(outcome);
    expect(readdirSync(destination)).toEqual(['index.html']);
  });

  test("sends all that a back end needs and no secret, and spares its users' uploads and database", async () => {
    const live = { 'public/uploads/cat.png': 'x', 'media/dog.png': 'x', 'data/shop.db': 'live' };
    const destination = makeProject(live);
    const app = { 'package.json': { dependencies: { express: '5' } }, 'public/app.css': 'x', ...NEEDED };
    const local = { ...PRIVATE, 'data/shop.db': 'dev', 'data/shop.db-wal': 'dev' };
    const { call } = await deploying({ ...app, ...local }, { target: 'rsync', destination, delete: true });
    await call('deploy_project', { confirm: true });
    const files = readdirSync(destination, { recursive: true }).filter((file) => file.includes('.'));
    expect(new Set(files)).toEqual(new Set(Object.keys({ ...live, ...app })));
    expect(readText(destination, 'data/shop.db')).toBe('live');
  });

  test('sends the site that was just built, and never its sources in its place', async () => {
    const destination = makeProject();
    const files = { ...SITE, 'build.js': BUILD.replaceAll('dist', 'out'), 'dist/index.html': 'last year' };
    const { call, refusal, root } = await deploying(files, { target: 'rsync', destination, delete: true });
    utimesSync(`${root}/dist/index.html`, 1, 1);
    await call('deploy_project', { confirm: true });
    expect(readText(destination, 'index.html')).toBe('<h1>Tea</h1>');

    const manifest = { ...SITE['package.json'], devDependencies: { vite: '8' } };
    writeFiles(root, {
      'package.json': manifest,
      'index.html': 'source',
      'build.js': "for (const old of ['dist', 'out']) require('fs').rmSync(old, { recursive: true })",
    });
    expect(await refusal('deploy_project', { confirm: true })).toContain('"source"');
    expect(readText(destination, 'index.html')).toBe('<h1>Tea</h1>');
  });
});

describe('Vercel', () => {
  const link = { '.vercel/project.json': { orgId: 'team_1', projectId: 'prj_1' } };
  const live = [{ target: 'production' }];

  test.each([
    ['an unlinked folder', {}, { other: live }, 'vercel link'],
    ['a project that is gone', link, { other: live }, 'Project not found'],
    ['a project with no deployment', link, { prj_1: [], other: live }, 'would go to production'],
  ])('no preview is made of %s', async (_, files, before, cause) => {
    const { deploy, account } = await withStandIn({ ...SITE, ...files }, { target: 'vercel' }, before);
    expect(await deploy()).toMatchObject({ isError: true, text: expect.stringContaining(cause) });
    expect(account()).toEqual(before);
  });

  test('gets no secret and nothing of ours, and all else', async () => {
    const settings = { '.env.production': 'API_URL=https://api.example.com', '.env.staging': 'VITE_NAME=Tea' };
    const needed = { 'index.html': 'x', '.vercelignore': '*.md', ...NEEDED, ...settings };
    const files = { ...needed, ...link, ...PRIVATE, 'notes.md': 'x' };
    const { deploy, account, root } = await withStandIn(files, { target: 'vercel' }, { prj_1: live });
    git(root, ['init']);
    git(root, ['add', '.env.production', 'config']);
    const { text, data } = await deploy();
    expect(data.url).toBe('https://site-1a2b.vercel.app');
    expect(text).toContain('left out as private: .env, .mcp.json, .npmrc, config/prod.env, config/tls.key');
    const [, sent] = account().prj_1;
    expect([sent.target, sent.files.toSorted()]).toEqual(['preview', Object.keys(needed).toSorted()]);
    expect(readText(root, '.vercelignore')).toBe('*.md');
  });

  test("a monorepo's member goes to production with the repository that it is linked through", async () => {
    const projects = ['api', 'web'].map((name) => ({ id: `prj_${name}`, directory: `apps/${name}`, orgId: 'team_1' }));
    const files = {
      '.vercel/repo.json': { projects },
      '.env': 'PIN=1234',
      'package.json': { workspaces: ['apps/*'] },
      'apps/web/package.json': { name: 'web' },
    };
    const { deploy, account } = await withStandIn(
      files,
      { target: 'vercel', production: true, package: 'apps/web' },
      { prj_web: [] },
    );
    await deploy();
    expect(account()).toEqual({
      prj_web: [{ target: 'production', files: ['package.json', 'apps/web/package.json'] }],
    });
  });
});

describe('Netlify', () => {
  const link = { '.netlify/state.json': { siteId: 'site-1' } };
  const built = { ...SITE, 'netlify.toml': '[build]\ncommand = "node build.js"\npublish = "dist"\n' };

  test.each([
    [true, 'production', 'https://a.netlify.app'],
    [false, 'deploy-preview', 'https://1--a.netlify.app'],
  ])('with production %s it builds in the context %s', async (production, context, url) => {
    const { deploy, account } = await withStandIn(
      { ...built, ...link, ...PRIVATE },
      { target: 'netlify', production },
      { 'site-1': [] },
    );
    expect((await deploy()).data.url).toBe(url);
    expect(account()['site-1']).toMatchObject([{ context, files: ['index.html'] }]);
  });

  test.each([
    ['an unlinked folder', {}, 'netlify link'],
    ['a site that is gone', { '.netlify/state.json': { siteId: 'gone' } }, 'not found'],
    ['a build that holds a key', { ...link, 'dist/tls.key': 'x' }, 'dist/tls.key'],
  ])('nothing is published of %s', async (_, files, cause) => {
    const { deploy, account } = await withStandIn({ ...built, ...files }, { target: 'netlify' }, { 'site-1': [] });
    expect(await deploy()).toMatchObject({ isError: true, text: expect.stringContaining(cause) });
    expect(account()).toEqual({ 'site-1': [] });
  });

  test('a site with no build is published without its secrets', async () => {
    const { deploy, account } = await withStandIn(
      { 'index.html': 'x', ...link, ...PRIVATE },
      { target: 'netlify' },
      { 'site-1': [] },
    );
    await deploy();
    expect(account()['site-1'][0].files.filter((file) => file.includes('.'))).toEqual(['index.html']);
  });
});
