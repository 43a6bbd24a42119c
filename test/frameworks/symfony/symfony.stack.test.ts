import { afterAll, beforeAll, expect, test } from 'vitest';
import { symfonyApp, symfonyBundles } from '../../support/backend-apps.ts';
import { connect, type Server } from '../../support/client.ts';
import { COMPOSER_ENV } from '../../support/php-apps.ts';
import { freePort, placeOf, serveProject, writeFiles } from '../../support/projects.ts';
import { copyOf, run } from '../../support/real-apps.ts';
import { expectWorkingResource, FIELDS, routeLines } from '../resources.ts';

const CONTROLLER = 'src/Controller/PageController.php';
const APP = {
  [CONTROLLER]: String.raw`<?php

namespace App\Controller;

use Symfony\Bundle\FrameworkBundle\Controller\AbstractController;
use Symfony\Component\HttpFoundation\Response;
use Symfony\Component\Routing\Attribute\Route;

class PageController extends AbstractController
{
    #[Route('/checkout', methods: ['GET'])]
    public function checkout(\Psr\Log\LoggerInterface $logger): Response
    {
        $logger->error('No stock');
        throw new \RuntimeException('The cart is gone');
    }

    #[Route('/about/{lang}')]
    public function about(string $lang = 'en'): Response
    {
        return $this->render('about.html.twig');
    }

    #[Route('/link/{rest}', requirements: ['rest' => '.+'], methods: ['GET', 'POST'])]
    public function link(): Response
    {
        return $this->json($this->generateUrl('nowhere'));
    }
}
`,
  'templates/about.html.twig': '<h1>About</h1>\n<p>{{ shop.name }}</p>\n',
  'public/robots.txt': 'User-agent: *\n',
};

let root: string;
let server: Server;
beforeAll(async () => {
  root = copyOf(await symfonyApp(), APP);
  server = await connect({ root, env: COMPOSER_ENV });
});
afterAll(() => server.close());

const start = async (client = server) => (await client.call('start_dev_server', { port: await freePort() })).data.url;
const visit = async (url: string, client = server) => (await client.attempt('browser_navigate', { url })).text;
const at = (text: string) => placeOf(root, CONTROLLER, text);

test('is detected and installed, and its routes come from its router', async () => {
  expect((await server.call('detect_framework')).data.packages).toMatchObject([
    { stacks: ['symfony'], packageManager: 'composer', versions: { symfony: expect.stringMatching(/^7\.4\./) } },
  ]);
  await server.call('run_install');
  expect(routeLines(await server.call('route_map'))).toEqual([
    `ALL /about/:lang? page ${at('function about')}`,
    `GET /checkout page ${at('function checkout')}`,
    `GET,POST /link/*rest api ${at('function link')}`,
  ]);
});

test("one navigation gives the exception of a controller, a template or a library at the app's line", async () => {
  const url = await start();
  expect(await (await fetch(`${url}/robots.txt`)).text()).toBe(APP['public/robots.txt']);
  expect(await visit('/checkout')).toContain(
    `RuntimeException: The cart is gone\n  ${at('throw new')} PageController->checkout`,
  );
  expect(await visit('/about')).toMatch(/Variable "shop" does not exist.*\n +templates\/about.html.twig:2\b/);
  expect(await visit('/link/a.pdf')).toMatch(new RegExp(`RouteNotFoundException.*\\n +${at('nowhere')}`));
  expect(await visit('/gone')).not.toMatch(/logged during|in this request/);
});

test('an app that does not boot says where', async () => {
  const other = await serveProject(
    { [CONTROLLER]: APP[CONTROLLER].replace('throw new', 'throw ) new') },
    { root: copyOf(await symfonyApp()) },
  );
  const expected = new RegExp(`ParseError: .*\\n +${at('throw new')}`);
  expect((await other.call('route_map')).text).toMatch(expected);
  expect((await other.call('start_dev_server', { port: await freePort() })).text).toMatch(expected);
});

test('with Monolog, an exception is reported once, and what the app logs is too', async () => {
  const logging = copyOf(await symfonyApp(), {
    ...APP,
    'config/bundles.php': symfonyBundles(String.raw`Symfony\Bundle\MonologBundle\MonologBundle`),
    'config/packages/monolog.yaml':
      "monolog: { handlers: { main: { type: stream, path: '%kernel.logs_dir%/dev.log' } } }\n",
  });
  const other = await serveProject({}, { root: logging });
  const url = await start(other);
  await fetch(`${url}/checkout`);
  await fetch(`${url}/link/a`);
  // PHP serves one request at a time, so after this one the others have ended.
  await fetch(`${url}/robots.txt`);
  const { text, data } = await other.call('get_errors');
  const errors = data.errors.map(({ file, line, message }) => (file ? `${file}:${line}` : message));
  expect(errors.toSorted()).toEqual(['No stock', at('throw new'), at('nowhere')]);
  expect(text).not.toContain('×');
});

test('a generated resource is served, and tested', async () => {
  const request = { name: 'BlogPost', fields: FIELDS };
  expect((await server.call('generate_symfony_resource', request)).data).toMatchObject({
    applied: true,
    path: '/blog-posts',
  });
  expect((await server.call('generate_symfony_resource', request)).text).toMatch(/^Nothing changed/);
  expect(await server.refusal('generate_symfony_resource', { name: 'BlogPost' })).toContain('already exists');
  expect(await server.refusal('generate_symfony_resource', { name: 'List' })).toContain('reserved word');
  expect(await server.refusal('generate_rails_resource', request)).toContain('There is no Rails app');
  await run(root, ['php', 'bin/console', 'doctrine:schema:update', '--force']);
  await expectWorkingResource(`${await start()}/blog-posts`);

  writeFiles(root, {
    'tests/PostTest.php': String.raw`<?php
class PostTest extends Symfony\Bundle\FrameworkBundle\Test\WebTestCase
{
    public function testCreates(): void
    {
        $client = static::createClient();
        $client->jsonRequest('POST', '/blog-posts');
        $this->assertSame(201, $client->getResponse()->getStatusCode());
    }
}`,
  });
  expect((await server.call('run_tests')).data.diagnostics).toMatchObject([
    { file: 'tests/PostTest.php', line: 8, expected: '201', actual: '422' },
  ]);
});

test('where controllers are not loaded wholesale, the generator imports its own', async () => {
  const other = await serveProject({ 'config/routes.yaml': '' }, { root: copyOf(await symfonyApp()) });
  expect((await other.call('route_map')).data.routes).toEqual([]);
  expect((await other.call('generate_symfony_resource', { name: 'Request' })).data.files).toContain(
    'config/routes/request.yaml',
  );
  expect((await other.call('route_map')).data.routes).toHaveLength(5);
});
