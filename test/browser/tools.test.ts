import { readFileSync } from 'node:fs';
import path from 'node:path';
import { encode } from 'gpt-tokenizer/encoding/o200k_base';
import { PNG } from 'pngjs';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { connect, type Server } from '../support/client.ts';
import { descendantsOf } from '../support/processes.ts';
import { makeProject, placeOf } from '../support/projects.ts';

const page = (body: string) => `<!doctype html>\n<title>Site</title>\n${body}\n`;
const ROWS = Array.from(
  { length: 10_000 },
  (_, n) => `<tr><td>Order ${n + 1}<td>${n * 7}<td><button>Ship</button>`,
).join('');

const root = makeProject({
  'index.html': page(
    '<h1>Home</h1>\n<button id="go">Go</button>\n<script src="js/app.js"></script>\n<a href="form.html">Form</a>',
  ),
  'js/app.js': "document.querySelector('#go').onclick = () => {\n  missing();\n};\n",
  'inline.html': page('<script>\n\nnull.x;\n</script>'),
  'table.html': page(
    `<p role="status"></p><table onclick="document.querySelector('p').textContent = 'Shipped ' + event.target.closest('tr').cells[0].textContent">${ROWS}</table>`,
  ),
  'form.html':
    page(`<form onsubmit="fetch('/login', {method: 'POST', headers: {authorization: 'Bearer abc123def456ghi'}, body: new URLSearchParams(new FormData(this))}); return false">
    <label>User <input name="user" required></label><label>Password <input name="pw" type="password"></label>
    <label>Plan <select name="plan"><option>Free<option>Pro</select></label><label>Terms <input type="checkbox"></label>
    <label>Photo <input type="file" onchange="document.title = this.files[0].name"></label><button>Log in</button></form>
    <button onclick="this.textContent = prompt('Name?')">Ask</button><a href="index.html" target="_blank">Popup</a>`),
  'flood.html': page(
    '<h1>Flood</h1><script>for (let n = 0; n < 100000; n++) console.log("line " + n);\nthrow new Error("the one that matters");</script>',
  ),
  'spin.html': page('<button onclick="for (;;);">Spin</button>'),
  'alert.html': page('<script>alert("Welcome")</script><h1>After</h1>'),
  'tall.html': page('<div style="height: 5000px; background: teal"></div>'),
  '.env': 'API_SECRET=hunter2hunter2\n',
});

let server: Server, url: string;
beforeAll(async () => {
  server = await connect({ root, structured: false });
  url = /http:\S+/.exec((await server.call('start_dev_server')).text)[0];
});
afterAll(() => server?.close());

const text = async (name: string, args = {}) => (await server.call(name, args)).text;
const open = (target: string, more = {}) => text('browser_navigate', { url: target, ...more });

describe('a static site', () => {
  test('errors in plain and inline scripts point at their files', async () => {
    await open('/');
    expect(await text('click', { selector: '#go' })).toContain('js/app.js:2:3');
    expect(await open('inline.html')).toContain(placeOf(root, 'inline.html', 'null.x'));
    expect(await text('console_messages', { level: 'error' })).toContain(placeOf(root, 'inline.html', 'null.x'));
  });

  test('its server gives out no secret file', async () => {
    for (const name of ['/.env', '/%2eenv', '/js/..%2f.env']) expect((await fetch(url + name)).status).toBe(404);
  });

  test('a missing page is a reply; a bad scheme or a page in no tab is an error', async () => {
    expect(await open('/nothing')).toMatch(/^404 /);
    expect(await server.refusal('browser_navigate', { url: 'file:///etc/passwd' })).toContain('only http and https');
    expect(await server.refusal('browser_click', { selector: 'a', tab: 'unopened' })).toContain(
      'browser_navigate first',
    );
  });

  test('a link answers with the new page', async () => {
    await open('/');
    expect(await text('browser_click', { selector: 'link "Form"' })).toMatch(
      /now at 200 \S+form\.html[^]*textbox "User"/,
    );
  });
});

