import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { brokerFlags } from '../../support/broker.ts';
import { connect, type Server } from '../../support/client.ts';
import { BURN } from '../../support/processor-time.ts';
import { edit, makeProject, placeOf } from '../../support/projects.ts';
import { reply, startApp } from '../../support/proxied.ts';
import { launchUserBrowser } from '../../support/user-browser.ts';

const page = (body: string) => `<!doctype html>\n<title>Page</title>\n${body}\n`;
const buttons = (...names: string[]) => names.map((name) => `<button id="${name}">${name}</button>`).join('\n');

const root = makeProject({
  'shop.html':
    page(`${buttons('total', 'date', 'object', 'list', 'field', 'link', 'name', 'reveal', 'fine', 'rows', 'dump')}
<p id="out"></p><pre id="dumped"></pre><ul id="items"></ul><input id="amount" aria-label="Amount"><a id="profile" href="/">Profile</a>
<p id="later" hidden></p><input id="search" aria-label="Search"><p id="echo"></p><script src="shop.js"></script>`),
  'shop.js': `const user = { first: 'Ada' }, on = (id, handler) => document.getElementById(id).addEventListener('click', handler);
on('total', () => (out.textContent = '$' + (user.price * 2).toFixed(2)));
on('date', () => (out.innerText = new Date(user.born).toLocaleDateString()));
on('object', () => (out.textContent = user));
on('list', () => {
  items.innerHTML = \`
    <li>Tea</li>
    <li>There are still \${user.left - 1} cups of it left for you in the pot today</li>\`;
});
on('field', () => (amount.value = user.amount + 1));
on('link', () => (profile.href = '/users/' + user.id));
on('name', () => (out.textContent = [user.first, String(user.last)].join(' ')));
later.textContent = user.stock / 2;
on('reveal', () => (later.hidden = false));
on('fine', () => (out.textContent = Math.random()));
on('rows', () => (items.innerHTML = '<li>Tea</li>'.repeat(9999) + '<li>' + user.rows * 1));
on('dump', () => (dumped.textContent = 'Saved ' + user));
search.oninput = () => (echo.textContent = 'Results: ' + search.value);
`,
  'inertia.html': page(`<div data-page='{"props":{"city":"Oslo"}}'><p id="out"></p><p id="issue"></p></div>
<script>
fetch('long.json').then((reply) => reply.json()).then(() => (out.textContent = ['Oslo', String(window.region)].join(', ')));
fetch('long.json').then((reply) => reply.json()).then((all) => (issue.textContent = all.pop()));
</script>`),
  'long.json': JSON.stringify([...Array(5000).fill('Bergen'), 'Avatar is ' + 'undefined on login']),
  'titled.html': page(`${buttons('rename')}
<script>
rename.onclick = () => (document.title = window.user + ' | Shop');
</script>`),
  'prose.html':
    page(`<h1>NaN</h1><p>Reading it gives <em>undefined</em>, which is not what most people would expect here.</p>
<p>Result: undefined</p><pre>[object Object]</pre><p><code>NaN</code></p><button>isNaN</button><p>Invalid Date</p>
<a href="/docs/undefined">About undefined</a><ul id="posts"></ul>
<script>fetch('posts.json').then((reply) => reply.json()).then((all) => (posts.innerHTML = all.map((title) => '<li>' + title).join('')))</script>`),
  'views/order.ejs': '<h1>Order</h1>\n<p class="due">\n  Due: <%= order.due %>\n</p>\n',
  'slow.html': page(`${buttons('heavy', 'sliced', 'waits')}<script src="slow.js"></script>`),
  'slow.js': `${BURN}
heavy.onclick = function report() { burn(700); };
sliced.onclick = () => { for (let part = 0; part < 8; part++) setTimeout(burn, 0, 60); };
waits.onclick = () => { const request = new XMLHttpRequest(); request.open('GET', location.hash.slice(1), false); request.send(); };
`,
  'start.html': page(`<h1>Start</h1>\n<script>\n${BURN}\nburn(700);\n</script>`),
  'dead.html': page(`<button id="dead">Dead</button>
<button id="quiet" onclick="void 0">Quiet</button>
<div id="around"><button id="inner">Inner</button></div>
<form onsubmit="return false"><input aria-label="Name">
<button id="save" type="button">Save</button></form>
<form onsubmit="return false"><button id="send">Send</button></form>
<button id="locked" disabled>Locked</button>
<button id="apart" form="profile">Apart</button>
<script>around.addEventListener('mousedown', () => {})</script>`),
});

let server: Server, backEnd: Awaited<ReturnType<typeof startApp>>, site: string;
beforeAll(async () => {
  backEnd = await startApp();
  Object.assign(backEnd.routes, {
    '/order': reply(page('<h1>Order</h1><p class="due">Due: Invalid Date</p>')),
    '/wait': (_, response) =>
      setTimeout(() => response.writeHead(200, { 'access-control-allow-origin': '*' }).end(), 600),
    '/posts': reply(
      JSON.stringify([
        'Understanding NaN',
        'Why undefined is everywhere in the code that we write',
        'What is "[object Object]"?',
      ]),
      { 'access-control-allow-origin': '*', 'content-type': 'application/json' },
    ),
  });
  edit(root, 'prose.html', 'posts.json', `${backEnd.url}/posts`);
  server = await connect({ root, flags: (await brokerFlags()).flags });
  await server.call('start_dev_server');
  site = new URL((await open('/dead.html')).data.url).origin;
});
afterAll(async () => {
  await server.close();
  backEnd.close();
});

