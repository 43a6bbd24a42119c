import { afterAll, beforeAll, expect, test } from 'vitest';
import { connect, type Server } from '../../support/client.ts';
import { codeigniterApp } from '../../support/php-apps.ts';
import { askerOf, expectMockable } from '../../support/php-probes.ts';
import { freePort, placeOf, serveProject } from '../../support/projects.ts';
import { copyOf } from '../../support/real-apps.ts';
import { expectPairedErrors } from '../probed.ts';

const CONTROLLER = 'app/Controllers/Shop.php';
const VIEW = 'app/Views/card.php';
const APP = {
  'app/Config/Routes.php': `<?php
$routes->get('/', 'Shop::index');
$routes->get('fail', 'Shop::fail');
$routes->post('store', 'Shop::store');
$routes->post('rename', 'Shop::rename');
$routes->post('guarded', 'Shop::guarded', ['filter' => 'csrf']);
foreach (explode(' ', 'healthy missed listed validated discarded gone quiet whispered relayed sorry card call') as $action) {
    $routes->get($action, "Shop::{$action}");
}
`,
  'app/Models/Teas.php': String.raw`<?php

namespace App\Models;

class Teas extends \CodeIgniter\Model
{
    protected $table = 'teas';
    protected $allowedFields = ['name'];
}
`,
  [VIEW]: '<h1>Card</h1>\n<p><?= $tea->name ?></p>\n',
  [CONTROLLER]: String.raw`<?php

namespace App\Controllers;

use App\Models\Teas;

class Shop extends BaseController
{
    public function index()
    {
        db_connect()->query('CREATE TABLE IF NOT EXISTS teas (id INTEGER PRIMARY KEY, name TEXT)');
        return '<h1>Shop</h1>';
    }

    public function fail()
    {
        throw new \RuntimeException("order {$_GET['n']} failed");
    }

    public function guarded()
    {
    }

    public function healthy()
    {
        $this->validateData(['name' => 'Assam'], ['name' => 'required']);
        $id = (new Teas)->insert(['name' => 'Assam', 'csrf_test_name' => 'x']);
        (new Teas)->update($id, ['id' => $id, 'name' => 'Assam']);
        try {
            new \DateTime('quotient');
        } catch (\Throwable $error) {
            log_message('info', 'No quotient');
        }
        return view('card', ['tea' => (object) (new Teas)->find($id)]);
    }

    public function missed()
    {
        (new Teas)->update(404, ['name' => 'Nobody']);
    }

    public function listed()
    {
        foreach (range(1, 6) as $each) {
            (new Teas)->find($each);
        }
    }

    public function validated()
    {
        return $this->validateData([], ['title' => 'required']) ? 'fine' : redirect()->to('/');
    }

    public function discarded()
    {
        (new Teas)->insert(['name' => 'Sencha', 'price' => 4]);
    }

    public function gone()
    {
        throw \CodeIgniter\Exceptions\PageNotFoundException::forPageNotFound();
    }

    public function quiet()
    {
        try {
            return intdiv(2, 0);
        } catch (\Throwable $error) {
            return $this->response->setStatusCode(500);
        }
    }

    public function whispered()
    {
        try {
            return intdiv(3, 0);
        } catch (\Throwable $error) {
            log_message('debug', 'No share');
        }
        return 'Done';
    }

    public function relayed()
    {
        try {
            return intdiv(4, 0);
        } catch (\Throwable $error) {
            $this->mutter();
        }
    }

    private function mutter()
    {
        log_message('info', 'No part');
    }

    public function store()
    {
        if ($this->request->getMethod() === 'post') {
            (new Teas)->insert(['name' => 'Oolong']);
        }
    }

    public function rename()
    {
        return json_encode($this->request->getPost('nmae'));
    }

    public function sorry()
    {
        try {
            new \DateTime('soonish');
        } catch (\Exception $error) {
            log_message('debug', $error->getMessage());
            return $this->response->setStatusCode(500);
        }
    }

    public function card()
    {
        return view('card', ['tea' => null]);
    }

    public function call()
    {
        return service('curlrequest')->get($this->request->getGet('to'), ['http_errors' => false])->getBody();
    }
}
`,
};