describe('forms', () => {
  test('several fields and a submit in one call; no reply shows the password or the token', async () => {
    await open('/form.html');
    const values = { User: 'ada', Password: 'correct horse', Plan: 'Pro', Terms: true };
    const fields = Object.entries(values).map(([label, value]) => ({ selector: `label=${label}`, value }));
    const reply = await text('fill_form', { fields, submit: true });
    expect(reply).toContain('POST /login 404');
    expect(reply).toContain('sent user=ada&pw=[REDACTED]&plan=Pro');
    const id = /(r\d+) POST/.exec(await text('browser_network', { status: '4xx', urlContains: 'login' }))[1];
    const details = await text('browser_network', { id });
    expect(details).toContain('authorization: [REDACTED]');
    expect(reply + details + (await text('browser_snapshot'))).not.toMatch(/horse|abc123/);
  });

  test('an invalid form is not submitted, and says why', async () => {
    await open('/form.html');
    expect(await text('browser_fill', { selector: 'label=Plan', value: 'Pro', submit: true })).toMatch(
      /not submitted.*User/,
    );
  });

  test('steps stop at the first failure, and uploads stay in the workspace', async () => {
    const upload = (value: string) => ({ action: 'upload', selector: 'label=Photo', value });
    const steps = [upload('js/app.js'), { action: 'click', selector: '#none' }, { action: 'resize', value: '375x667' }];
    const reply = await server.refusal('browser_act', { steps });
    expect(reply).toMatch(/^Stopped after 1 step/);
    expect(await text('browser_eval', { code: '[document.title, innerWidth]' })).toMatch(/\["app.js", ?1280\]/);
    expect(await server.refusal('browser_act', { steps: [upload('../x')] })).toContain('outside the workspace');
    expect(await server.refusal('browser_act', { steps: [upload('.env')] })).toContain('secrets');
  });

  test('a prompt can be answered, and a popup becomes a tab', async () => {
    expect(await text('browser_click', { selector: 'text=Ask', dialog: 'accept', dialogText: 'Grace' })).toContain(
      '"Grace"',
    );
    const tab = /tab "(popup\d+)"/.exec(await text('browser_click', { selector: 'text=Popup' }))[1];
    expect(await text('wait_for', { text: 'Home', tab })).toContain('"Home" is shown');
    expect(await text('browser_tabs', { action: 'close', tab })).toMatch(/^closed popup\d+\nmain /);
  });

  test('named tabs share no cookies', async () => {
    await text('eval', { code: 'document.cookie = "who=ada"' });
    await open('/', { tab: 'other' });
    expect(await text('eval', { code: 'document.cookie.length', tab: 'other' })).toBe('0');
    expect(await text('eval', { code: 'document.cookie.length' })).toBe('7');
  });
});

test('a table of 10,000 rows stays small, and its last row can be found and clicked', async () => {
  await open('/table.html');
  expect(encode(await text('browser_snapshot')).length).toBeLessThanOrEqual(2500);
  const ref = /Order 10000.*button "Ship" (e\d+)/.exec(await text('browser_snapshot', { query: 'Order 10000' }))[1];
  expect(await text('browser_click', { selector: ref })).toContain('Shipped Order 10000');
});

test('a screenshot is scaled to 2,000 px and its original is saved', async () => {
  await open('/tall.html');
  const { text: reply, images, data } = await server.call('browser_screenshot', { fullPage: true, name: 'tall' });
  // Clients drop the image of a reply that has data too.
  expect(data).toBeUndefined();
  expect(PNG.sync.read(images[0]).height).toBe(2000);
  expect(PNG.sync.read(readFileSync(path.resolve(root, reply.split(' ')[0]))).height).toBeGreaterThan(5000);
  expect(await server.refusal('browser_screenshot', { name: '../../escape' })).toContain('not usable');
});

describe('a true answer, and the next call works, after', () => {
  const stillWorks = async () => expect(await open('/')).toContain('heading "Home"');

  test('a console flood', async () => {
    const reply = await open('/flood.html');
    expect(reply).toContain('the one that matters');
    expect(reply).toMatch(/a flood, 9\d,\d{3} messages not kept/);
    expect(await text('browser_get_console_logs')).toContain('the one that matters');
    await stillWorks();
  });

  test('an endless loop', async () => {
    await open('/spin.html');
    expect((await server.attempt('browser_click', { selector: 'button' })).text).toMatch(
      /a script, busy for \d+ s at spin.html:3/,
    );
    await stillWorks();
  });

  test('a dialog on load', async () => {
    expect(await open('/alert.html')).toMatch(/alert "Welcome"[^]*heading "After"/);
    await stillWorks();
  });

  test('an eval of a million rows, and one that throws', async () => {
    expect(await text('browser_eval', { code: 'Array.from({ length: 1e6 }, (_, id) => ({ id }))' })).toContain(
      '[cut: ',
    );
    expect(await server.refusal('browser_eval', { code: 'nope()' })).toContain('ReferenceError');
    await stillWorks();
  });

  test('20 calls at once', async () => {
    const numbers = Array.from({ length: 20 }, (_, n) => n);
    const replies = await Promise.all(
      numbers.map((n) => text('browser_eval', { code: `${n} * 2`, tab: n % 2 ? 'other' : 'main' })),
    );
    expect(replies).toEqual(numbers.map((n) => String(n * 2)));
  });

  test('a killed browser', async () => {
    const browser = descendantsOf(server.pid).filter(({ command }) => command.includes('--remote-debugging-pipe'));
    expect(browser.length).toBeGreaterThan(0);
    for (const { pid } of browser) process.kill(pid, 'SIGKILL');
    expect(await server.refusal('browser_click', { selector: '#go' })).toContain('the browser was killed');
    expect(await text('browser_snapshot')).toContain('heading "Home"');
    await stillWorks();
  });
});
