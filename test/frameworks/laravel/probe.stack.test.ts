import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import { execa } from 'execa';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { CLI, connect, userEnvironment, type Server } from '../../support/client.ts';
import { laravelApp } from '../../support/php-apps.ts';
import { askerOf, expectMockable } from '../../support/php-probes.ts';
import { edit, freePort, makeProject, placeOf, readText, serveProject } from '../../support/projects.ts';
import { copyOf } from '../../support/real-apps.ts';
import { expectPairedErrors } from '../probed.ts';
import { HEALTHY_GETS, HEALTHY_POSTS } from './healthy-app.ts';
import { APP, CARD, CONTROLLER, EDITS, LIST, POLICY, REQUEST, ROUTES } from './probe-app.ts';
import { GUARD, ORDER, PAGES, QUIET, QUIET_SQL } from './quiet-app.ts';

let root: string;
let home: string;
let server: Server;
let app: ReturnType<typeof askerOf>;
beforeAll(async () => {
  root = copyOf(await laravelApp(), APP);
  server = await connect({ root });
  home = (await server.call('start_dev_server', { target: 'backend', port: await freePort() })).data.url;
  app = askerOf(server, root);
  const sql = "INSERT INTO users (id, name, email, password) VALUES (1, 'Flo', 'flo@example.test', 'x')";
  for (const one of [sql, ...QUIET_SQL]) await server.call('db_execute', { sql: one, confirm: true });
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
  ['/denied', 'refused', POLICY, 'return false', 'authorisation refused "update"'],
  ['/users/404', 'refused', ROUTES, '/users/', 'no User was found'],
  ['/discarded', 'refused', CONTROLLER, 'is_admin', 'User discarded is_admin'],
  ['/edit/misspelt', 'refused', EDITS, 'emial', 'this User has no attribute emial, but has email'],
  ['/edit/unselected', 'refused', EDITS, 'nobody', 'this User has no attribute email'],
  ['/edit/column', 'sql', EDITS, 'nmae', 'there is no column nmae'],
  ['/edit/uncommitted', 'refused', EDITS, 'beginTransaction', 'not committed'],
  ['/members/1', 'refused', ROUTES, '/members/', 'User $member is a new, empty model'],
  ['/in-route', 'swallowed', ROUTES, 'intdiv', 'DivisionByZeroError'],
  ['/rescued', 'swallowed', CONTROLLER, 'rescue(fn', 'DivisionByZeroError'],
])('%s gets a note of the kind %s', (url, kind, file, code, message) =>
  app.expectNote(url, kind, [file, code], message),
);

const FORM = { body: 'name=Gus&email=gus%40example.test' };

test.each([
  ['/edit/forgotten', 'Forgotten', 'set name of a User that this request did not save'],
  ['/edit/unruled', 'max:80', 'no validation rule for email'],
  ['/edit/sentBack', 'withErrors', 'sent back with an error for code (That code has expired.)'],
])('a form that %s loses gets a note', (url, code, message) =>
  app.expectNote(url, 'refused', [EDITS, code], message, FORM),
);

