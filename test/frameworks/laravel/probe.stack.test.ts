import { afterAll, beforeAll, expect, test } from 'vitest';
import { connect, type Server } from '../../support/client.ts';
import { laravelApp } from '../../support/php-apps.ts';
import { askerOf, expectMockable } from '../../support/php-probes.ts';
import { freePort, placeOf, serveProject } from '../../support/projects.ts';
import { copyOf } from '../../support/real-apps.ts';
import { expectPairedErrors } from '../probed.ts';
import { APP, CARD, CONTROLLER, LIST, POLICY, REQUEST, ROUTES } from './probe-app.ts';

let root: string;
let home: string;
let server: Server;
let app: ReturnType<typeof askerOf>;
beforeAll(async () => {
  root = copyOf(await laravelApp(), APP);
  server = await connect({ root });
  home = (await server.call('start_dev_server', { target: 'backend', port: await freePort() })).data.url;
  app = askerOf(server, root);
});
afterAll(() => server.close());

test('a healthy request gets no note, and its story has its SQL, log and mail', async () => {
  const { data } = await app.ask('/healthy');
  expect(data).toMatchObject({ status: 200, notes: [] });
  const { text } = await server.call('browser_network', { id: data.id });
  for (const part of ['update users set name = ?', 'No quotient', 'sent the mail "Welcome"'])
    expect(text).toContain(part);
  expect(text).toContain(placeOf(root, CONTROLLER, 'function healthy'));
});

test.each([
  ['/missed', 'sql', CONTROLLER, 'Nobody', 'matched no row'],
  ['/listed', 'sql', LIST, '::find', 'N+1: one line ran this 6 times'],
  ['/unsaved', 'sql', CONTROLLER, "'Bo'", 'NOT NULL constraint failed: users.email'],
  ['/validated', 'refused', CONTROLLER, "'title'", 'validation refused title (The title field is required.)'],
  ['/signUp', 'refused', REQUEST, "'email'", 'validation refused email'],
  ['/byHand', 'refused', CONTROLLER, '->fails()', 'validation refused age'],
  ['/denied', 'refused', POLICY, 'function update', 'authorisation refused "update"'],
  ['/users/404', 'refused', ROUTES, '/users/', 'no User was found'],
  ['/discarded', 'refused', CONTROLLER, 'is_admin', 'User discarded is_admin'],
  ['/in-route', 'swallowed', ROUTES, 'intdiv', 'DivisionByZeroError'],
  ['/rescued', 'swallowed', CONTROLLER, 'rescue(fn', 'DivisionByZeroError'],
])('%s gets a note of the kind %s', (url, kind, file, code, message) =>
  app.expectNote(url, kind, [file, code], message),
);

test('a wrong CSRF token is named', () =>
  app.expectNote('/guarded', 'refused', [ROUTES, '/guarded'], 'CSRF', { body: '_token=stale' }));

test("an error has its line's values, in a class and in a view, and no getter runs", async () => {
  const { text } = await app.ask('/trimmed');
  expect(text).toContain('$this->to = null');
  expect(text).not.toMatch(/a getter ran'\)\n|hunter2/);
  expect((await app.ask('/card')).data.failedRequests[0].serverError).toMatchObject({
    file: CARD,
    line: 3,
    values: { $owner: 'null' },
    joinedBy: 'id',
  });
});

test('a flood of exceptions is not followed, and the reply says so', async () => {
  expect((await app.ask('/flood')).text).toMatch(/not observed: caught exceptions/);
});

test.each([
  ['/call', 'Http::get'],
  ['/guzzle', '$client->get'],
])('the outgoing call of %s is seen, and can be mocked', (url, code) =>
  expectMockable(server, root, url, [CONTROLLER, code]),
);

test('a trace has the arguments, the result and the line that returned', async () => {
  const { text } = await app.ask('/total', { trace: true });
  expect(text).toMatch(/discounted\(\$price = 40, \$level = "2"\) returned 40/);
  expect(text).toContain(`:${placeOf(root, CONTROLLER, 'return $price;').split(':')[1]}`);
  expect((await app.ask('/total')).text).not.toContain('discounted');
});

test('50 requests that fail together each get their own error', () => expectPairedErrors({ server, url: home }));

test('the app answers the same without the probe', async () => {
  const plain = await serveProject({}, { root, flags: ['--no-probes'] });
  const { url } = (await plain.call('start_dev_server', { target: 'backend', port: await freePort() })).data;
  for (const page of ['/files', '/listed', '/in-route']) {
    const [probed, bare] = [await fetch(home + page), await fetch(url + page)];
    expect(await probed.text()).toBe(await bare.text());
    expect([probed, bare].map(({ headers }) => headers.has('server-timing'))).toEqual([true, false]);
  }
});

test("artisan serve in a script gets the probe, and the user's own ini files still count", async () => {
  const port = await freePort();
  const files = {
    'package.json': { scripts: { dev: `php artisan serve --port=${port}` } },
    'node_modules/.keep': '',
    'ini/own.ini': 'precision=5\n',
    'routes/web.php': `${APP[ROUTES]}Route::get('/precision', fn () => ini_get('precision'));\n`,
  };
  const scripted = copyOf(await laravelApp(), { ...APP, ...files });
  const other = await serveProject({}, { root: scripted, env: { PHP_INI_SCAN_DIR: `:${scripted}/ini` } });
  await other.call('start_dev_server', { script: 'dev' });
  const { ask, expectNote } = askerOf(other, scripted);
  await expectNote('/missed', 'sql', [CONTROLLER, 'Nobody'], 'matched no row');
  expect((await ask('/precision')).data.body).toBe('5');
});
