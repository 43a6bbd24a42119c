import { afterAll, beforeAll, expect, test } from 'vitest';
import { connect, type Server } from '../support/client.ts';
import { makeProject, placeOf } from '../support/projects.ts';
import { reply, startApp } from '../support/proxied.ts';

const LAYOUT = '<!doctype html>\n<title>Shop</title>\n<nav>Home</nav>\n';
const script = (...lines: string[]) => ['<button>Go</button>', '<script>', ...lines, '</script>'].join('\n');
const onClick = (...lines: string[]) => script("document.querySelector('button').onclick = () => {", ...lines, '};');

const root = makeProject({
  'views/cart.blade.php': `@section('main')\n${onClick('@if ($user)', '  const cart = null;', '@endif', '  cart.total = 0;')}`,
  'views/wishes.blade.php': script(
    'function clear(cart) {',
    '  const wishes = [];',
    '  cart.total = 0;',
    '  return wishes;',
    '}',
  ),
  'views/order.html.erb': onClick("  fetch('/orders/<%= @order.id %>/pay', { method: 'POST' });"),
  'views/stats.twig': '<script>window.tracked = true</script>',
  'views/create.twig': onClick('  form.submitNow();'),
  'views/edit.twig': onClick('  form.submitNow();'),
});
const PAGES = {
  '/cart': onClick('  const cart = null;', '  cart.total = 0;'),
  '/order': onClick("  fetch('/orders/7/pay', { method: 'POST' });"),
  '/shared': '<script>boom()</script><script>window.tracked = true</script>',
  '/twin': onClick('  form.submitNow();'),
  '/stranger': script(
    'const one = 1;',
    'const two = 2;',
    'const cart = null;',
    '  cart.total = 0;',
    'const three = 3;',
  ),
};

let server: Server, app: Awaited<ReturnType<typeof startApp>>;
beforeAll(async () => {
  [server, app] = await Promise.all([connect({ root }), startApp()]);
  for (const [path, body] of Object.entries(PAGES)) app.routes[path] = reply(LAYOUT + body);
  app.routes['/orders/7/pay'] = (_, response) => response.writeHead(419).end();
});
afterAll(async () => {
  await server.close();
  app.close();
});

const open = (path: string) => server.call('browser_navigate', { url: app.url + path });
async function clickAt(path: string) {
  await open(path);
  return (await server.call('browser_click', { selector: 'button' })).data;
}

test("an inline script's error is at its template's line, though another template has that line too", async () => {
  const [{ file, line, excerpt }] = (await clickAt('/cart')).errors;
  expect([`${file}:${line}`, excerpt]).toEqual([
    placeOf(root, 'views/cart.blade.php', 'cart.total'),
    'cart.total = 0;',
  ]);
});

test('a line that the template fills in is found too', async () => {
  expect((await clickAt('/order')).failedRequests).toMatchObject([
    { sentFrom: placeOf(root, 'views/order.html.erb', 'fetch(') },
  ]);
});

test('a script is not taken for its neighbour on the same line', async () => {
  expect((await open('/shared')).data.errors).toMatchObject([{ unmapped: expect.stringContaining('/shared:4') }]);
});

test('no line is guessed between twins, nor for a script that only shares one line with a template', async () => {
  const errors = [...(await clickAt('/twin')).errors, ...(await open('/stranger')).data.errors];
  expect(errors.map(({ file, unmapped }) => [file, unmapped])).toEqual([
    [undefined, expect.stringContaining('/twin:7')],
    [undefined, expect.stringContaining('/stranger:9')],
  ]);
});