test.each([
  ['early', QUIET, '! $order->note', 'so it returned at line 15, before the update() of line 17'],
  ['skipped', QUIET, 'isMethod', 'so it skipped the save()'],
  ['forked', QUIET, '! Order::find(1)->note', 'so it returned before the create()'],
  ['inverted', QUIET, 'hasVerifiedEmail', 'before the markEmailAsVerified()'],
  ['denied', POLICY, 'return false', 'authorisation refused "update"'],
  ['unsure', QUIET, '->fails()', 'validation refused title'],
  ['login', QUIET, 'Auth::attempt', 'no user has that email'],
  ['cancelled', ORDER, 'return false', 'cancelled the deleting of this Order'],
  ['undone', QUIET, 'rollBack', 'rolled back'],
  ['field', QUIET, 'emial', 'reads the field emial, but the request has email'],
  ['renamed', QUIET, '->address', 'address, which the request lacks, and does not read its email'],
  ['dropped', QUIET, 'to_route', 'made a RedirectResponse and dropped it'],
  ['typed?owner=1', QUIET, '->owner', 'compared int with string'],
  ['keyed', QUIET, 'parentId', 'the array has no parentId, but has parent_id'],
  ['related', ORDER, 'function buyer', 'this Order has no attribute buyer_id'],
  ['eager', QUIET, "with('user')", 'this Order has no attribute user_id'],
  ['summed', QUIET, "sum('total')", 'this Order has no attribute total'],
  ['owned', QUIET, 'owner_id', 'this Order has no attribute owner_id'],
  ['cut', ORDER, '$casts', 'cuts 4.5 to 4'],
  ['setting', QUIET, 'nmae', 'has no app.nmae, but has app.name'],
  ['rate', QUIET, "json('rate')", 'has no rate, but has data.rate'],
  ['mumbled', QUIET, 'findOrFail', 'only a line in the log: ModelNotFoundException'],
])('what /quiet/%s fails to do gets a note', (action, file, code, message) =>
  app.expectNote(`/quiet/${action}`, 'refused', [file, code], message, FORM),
);

test('so do a missing row, a file that was not copied or not sent, a checkbox of another name, and a middleware that answers itself', async () => {
  await app.expectNote('/quiet/absent', 'sql', [QUIET, '404'], 'delete() did nothing', FORM);
  await app.expectNote('/quiet/child', 'sql', [QUIET, 'Theirs'], 'matched no row', FORM);
  await app.expectNote('/quiet/copied', 'swallowed', [QUIET, 'none.pdf'], 'UnableToCopyFile');
  await app.expectNote('/quiet/upload', 'refused', [QUIET, 'hasFile'], 'enctype', { body: 'photo=me.png' });
  await app.expectNote('/quiet/ticked', 'refused', [QUIET, 'newsletter'], 'not read its news', { body: 'news=on' });
  const { text } = await app.ask('/verified', { body: 'verified=0' });
  expect(text).toContain(
    `${placeOf(root, GUARD, 'if (')} > if (! $request->verified) {   with $request->verified = "0"`,
  );
  expect(text).not.toContain('handled at');
});

test.each([
  ['section', 'body', "@section('body') is not printed: the layout yields 'content'"],
  ['push', '@push', "@push('script') is not printed"],
  ['enum', '@if', 'compared Status with string'],
  ['ability', '@can', '"veiw", which no policy or gate defines'],
  ['text', 'faild', 'no translation auth.faild, but there is auth.failed'],
])('the view %s, which leaves something out, gets a note', (name, code, message) =>
  app.expectNote(`/pages/${name}`, 'refused', [`${PAGES}${name}.blade.php`, code], message),
);

test('a middleware that turns a page away gets a note only if it gives an error', async () => {
  expect(await app.notes('/verified')).toEqual([]);
  await app.expectNote('/verified?verified=1', 'refused', [GUARD, "'admin'"], 'before the $next()');
});

test("a trace lists the fields that share a name with the request's own properties", async () => {
  const { text } = await app.ask('/quiet/field', { body: 'content=Hi&query=tea', trace: true });
  expect(text).toContain(`Request {content: "Hi", input('query'): "tea"}`);
});

test('a message that is flashed under another name than the page asks for gets a note', async () => {
  const { text } = await server.call('browser_navigate', { url: '/quiet/flashed' });
  expect(text).toContain(`the session has no status, but has success, ${PAGES}layout.blade.php:1`);
});

test.each(['cart', 'basket', 'ensured', 'unchanged', 'searched', 'childless'])(
  '/quiet/%s means to write nothing',
  async (action) => {
    expect((await app.ask(`/quiet/${action}`, FORM)).data).toMatchObject({ status: 200, notes: [] });
  },
);

