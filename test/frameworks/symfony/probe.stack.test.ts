import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { symfonyApp, symfonyBundles } from '../../support/backend-apps.ts';
import { connect, type Server } from '../../support/client.ts';
import { contentsOf } from '../../support/shared-workspace.ts';
import { askerOf } from '../../support/php-probes.ts';
import { freePort, placeOf } from '../../support/projects.ts';
import { copyOf, prepared } from '../../support/real-apps.ts';
import { expectPairedErrors, startService } from '../probed.ts';

const CONTROLLER = 'src/Controller/ShopController.php';
const LIST = 'templates/list.html.twig';
const GUARDED = 'src/Controller/GuardedController.php';
const VOTER = 'src/Security/TeaVoter.php';
const PARTS = ['form', 'validator', 'security-bundle', 'http-client'].map((name) => `symfony/${name}:^7.4`);
const APP = {
  'config/bundles.php': symfonyBundles(String.raw`Symfony\Bundle\SecurityBundle\SecurityBundle`),
  'config/packages/security.yaml': `framework: { session: true }
security:
    providers: { staff: { memory: { users: { ann: { password: tea } } } } }
    password_hashers: { Symfony\\Component\\Security\\Core\\User\\InMemoryUser: plaintext }
    firewalls: { main: { lazy: true, http_basic: ~ } }
`,
  [VOTER]: String.raw`<?php

namespace App\Security;

use Symfony\Component\Security\Core\Authentication\Token\TokenInterface;
use Symfony\Component\Security\Core\Authorization\Voter\{Vote, Voter};

class TeaVoter extends Voter
{
    protected function supports(string $attribute, mixed $subject): bool
    {
        return 'POUR' === $attribute;
    }

    protected function voteOnAttribute(string $attribute, mixed $subject, TokenInterface $token, ?Vote $vote = null): bool
    {
        return false;
    }
}
`,
  [GUARDED]: String.raw`<?php

namespace App\Controller;

use Symfony\Component\HttpFoundation\{Request, Response};
use Symfony\Component\Routing\Attribute\Route;
use Symfony\Component\Validator\Constraints\NotBlank;
use Symfony\Contracts\HttpClient\HttpClientInterface;

class GuardedController extends \Symfony\Bundle\FrameworkBundle\Controller\AbstractController
{
    #[Route('/form')]
    public function form(): Response
    {
        $form = $this->createFormBuilder(null, ['csrf_protection' => false])->add('title', null, ['constraints' => new NotBlank()])->getForm();
        return $this->json($form->submit([])->isSubmitted() && $form->isValid());
    }

    #[Route('/token')]
    public function token(): Response
    {
        return $this->json($this->isCsrfTokenValid('delete', 'stale'));
    }

    #[Route('/pour')]
    public function pour(): Response
    {
        $this->denyAccessUnlessGranted('POUR');
        return new Response('Poured');
    }

    #[Route('/call')]
    public function call(Request $request, HttpClientInterface $client): Response
    {
        return $this->json($client->request('POST', $request->query->get('to'))->getStatusCode());
    }
}
`,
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
  const base = await prepared('symfony-guarded', [
    ['cp', '-a', `${await symfonyApp()}/.`, '.'],
    ['env', 'COMPOSER_ALLOW_SUPERUSER=1', 'composer', 'require', '--no-interaction', '--no-progress', ...PARTS],
  ]);
  root = copyOf(base, APP);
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
  ['/form', 'refused', GUARDED, 'isValid', 'validation refused title (This value should not be blank.)'],
  ['/token', 'refused', GUARDED, 'stale', 'CSRF'],
  ['/quiet', 'swallowed', CONTROLLER, 'intdiv(2', 'DivisionByZeroError'],
])('%s gets a note of the kind %s', (url, kind, file, code, message) =>
  app.expectNote(url, kind, [file, code], message),
);

test('a denial is placed at its voter', () =>
  app.expectNote('/pour', 'refused', [VOTER, 'function voteOnAttribute'], 'authorisation refused "POUR"', {
    headers: { authorization: `Basic ${btoa('ann:tea')}` },
  }));

test('an outgoing call is seen, and a mock keeps it from being sent', async () => {
  const service = await startService();
  onTestFinished(async () => {
    await service.close();
  });
  const url = `/call?to=${service.origin}/declined`;
  await app.expectNote(url, 'outgoing', [GUARDED, '->request('], `POST ${service.origin}/declined answered 402`);
  await server.call('browser_mock', { side: 'server', urlPattern: '*/declined', status: 200 });
  expect((await app.ask(url)).text).toContain("cannot be given a mock's reply");
  expect(service.hits('/declined')).toBe(1);
});

test('a service can be traced and watched', async () => {
  await server.call('watch_line', { at: placeOf(root, VOTER, "'POUR'") });
  const { text } = await app.ask('/pour', { trace: true });
  await server.call('watch_line', { clear: true });
  expect(text).toContain('ran with $attribute = "POUR"');
  expect(text).toMatch(/TeaVoter->voteOnAttribute.* returned false/);
});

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
