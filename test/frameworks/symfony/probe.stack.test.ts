import { afterAll, beforeAll, expect, test } from 'vitest';
import { symfonyApp } from '../../support/backend-apps.ts';
import { connect, type Server } from '../../support/client.ts';
import { contentsOf } from '../../support/shared-workspace.ts';
import { askerOf } from '../../support/php-probes.ts';
import { freePort } from '../../support/projects.ts';
import { copyOf } from '../../support/real-apps.ts';
import { expectPairedErrors } from '../probed.ts';

const CONTROLLER = 'src/Controller/ShopController.php';
const LIST = 'templates/list.html.twig';
const APP = {
  'src/Entity/Tea.php': String.raw`<?php

namespace App\Entity;

use Doctrine\ORM\Mapping as ORM;

#[ORM\Entity]
class Tea
{
    #[ORM\Id, ORM\GeneratedValue, ORM\Column]
    public ?int $id = null;

    #[ORM\Column]
    public ?string $name = null;
}
`,
  [LIST]: '<h1>Teas</h1>\n{% for id in 1..6 %}\n  {{ teas.find(-id) }}\n{% endfor %}\n',
  [CONTROLLER]: String.raw`<?php

namespace App\Controller;

use App\Entity\Tea;
use Doctrine\ORM\EntityManagerInterface;
use Symfony\Component\HttpFoundation\Response;
use Symfony\Component\Routing\Attribute\Route;

class ShopController extends \Symfony\Bundle\FrameworkBundle\Controller\AbstractController
{
    public function __construct(private EntityManagerInterface $entities)
    {
    }

    #[Route('/')]
    public function index(): Response
    {
        $this->entities->getConnection()->executeStatement('CREATE TABLE IF NOT EXISTS tea (id INTEGER PRIMARY KEY, name TEXT NOT NULL)');
        return new Response('<h1>Shop</h1>');
    }

    #[Route('/fail')]
    public function fail(#[\Symfony\Component\HttpKernel\Attribute\MapQueryParameter] int $n): Response
    {
        throw new \RuntimeException("order {$n} failed");
    }

    #[Route('/healthy')]
    public function healthy(\Psr\Log\LoggerInterface $logger): Response
    {
        $this->entities->persist($tea = new Tea());
        foreach (['Assam', 'Sencha'] as $tea->name) {
            $this->entities->flush();
        }
        try {
            intdiv(1, 0);
        } catch (\Throwable $error) {
            $logger->warning('No quotient');
        }
        return $this->json($tea);
    }

    #[Route('/missed')]
    public function missed(): Response
    {
        return $this->json($this->entities->getConnection()->update('tea', ['name' => 'Nobody'], ['id' => 404]));
    }

    #[Route('/listed')]
    public function listed(): Response
    {
        return $this->render('list.html.twig', ['teas' => $this->entities->getRepository(Tea::class)]);
    }

    #[Route('/unsaved')]
    public function unsaved(): Response
    {
        try {
            $this->entities->persist(new Tea());
            $this->entities->flush(); // without a name
        } catch (\Exception) {
        }
        return new Response('Saved');
    }

    #[Route('/teas/{id}')]
    public function show(Tea $tea): Response
    {
        return $this->json($tea);
    }

    #[Route('/quiet')]
    public function quiet(): Response
    {
        try {
            return $this->json(intdiv(2, 0));
        } catch (\Throwable) {
            return $this->json([]);
        }
    }
}
`,
};

let root: string;
let home: string;
let server: Server;
let app: ReturnType<typeof askerOf>;
beforeAll(async () => {
  root = copyOf(await symfonyApp(), APP);
  server = await connect({ root });
  home = (await server.call('start_dev_server', { port: await freePort() })).data.url;
  app = askerOf(server, root);
});
afterAll(() => server.close());

test('a healthy request gets no note, and its story has its SQL', async () => {
  const { data } = await app.ask('/healthy');
  expect(data).toMatchObject({ status: 200, notes: [] });
  expect((await server.call('browser_network', { id: data.id })).text).toMatch(/UPDATE tea SET name = \?.*"Sencha"/);
});

test.each([
  ['/missed', 'sql', CONTROLLER, 'Nobody', 'matched no row'],
  ['/listed', 'sql', LIST, 'teas.find', 'N+1'],
  ['/unsaved', 'sql', CONTROLLER, 'without a name', 'NOT NULL constraint failed'],
  ['/teas/404', 'refused', CONTROLLER, 'function show', 'no Tea was found'],
  ['/quiet', 'swallowed', CONTROLLER, 'intdiv(2', 'DivisionByZeroError'],
])('%s gets a note of the kind %s', (url, kind, file, code, message) =>
  app.expectNote(url, kind, [file, code], message),
);

test("an error has its line's values", async () => {
  expect((await app.ask('/fail?n=77')).data.failedRequests[0].serverError).toMatchObject({
    values: { $n: '77' },
    joinedBy: 'id',
  });
});

test('50 requests that fail together each get their own error', () => expectPairedErrors({ server, url: home }));

test("the app's caches hold nothing of the probe", () => {
  const cached = Object.entries(contentsOf(`${root}/var/cache`));
  expect(cached.length).toBeGreaterThan(10);
  expect(cached.filter(([, text]) => text.includes('WebDevMcp\\Probe')).map(([name]) => name)).toEqual([]);
});