test.each(HEALTHY_POSTS)('the everyday form %s gets no note', async (action, more) => {
  const { data, text } = await app.ask(`/fine/${action}`, { body: FORM.body + more, headers: { accept: 'text/html' } });
  expect(data.status, text).toBeLessThan(400);
  expect(data.notes, text).toEqual([]);
});

test('the probe builds no policy, and turns no related model into text', async () => {
  await app.ask('/fine/untouched', { body: `${FORM.body}&twin=1` });
  await expect.poll(() => readText(root, 'storage/witnessed')).toBe('["built","built"]');
});

test('a catch that answers with the message is told once, and again where the answer is a 500', async () => {
  await app.expectNote('/quiet/quoted?status=200', 'swallowed', [QUIET, '// quoted'], 'ModelNotFoundException');
  expect(await app.notes('/quiet/quoted?status=200')).toEqual([]);
  await app.expectNote('/quiet/quoted?status=500', 'swallowed', [QUIET, '// quoted'], 'ModelNotFoundException');
});

test("a look at the session's keys resolves no service", async () => {
  expect(JSON.parse((await app.ask('/quiet/asked')).data.body)).toEqual([null, false]);
});

test('the conditions of a very long function are not followed', async () => {
  expect((await app.ask('/quiet/lengthy', FORM)).data).toMatchObject({ status: 200, notes: [] });
});

test.each(HEALTHY_GETS)('the everyday page %s gets no note', async (action) => {
  const { data, text } = await server.call('browser_navigate', { url: `/fine/${action}` });
  expect(data, text).toMatchObject({ notes: [], errors: [] });
});

test('a view that only looks like those gets no note', async () => {
  expect((await app.ask('/pages/healthy')).data).toMatchObject({ status: 200, notes: [] });
});

test.each([
  ['a fault that a helper logs quietly', 'whispered', 'getKey()'],
  ['an exception that is logged as an error, in other words,', 'shouted', 'No gateway'],
])('%s is told at its line', async (_, action, code) => {
  expect((await app.ask(`/quiet/${action}`)).text).toContain(placeOf(root, QUIET, code));
});

test('code that only looks like those gets none, and its story has its job', async () => {
  const { data } = await app.ask('/edit/healthy', FORM);
  expect(data).toMatchObject({ status: 200, notes: [] });
  expect((await server.call('browser_network', { id: data.id })).text).toMatch(/queued .*Closure/);
  expect((await app.ask('/lookup/1')).data).toMatchObject({ status: 200, notes: [] });
});

test('a watched line tells its values, and its file is not touched', async () => {
  const at = placeOf(root, CONTROLLER, '$level !== ');
  await server.call('watch_line', { at, expressions: ['$price * $wanted', '$nothing'] });
  onTestFinished(async () => {
    await server.call('watch_line', { clear: true });
  });
  expect((await app.ask('/total')).text).toMatch(/\$price \* \$wanted = 80, \$nothing = threw .*Undefined variable/);
  expect((await app.ask('/')).text).toContain(`watched ${at} did not run`);
  expect(readText(root, CONTROLLER)).toBe(APP[CONTROLLER]);
});

test("a watch gives a loop's variable once it is set, and does not say that a branch ran because its statement did", async () => {
  const [loop, branch] = ['as $fee', '? [$fee'].map((code) => placeOf(root, QUIET, code));
  onTestFinished(async () => {
    await server.call('watch_line', { clear: true });
  });
  for (const at of [loop, branch]) await server.call('watch_line', { at, expressions: ['$fee'] });
  const { text } = await app.ask('/quiet/branched');
  expect(text).toContain(`watched ${loop} ran 2 times\n  $fee = 4\n  $fee = 5`);
  expect(text).toContain(`watched ${branch} was not seen to run`);
});

test('a fault that rescue() silences is told each time', async () => {
  await app.ask('/rescued');
  expect(await app.notes('/rescued')).toEqual([expect.stringContaining('DivisionByZeroError')]);
});