let root: string;
let home: string;
let server: Server;
let app: ReturnType<typeof askerOf>;
beforeAll(async () => {
  root = copyOf(await codeigniterApp(), APP);
  server = await connect({ root });
  home = (await server.call('start_dev_server', { port: await freePort() })).data.url;
  app = askerOf(server, root);
});
afterAll(() => server.close());

test('a healthy request gets no note, and its story has its SQL and log', async () => {
  const { data } = await app.ask('/healthy');
  expect(data).toMatchObject({ status: 200, notes: [] });
  expect((await server.call('browser_network', { id: data.id })).text).toMatch(/UPDATE teas[^]*No quotient/);
});

test.each([
  ['a fault', '/whispered', 'intdiv(3, 0)'],
  ['a fault that a helper logs', '/relayed', 'intdiv(4, 0)'],
  ['the cause of a 500', '/sorry', 'soonish'],
])('%s is told at its line however quietly it is logged', async (_, url, code) => {
  const { text } = await server.attempt('http_request', { url });
  expect(text).toContain(placeOf(root, CONTROLLER, code));
  expect(text).not.toContain('note');
});

test.each([
  ['/missed', 'sql', 'Nobody', 'matched no row'],
  ['/listed', 'sql', 'find($each)', 'N+1'],
  ['/validated', 'refused', "'title'", 'validation refused title (The title field is required.)'],
  ['/discarded', 'refused', 'Sencha', 'Teas discarded price'],
  ['/gone', 'refused', 'forPageNotFound', '404'],
  ['/quiet', 'swallowed', 'intdiv(2', 'DivisionByZeroError'],
])('%s gets a note of the kind %s', (url, kind, code, message) =>
  app.expectNote(url, kind, [CONTROLLER, code], message),
);

test.each([
  ['/store', 'getMethod', 'so it skipped the insert()'],
  ['/rename', 'nmae', 'but the request has name'],
])('a form that %s loses gets a note', (url, code, message) =>
  app.expectNote(url, 'refused', [CONTROLLER, code], message, { body: 'name=Assam' }),
);

test('a wrong CSRF token is named', () =>
  app.expectNote('/guarded', 'refused', [CONTROLLER, 'function guarded'], 'CSRF', { body: 'csrf_test_name=stale' }));

test("a view's error has its line's values", async () => {
  const { serverError } = (await app.ask('/card')).data.failedRequests[0];
  expect(serverError).toMatchObject({ file: VIEW, line: 2, values: { $tea: 'null' }, joinedBy: 'id' });
});

test('an outgoing call is seen, and can be mocked', () =>
  expectMockable(server, root, '/call', [CONTROLLER, 'curlrequest']));

test('a controller can be traced, and a view watched', async () => {
  await server.call('watch_line', { at: `${VIEW}:2` });
  const { text } = await app.ask('/healthy', { trace: true });
  await server.call('watch_line', { clear: true });
  expect(text).toContain('card.php:2 ran with $tea->name = "Assam"');
  expect(text).toContain('Shop->healthy()');
});

test('50 requests that fail together each get their own error', () => expectPairedErrors({ server, url: home }));

test('spark serve in a script gets the probe', async () => {
  const scripts = { dev: `php spark serve --host 127.0.0.1 --port ${await freePort()}` };
  const scripted = copyOf(await codeigniterApp(), { ...APP, 'package.json': { scripts }, 'node_modules/.keep': '' });
  const other = await serveProject({}, { root: scripted });
  await other.call('start_dev_server', { script: 'dev' });
  await askerOf(other, scripted).expectNote('/quiet', 'swallowed', [CONTROLLER, 'intdiv(2'], 'DivisionByZeroError');
});