const open = (url: string, tab?: string) => server.call('browser_navigate', { url, tab });
const click = (id: string, tab?: string) => server.call('browser_click', { selector: `#${id}`, tab });
const told = ({ data }) => data.notes.map(({ kind, message, file, line }) => `${kind} ${file}:${line} ${message}`);
const inShop = (text: string) => placeOf(root, 'shop.js', text);

describe('value notes', () => {
  test('name the line that put the value into a text, a field or a link', async () => {
    expect(told(await open('/shop.html'))).toEqual([]);
    for (const [id, line, message] of [
      ['total', "'total'", 'the page shows "$NaN"'],
      ['date', "'date'", 'the page shows "Invalid Date"'],
      ['object', "'object'", 'the page shows "[object Object]"'],
      ['list', 'There are', 'the page shows "There are still NaN cups of it left for you in the pot today"'],
      ['field', "'field'", 'the value of textbox "Amount" is "NaN"'],
      ['link', "'link'", 'the href of link "Profile" is "/users/undefined"'],
      ['name', "'name'", 'the page shows "Ada undefined"'],
      ['reveal', 'user.stock', 'the page shows "NaN"'],
      ['dump', "'dump'", 'the page shows "Saved [object Object]"'],
      ['rows', "'rows'", 'the page shows "NaN"'],
    ])
      expect(told(await click(id)), id).toEqual([`value ${inShop(line)} ${message}`]);
    expect(told(await click('fine'))).toEqual([]);
    expect((await click('total')).text).toContain(`note, as before: the page shows "$NaN", ${inShop("'total'")}`);
  });

  test("name the line that set the page's title", async () => {
    await open('/titled.html');
    expect(told(await click('rename'))).toEqual([
      `value ${placeOf(root, 'titled.html', 'document.title')} the page's title is "undefined | Shop"`,
    ]);
  });

  test("neither the element that holds a page's data nor a long reply makes a text data", async () => {
    expect(told(await open('/inertia.html'))).toEqual(['value inertia.html:5 the page shows "Oslo, undefined"']);
  });

  test("a server's template has its line", async () => {
    expect((await open(`${backEnd.url}/order`)).text).toContain(
      'note: the page shows "Due: Invalid Date", views/order.ejs:3',
    );
  });

  test('prose, code samples, data and what the agent typed get none', async () => {
    const prose = await open(`${site}/prose.html`);
    expect(prose.text).toContain('Understanding NaN');
    expect(told(prose)).toEqual([]);
    await open('/shop.html');
    const typed = await server.call('browser_fill', { selector: '#search', value: 'undefined' });
    expect(typed.text).toContain('Results: undefined');
    expect(told(typed)).toEqual([]);
    expect(told(await server.call('browser_eval', { code: 'out.textContent = NaN' }))).toEqual([]);
  });
});

describe('slow notes', () => {
  test('name the line that blocked the page, also after a warm load, and fail the audit', async () => {
    await open('/slow.html');
    await open('/slow.html');
    expect(told(await click('heavy'))).toEqual([
      expect.stringMatching(
        /^slow slow.js:2 your code blocked the page for \d+ ms \(in burn, from report at slow.js:4\)$/,
      ),
    ]);
    expect((await server.call('browser_audit', { kinds: ['performance'] })).text).toMatch(/^FAIL[^]*slow.js:2/);
  });

  test('a load has them too', async () => {
    expect(told(await open('/start.html'))).toEqual([expect.stringMatching(/^slow start.html:6 /)]);
  });

  test('work in slices gets none, nor does a task that only waited', async () => {
    await open(`/slow.html#${backEnd.url}/wait`);
    expect(told(await click('sliced'))).toEqual([]);
    expect(told(await click('waits'))).toEqual([]);
  });
});

describe('no change seen', () => {
  const outcome = async (id: string, tab?: string) => (await click(id, tab)).text.replace(/^.*?: /, '');

  test('has its reason only where that is certain', async () => {
    await open('/dead.html');
    expect(await outcome('dead')).toBe('no change seen: nothing listens for a click on it, dead.html:3');
    expect(await outcome('save')).toBe(
      'no change seen: it has type="button", so it does not submit its form, dead.html:7',
    );
    expect(await outcome('apart')).toMatch(/no form has the id "profile", .*, dead.html:10$/);
    for (const id of ['quiet', 'inner', 'send']) expect(await outcome(id), id).toBe('no change seen');
    await server.call('browser_eval', { code: `document.addEventListener('click', () => {})` });
    expect(await outcome('dead')).toBe('no change seen');
  });

  test('a disabled control is named with its line', async () => {
    await open('/dead.html');
    const { text } = await server.attempt('browser_click', { selector: '#locked' });
    expect(text).toMatch(/is disabled\. It is written at dead.html:9\.$/);
  });

  test("a user's tab gets value notes and the button's type, and is not said to have no listener", async () => {
    const browser = await launchUserBrowser();
    try {
      const { url } = (await server.call('proxy', { action: 'start', targetUrl: site })).data;
      const { tabId } = await browser.openTab(`${url}/dead.html`);
      await server.call('claim_tab', { intent: 'Look', tabId });
      expect(await outcome('save', tabId)).toContain(
        'it has type="button", so it does not submit its form, dead.html:7',
      );
      expect(await outcome('dead', tabId)).toBe('no change seen');
      await open('/shop.html', tabId);
      expect(told(await click('total', tabId))).toEqual([`value ${inShop("'total'")} the page shows "$NaN"`]);
      const { text } = await server.call('browser_profile', {
        tab: tabId,
        steps: [{ action: 'click', selector: '#fine' }],
      });
      expect(text).toContain('time by source line: not observed');
    } finally {
      await browser.close();
    }
  });
});