test("a debug reply's stack, a redirect's markup and an empty form's body are not shown", async () => {
  expect((await app.ask('/users/404')).text).toMatch(/No query results[^\n]*\} \[its stack trace is left out]$/);
  expect((await app.ask('/edit/sentBack')).text).toBe(`GET /edit/sentBack 302\nlocation: ${home}`);
  await server.call('browser_navigate', { url: '/' });
  const { text } = await server.call('browser_click', { selector: 'button "Send"' });
  expect(text).toMatch(/POST \/guarded 419\n +note: the CSRF/);
});

test('a wrong CSRF token is named', () =>
  app.expectNote('/guarded', 'refused', [ROUTES, "post('/guarded'"], 'CSRF', { body: '_token=stale' }));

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
  expect(text).toContain('$wanted = 2');
  expect(text).toContain(`:${placeOf(root, CONTROLLER, 'return $price;').split(':')[1]}`);
  expect((await app.ask('/total')).text).not.toContain('discounted');
});

test("a trace leaves out a model's list of casts", async () => {
  const { text } = await app.ask('/healthy', { trace: true });
  expect(text).toContain('healthy(');
  expect(text).not.toContain('casts(');
});

test('a form that validation sends back does not prove its INSERT fixed', async () => {
  const send = (body: string) => app.ask('/edit/invited', { body, headers: { accept: 'text/html' } });
  expect((await send('name=Hal')).data.status).toBe(500);
  onTestFinished(edit(root, EDITS, 'has no email', 'still has none'));
  expect((await send('name=')).data.status).toBe(302);
  expect((await server.call('get_errors')).text).toMatch(/stale server: .*EditController.*turned it down/);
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

test("in the user's terminal, the app outlives our server and a broken probe, and keeps its own prepended file", async () => {
  const [port, state] = [await freePort(), makeProject()];
  const own = copyOf(await laravelApp(), {
    ...APP,
    'ini/own.ini': 'auto_prepend_file=${OWN_ROOT}/ini/first.php\n',
    'ini/first.php': "<?php header('X-Own: first');",
  });
  // From 8.5, a warning of the probe's could reach the app past its error handler.
  const env = {
    PATH: `/opt/web-dev-mcp/php85/bin:${userEnvironment().PATH}`,
    XDG_STATE_HOME: state,
    OWN_ROOT: own,
    PHP_INI_SCAN_DIR: `:${own}/ini`,
  };
  const terminal = execa(process.execPath, [CLI, 'exec', '--', 'php', '-S', `127.0.0.1:${port}`, '-t', 'public'], {
    cwd: own,
    env: { ...userEnvironment(), ...env },
    extendEnv: false,
    reject: false,
  });
  onTestFinished(async () => {
    terminal.kill();
    await terminal;
  });
  const answer = async () => {
    const response = await fetch(`http://127.0.0.1:${port}/total`);
    return [await response.text(), response.headers.get('x-own'), response.headers.has('server-timing')];
  };
  await expect.poll(answer).toEqual(['40', 'first', true]);

  const other = await serveProject({}, { root: own, env });
  await other.call('start_dev_server');
  await other.call('watch_line', { at: placeOf(own, CONTROLLER, '$level !== ') });
  expect((await other.call('http_request', { url: '/total' })).text).toContain('$level = "2"');
  process.kill(other.pid, 'SIGKILL');
  expect(await answer()).toEqual(['40', 'first', true]);

  const records = readdirSync(state, { recursive: true, encoding: 'utf8' }).find((name) =>
    name.endsWith('records.jsonl'),
  );
  const channel = `${state}/${records.replace('records.jsonl', '')}`;
  for (const orders of ['{"watches": [{"line": []}], "trace": true}', '{"mocks']) {
    writeFileSync(`${channel}orders.json`, orders);
    expect((await answer()).slice(0, 2), orders).toEqual(['40', 'first']);
  }
  rmSync(channel, { recursive: true });
  edit(own, CONTROLLER, 'class ShopController', 'final class ShopController');
  expect(await answer()).toEqual(['40', 'first', false]);
});
