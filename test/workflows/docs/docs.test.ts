import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import path from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { run } from '../../support/real-apps.ts';
import { makeProject, placeOf, serveProject, writeFiles } from '../../support/projects.ts';

/** Serves text, JSON or a handler by path, on loopback. */
async function standIn(routes: Record<string, unknown>) {
  const asked: string[] = [];
  const server = createServer((request, response) => {
    asked.push(request.url);
    const route = routes[request.url.split('?')[0]];
    if (typeof route === 'function') route(response);
    else response.writeHead(route ? 200 : 404).end(typeof route === 'string' ? route : JSON.stringify(route));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const stop = () => server.close().closeAllConnections();
  onTestFinished(stop);
  const url = `http://127.0.0.1:${(server.address() as { port: number }).port}`;
  const flags = ['--mdn-url', url, '--laravel-docs-url', url, '--codeigniter-docs-url', url];
  const env = { npm_config_registry: url, npm_config_cache: makeProject(), no_proxy: '127.0.0.1' };
  return { url, asked, routes, stop, options: { flags, env } };
}

const limitedFor = (seconds: number) => (response) => response.writeHead(429, { 'retry-after': seconds }).end();
const rateLimited = limitedFor(30);

function composerProject(name: string, version: string) {
  return {
    'composer.json': { require: { php: '^8.2', [name]: '*' } },
    'vendor/composer/installed.json': { packages: [{ name, version, 'install-path': `../${name}` }] },
  };
}

const README = `# kettle\n\nBoils things.\n\n## Install\n\nAdd it.\n\n## Retrying\n\nSet \`attempts\` to retry a failed boil.\n`;

describe('packages', () => {
  const project = {
    'package.json': {
      name: 'shop',
      workspaces: ['apps/*'],
      scripts: { dev: 'vite' },
      dependencies: { kettle: '^2.0.0', teapot: '^1.0.0' },
    },
    'node_modules/kettle/package.json': { version: '2.1.0', peerDependencies: { water: '>=1' } },
    'node_modules/kettle/README.md': README,
    'node_modules/@types/kettle/package.json': { version: '2.0.0' },
    'node_modules/@types/kettle/index.d.ts':
      'export interface Options {\n  /** Whistles when done. */\n  whistleVolume?: number;\n}\n',
    'apps/old/package.json': { name: 'old', dependencies: { kettle: '^1.0.0' } },
    'apps/old/node_modules/kettle/package.json': { version: '1.4.0' },
    'apps/old/node_modules/kettle/README.md': '# kettle\n\n## Retrying\n\nNot possible yet.\n',
    ...composerProject('acme/mugs', 'v3.0.1'),
    'vendor/acme/mugs/docs/washing.md': '# Washing\n\nBy hand.\n\n## Stains\n\nUse soda.\n',
  };

  test('answers from the installed version, with the section and its line, asking no one', async () => {
    const source = await standIn({});
    const { call, root } = await serveProject(project, source.options);
    const search = async (args) => (await call('search_package_docs', args)).text;

    const retry = await search({ name: 'kettle', query: 'how do I retry' });
    expect(retry).toContain('kettle 2.1.0, installed');
    expect(retry).toContain(placeOf(root, 'node_modules/kettle/README.md', 'attempts'));
    expect(retry).toContain('1.4.0 in apps/old');
    expect(retry).not.toContain('Boils things');
    expect(await search({ name: 'kettle', query: 'retry', package: 'old' })).toContain('Not possible yet');
    expect(await search({ name: 'kettle/steam', query: 'whistle volume' })).toContain('whistleVolume?: number');
    expect(await search({ name: 'acme/mugs', query: 'stain' })).toContain('vendor/acme/mugs/docs/washing.md:7');
    expect(await search({ name: 'kettle' })).toMatch(/kettle, Install, Retrying[^]*Boils things/);
    expect(await search({ name: 'kettle', query: 'zebra' })).toContain('No section matches');
    expect(await search({ name: 'kettle', query: 'retry zebra' })).toContain('nothing below mentions zebra');
    expect(source.asked).toEqual([]);
  });

  test('tells installed versions from declared ranges, and refuses what is no name', async () => {
    const { call, refusal } = await serveProject(project, (await standIn({})).options);
    const { text } = await call('get_package_info');
    expect(text).toContain('kettle 2.1.0, teapot ^1.0.0 (not installed)');
    expect(text).toContain('composer dependencies: acme/mugs 3.0.1');
    expect(text).toContain('dev: vite');
    expect((await call('get_package_info', { name: 'kettle' })).text).toMatch(/^kettle 2\.1\.0[^]*water >=1/);
    expect((await call('get_package_info', { name: 'old' })).text).toContain('kettle 1.4.0');
    expect(await refusal('get_package_info', { name: 'ketle' })).toContain('Did you mean kettle?');
    for (const name of ['../kettle', '--help', 'a b']) {
      expect(await refusal('search_package_docs', { name })).toContain('is not the name of a package');
    }
  });

  test('fetches the declared range through npm, runs no script and changes nothing', async () => {
    const marker = path.join(makeProject(), 'ran');
    const mark = `node -e "require('fs').writeFileSync(process.argv[1], '')" ${JSON.stringify(marker)}`;
    const manifest = { name: 'teapot', version: '1.2.0', scripts: { prepack: mark, postinstall: mark } };
    const packed = makeProject({ 'package/package.json': manifest, 'package/README.md': README });
    await run(packed, ['tar', '-czf', 'teapot.tgz', 'package']);
    const source = await standIn({
      '/teapot.tgz': (response) => response.end(readFileSync(path.join(packed, 'teapot.tgz'))),
    });
    source.routes['/teapot'] = {
      name: 'teapot',
      'dist-tags': { latest: '2.0.0' },
      versions: {
        '1.2.0': { ...manifest, dist: { tarball: `${source.url}/teapot.tgz` } },
        '2.0.0': { name: 'teapot', version: '2.0.0', dist: { tarball: `${source.url}/none.tgz` } },
      },
    };
    const files = { 'package.json': { dependencies: { teapot: '^1.0.0', local: 'file:../local' } } };
    const { call, refusal, root } = await serveProject(files, source.options);

    const { text } = await call('search_package_docs', { name: 'teapot', query: 'retry' });
    expect(text).toMatch(/^teapot 1\.2\.0, not installed[^]*README\.md:11[^]*attempts/);
    expect(readdirSync(root)).toEqual(['package.json']);
    expect(existsSync(marker)).toBe(false);
    expect(await refusal('search_package_docs', { name: 'absent' })).toContain('404');
    expect(await refusal('search_package_docs', { name: 'local' })).toContain('not a registry');
  });
});

describe('framework guides', () => {
  const laravelPages = (branch: string) => ({
    [`/${branch}/documentation.md`]:
      '- ## Basics\n    - [Routing](/docs/{{version}}/routing)\n    - [Mail](/docs/{{version}}/mail)\n',
    [`/${branch}/routing.md`]: `# Routing\n\n- [Throttling](#slow)\n\n<a name="slow"></a>\n## Throttling\n\nThrottle as in ${branch}.\n`,
    [`/${branch}/mail.md`]: '# Mail\n\n<a name="files"></a>\n## Attachments\n\nCall `attach`.\n',
  });

  test('Laravel: picks the installed branch, and answers in a new process once the source is gone', async () => {
    const source = await standIn({ ...laravelPages('11.x'), ...laravelPages('5.8') });
    const first = await serveProject(composerProject('laravel/framework', 'v11.4.2'), source.options);
    const { text } = await first.call('search_laravel_docs', { query: 'throttle' });
    expect(text).toMatch(/^Laravel 11\.x docs \(11\.4\.2 installed\)[^]*11\.x\/routing#slow\)\nThrottle as in 11\.x/);
    expect((await first.call('search_laravel_docs', { query: 'throttle', version: 5.8 })).text).toContain('in 5.8');

    source.stop();
    const second = await serveProject({}, { ...source.options, root: first.root });
    expect((await second.call('search_laravel_docs', { query: 'attachment' })).text).toContain('Call `attach`');
    expect(await second.refusal('search_laravel_docs', { query: 'mail', version: '9' })).toContain('ECONNREFUSED');
  });

  test('without Laravel in the project, the manual is that of the default branch', async () => {
    const source = await standIn({ ...laravelPages('HEAD'), ...laravelPages('master') });
    const { call } = await serveProject({}, source.options);
    expect((await call('search_laravel_docs', { query: 'throttle' })).text).toContain(
      '/docs/routing#slow)\nThrottle as in HEAD',
    );
    expect((await call('search_laravel_docs', { query: 'throttle', version: 'master' })).text).toContain(
      'as in master',
    );
  });

  test('names each failure, caches none of them, and goes on where it stopped', async () => {
    const source = await standIn({});
    const { refusal, root } = await serveProject(composerProject('laravel/framework', 'v12.0.0'), source.options);
    const failure = () => refusal('search_laravel_docs', { query: 'attachments' });
    expect(await failure()).toContain('404');
    source.routes['/12.x/documentation.md'] = '{"message": "hello"}';
    expect(await failure()).toContain('malformed');
    Object.assign(source.routes, laravelPages('12.x'), { '/12.x/mail.md': '<!DOCTYPE html><title>Sign in</title>' });
    expect(await failure()).toContain('something other than documentation');
    source.routes['/12.x/mail.md'] = rateLimited;
    expect(await failure()).toContain('(rate limit); try again in 30 s');

    Object.assign(source.routes, laravelPages('12.x'));
    source.asked.length = 0;
    expect(await failure()).toContain('was not asked for (rate limit)');
    const { call } = await serveProject({}, { ...source.options, root });
    expect((await call('search_laravel_docs', { query: 'attachments' })).text).toContain('Call `attach`');
    expect(source.asked).toEqual(['/12.x/mail.md']);

    writeFiles(root, { '.web-dev-mcp/docs/laravel-12.x.json': '{"version": 1, "fil' });
    expect((await call('search_laravel_docs', { query: 'attachments' })).text).toContain('Call `attach`');
  });

  test('CodeIgniter: follows the contents at the installed tag, and keeps the examples', async () => {
    const base = '/v4.5.1/user_guide_src/source';
    const source = await standIn({
      [`${base}/index.rst`]:
        '#####\nGuide\n#####\n\n.. toctree::\n    :titlesonly:\n\n    web/index\n    helpers/index\n',
      [`${base}/helpers/index.rst`]: 'Helpers\n#######\n\n.. toctree::\n    :glob:\n\n    *\n',
      [`${base}/helpers/url_helper.rst`]:
        'URL\n###\n\n.. php:function:: base_url()\n\n    Where the site is.\n\nAnchors\n=======\n\n.. literalinclude:: unquoted.php\n',
      [`${base}/web/index.rst`]: '###\nWeb\n###\n\n.. toctree::\n\n    Routes <routes>\n    gone\n',
      [`${base}/web/routes.rst`]:
        '######\nRoutes\n######\n\nGroups\n======\n\nUse ``group()``:\n\n.. literalinclude:: routes/001.php\n   :lines: 2-\n',
      [`${base}/web/routes/001.php`]: limitedFor(1),
    });
    const cache = makeProject();
    const options = { ...source.options, flags: [...source.options.flags, '--docs-cache-dir', cache] };
    const { call, refusal, root } = await serveProject(composerProject('codeigniter4/framework', 'v4.5.1'), options);
    const search = async () => (await call('search_codeigniter_docs', { query: 'route group' })).text;
    expect(await search()).toMatch(/rate limit[^]*example routes\/001\.php is not downloaded/);

    source.routes[`${base}/web/routes/001.php`] = "<?php\n\n$routes->group('admin');\n";
    await expect.poll(search).not.toContain('not downloaded');
    const online = await search();
    expect(source.asked.filter((file) => file.includes('unquoted'))).toEqual([]);
    expect(online).toContain("Use `group()`:\n```php\n$routes->group('admin');\n```");
    expect(online).toContain('pages not at the source: web/gone.rst');
    source.stop();
    expect(await search()).toBe(online);
    expect((await call('search_codeigniter_docs', { query: 'base_url' })).text).toContain('Where the site is');
    expect(readdirSync(cache)).toEqual(['codeigniter-v4.5.1.json']);
    expect(existsSync(path.join(root, '.web-dev-mcp'))).toBe(false);
    expect(await refusal('search_codeigniter_docs', { query: 'route', version: '3.1' })).toContain('CodeIgniter 4');
  });
});

describe('MDN', () => {
  const page = '/en-US/docs/Web/CSS/:has';
  const prose = (id, title, content) => ({ type: 'prose', value: { id, title, isH3: false, content } });
  const site = () => ({
    '/api/v1/search': {
      documents: [
        { title: ':has()', mdn_url: page, summary: 'Picks a parent.' },
        { title: ':is()', mdn_url: '/en-US/docs/Web/CSS/:is', summary: 'Picks any.' },
      ],
    },
    [`${page}/index.json`]: {
      doc: {
        body: [
          prose(null, null, '<p>Styles an element by what it <em>holds</em>.</p>'),
          prose('syntax', 'Syntax', '<pre class="brush: css"><code>a:has(&gt; img) {\n}</code></pre>'),
          prose('speed', 'Performance', '<p>Anchor it to a small subtree.</p>'),
          { type: 'browser_compatibility', value: { id: 'browser_compatibility', query: 'css.selectors.has' } },
        ],
      },
    },
  });

  test("quotes the best page's sections, with browser support", async () => {
    const source = await standIn(site());
    const { call } = await serveProject({}, source.options);
    const { text } = await call('search_mdn', { query: ':has' });
    expect(text).toMatch(/^css\.selectors\.has: Baseline .*firefox 121/);
    expect(text).toMatch(/by what it holds[^]*#syntax\)\n```\na:has\(> img\) \{\n\}\n```[^]*- :is\(\)/);
    expect(text).not.toContain('small subtree');
    const asked = await call('search_mdn', { query: ':has performance' });
    expect(asked.data.results[0]).toMatchObject({ source: `${source.url}${page}#speed` });
  });

  test('gives the cause and what is known offline when MDN fails', async () => {
    const source = await standIn({ ...site(), [`${page}/index.json`]: undefined });
    const { call, refusal } = await serveProject({}, source.options);
    const search = async () => (await call('search_mdn', { query: 'css :has() selector' })).text;
    expect(await search()).toMatch(/Only the summary.*404[^]*Picks a parent/);
    const failures = [
      ['<html>', 'malformed'],
      [{ documents: [{}] }, 'malformed'],
      [() => {}, 'did not answer'],
    ];
    for (const [reply, cause] of failures) {
      source.routes['/api/v1/search'] = reply;
      expect(await search()).toMatch(new RegExp(`${cause as string}[^]*:has\\(\\): Baseline .*firefox 121`));
    }
    source.stop();
    expect(await refusal('search_mdn', { query: 'zebra stripes' })).toContain('could not be reached');
  });

  test('cuts a long query to what MDN takes, and leaves MDN alone after a rate limit', async () => {
    const queries = [];
    const source = await standIn({
      '/api/v1/search': (response) => {
        queries.push(new URL(response.req.url, source.url).searchParams.get('q'));
        rateLimited(response);
      },
    });
    const { attempt } = await serveProject({}, source.options);
    const query = `css :has() selector ${'größe '.repeat(40)}`;
    for (const cause of ['answered 429', 'was not asked for'])
      expect((await attempt('search_mdn', { query })).text).toContain(cause);
    expect(queries).toEqual([`css :has() selector ${'größe '.repeat(22)}`.trim()]);
  });
});
