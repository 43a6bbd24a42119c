import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { connect, type Server } from '../../support/client.ts';
import { edit, freePort, makeProject, placeOf } from '../../support/projects.ts';
import { launchUserBrowser } from '../../support/user-browser.ts';

const SHOP = `const say = (text) => (document.querySelector('p').textContent = text);
window.reads = 0;
function send() {
  const draft = { to: null };
  try {
    say(draft.to.trim());
  } catch (error) {
    say('Sent');
  }
}
function empty() {
  const settings = JSON.parse('null');
  try {
    settings.theme = 'dark';
  } catch {}
  say('Saved');
}
async function offers() {
  const list = await Promise.resolve({ rows: [] })
    .then((body) => body.items.length)
    .catch(() => []);
  say(list + ' offers');
}
async function html() {
  try {
    say(await (await fetch('/')).json());
  } catch { // html
    say([]);
  }
}
async function ping() {
  try {
    await failLater();
  } catch {} // ping
  say('Pinged');
}
async function failLater() {
  await null;
  throw new Error('the queue is full');
}
async function settled() {
  const price = async (line) => line.product.price;
  const results = await Promise.allSettled([{ product: { price: 1 } }, { id: 2 }].map(price));
  say(results.filter(({ value }) => value).length + ' priced');
}
async function logged() {
  try { null.a; } catch (error) { console.warn(error); }
  await (async () => null.b)().catch(console.info);
  await Promise.allSettled([failLater()]);
  const stop = new AbortController();
  stop.abort();
  await fetch('/', { signal: stop.signal }).catch(() => {});
  say('Logged');
}
function whispered() {
  const [cart, user, box] = [null, null, null];
  try { cart.items; } catch (error) { console.log(error); }
  try { user.name; } catch (error) { console.debug('no user:', error.message); }
  try { box.size; } catch { console.log('no box'); } // mentioned
  try { JSON.parse('{'); } catch (error) { console.log(error); }
}
function looped() {
  for (const { item } of [{}]) {
    try { item.name; } catch {} // looped
  }
}
function stumble(order) {
  return order.id;
}
function library() {
  attempt(stumble);
}
function trial() {
  try { say(JSON.parse('a,b')); } catch {}
}
function crash() {
  const user = { name: 'Ada', password: 'plum-tree-1977', get avatar() { return ++reads; } };
  const [apiKey, essay] = ['k-31415926', 'word '.repeat(500)];
  say([user, apiKey, essay, user.address.city]);
}
function stops() {
  console.assert(false, 'odd');
  debugger;
  say('Went on');
}
function flood() {
  for (let round = 0; round < 5000; round++)
    try { throw new Error('no'); } catch { reads++; }
  say('Flooded');
}
function churn() {
  setInterval(() => { try { JSON.parse('{'); } catch {} }, 110);
}
function count() {
  say('Count ' + (window.clicks = (window.clicks ?? 0) + 1));
}
function sum(prices = [2, '3']) {
  let total = 0;
  for (const price of prices)
    total += price;
  say(total);
}
const doubled = (cents) => cents * 2;
const rounded = (share) => {
  return Math.round(share);
};
function arrows(lines = [{ cents: 2 }, { cents: 3 }]) {
  const all = lines.map((line) => doubled(line.cents));
  say(rounded(all[0] / 3));
}
function spin() {
  sum(Array(20000).fill(1));
}
function never() {
  say('never');
}
`;

const BUTTONS = Array.from(SHOP.matchAll(/^(?:async )?function (\w+)/gm), ([, name]) => name);
const PAGE = `<!doctype html><title>Shop</title><p role="status"></p><input aria-label="Name"><script src="/kit.min.js"></script><script src="/shop.js"></script>
${BUTTONS.map((name) => `<button onclick="${name}()">${name}</button>`).join('')}`;
const START = `<!doctype html><title>Start</title><h1>Start</h1>
<script>
  const stored = localStorage.getItem('cart');
  try {
    document.title = stored.length;
  } catch {
    document.title = 'Empty';
  }
</script>`;

const FILES = `require('node:http').createServer((request, response) => {
  const name = request.url === '/' ? 'index.html' : request.url.slice(1);
  require('node:fs').readFile(name, (error, text) => response.writeHead(error ? 204 : 200, { 'content-type': name.endsWith('.js') ? 'text/javascript' : 'text/html' }).end(text));
}).listen(process.env.PORT, () => console.log('listening on http://localhost:' + process.env.PORT));`;

const root = makeProject({
  'package.json': { scripts: { dev: 'node files.cjs' } },
  'files.cjs': FILES,
  'index.html': PAGE,
  'start.html': START,
  'shop.js': SHOP,
  'kit.min.js': 'function attempt(f){try{f()}catch{}try{null.own}catch{}}',
  'lazy.js': 'window.lazy = 1;\n',
});
let server: Server;
let url: string;
const at = (code: string) => placeOf(root, 'shop.js', code);
const text = async (tool: string, args: object) => (await server.call(tool, args)).text;
const open = (url = '/') => text('browser_navigate', { url });
const click = (name: string) => text('browser_click', { selector: `button "${name}"` });

beforeAll(async () => {
  server = await connect({ root });
  const port = await freePort();
  url = `http://localhost:${port}`;
  await server.call('start_dev_server', { port });
  await open();
});
afterAll(() => server.close());

describe('swallowed errors', () => {
  test.each([
    ['send', 'catch (error)', 'TypeError', 'draft.to.trim', 'draft.to = null'],
    ['empty', '} catch {}', 'TypeError', 'settings.theme', 'settings = null'],
    ['offers', '.catch(() => [])', 'TypeError', 'body.items', 'body.items = undefined, body = {rows: Array(0)}'],
    ['ping', '// ping', 'Error: the queue is full', 'the queue is full', ''],
  ])('%s is told at its catch and at its throw', async (name, caught, message, thrown, values) => {
    await open();
    const reply = await click(name);
    expect(reply).toContain(`note: caught and not reported at ${at(caught)}: ${message}`);
    expect(reply).toContain(`${at(thrown)} > `);
    expect(reply).toContain(values && `with ${values}`);
    expect(reply.match(/note/g)).toHaveLength(1);
  });

  test('one from before an edit says that the page runs old code', async () => {
    await open();
    expect(await click('send')).not.toContain('old code');
    onTestFinished(edit(root, 'shop.js', 'draft.to.trim()', 'draft.to?.trim()'));
    expect(await click('send')).toMatch(
      /note: caught[^]*the page runs old code, shop.js from before your edit: reload/,
    );
  });

  test('a reply that is no JSON', async () => {
    expect(await click('html')).toContain(`caught and not reported at ${at('// html')}: SyntaxError: Unexpected token`);
  });

  test('a fault that no catch takes, and nothing logs', async () => {
    const reply = await click('settled');
    expect(reply).toContain(`note: thrown and not reported at ${at('line.product.price')}: TypeError`);
    expect(reply).toContain('with line.product = undefined, line = {id: 2}');
  });

  test("a fault that a library keeps, but not the library's own, nor one that the reply gives anyway", async () => {
    expect((await server.attempt('browser_eval', { code: 'stumble()' })).text).not.toContain('note');
    const reply = await click('library');
    expect(reply).toContain(`note: thrown and not reported at ${at('order.id')}: TypeError`);
    expect(reply.match(/note/g)).toHaveLength(1);
  });

  test('by an empty catch that ends a loop', async () => {
    expect(await click('looped')).toContain(`note: caught and not reported at ${at('// looped')}: TypeError`);
  });

  test('during a load, and during its repeat', async () => {
    expect(await open('/start.html')).toMatch(/not reported at start.html:6: TypeError.*\n.*with stored = null/);
    expect(await open('/start.html')).toMatch(/note, as before: TypeError.*start.html:5/);
  });

  test('what is logged or given up gets no note, and a trial gets one once', async () => {
    await open();
    expect(await click('logged')).not.toContain('note');
    expect(await click('trial')).toContain('note: caught');
    expect(await click('trial')).not.toContain('note');
  });

  test('a fault is told however quietly its catch logs it, and noted if that logs only words', async () => {
    const reply = await click('whispered');
    expect(reply).toMatch(new RegExp(`reading 'items'\\)\\n +${at('cart.items')}:.*\\n.*with cart = null`));
    expect(reply).toMatch(new RegExp(`no user: .*\\n +${at('user.name;')}:`));
    expect(reply).toContain(`note: caught and not reported at ${at('// mentioned')}: TypeError`);
    expect(reply).not.toContain('SyntaxError');
  });

  test('a flood is said to be unobserved, and the next action is observed again', async () => {
    expect(await click('flood')).toMatch(/Flooded[^]*not observed: swallowed errors and values/);
    expect(await click('crash')).toContain('user.address = undefined');
  });
});

test("an error's values are masked and capped, and no getter runs", async () => {
  await open();
  const reply = await click('crash');
  expect(reply).toMatch(/with user.address = undefined, user = \{name: "Ada", password: \S+, …\}, apiKey = /);
  expect(reply).toMatch(/essay = "(word ){5,10}…"/);
  expect(reply).not.toMatch(/plum-tree|31415926/);
  expect(await text('browser_eval', { code: 'reads' })).toBe('0');
});

test('a failed assertion and a debugger statement do not hold the page', async () => {
  await click('send');
  expect(await click('stops')).toContain('Went on');
});

test('input arrives once in a page that pauses all the time', async () => {
  await open();
  await click('churn');
  const clicks = Array.from({ length: 10 }, () => ({ action: 'click', selector: 'button "count"' }));
  const value = 'the quick brown fox jumps over the lazy dog';
  await server.call('browser_act', { steps: [...clicks, { action: 'type', selector: 'input', value }] });
  expect(await text('browser_eval', { code: '[clicks, document.querySelector("input").value].join()' })).toContain(
    `10,${value}`,
  );
});

describe('watch_line', () => {
  const watch = async (args: object) => {
    onTestFinished(async () => {
      await server.call('watch_line', { clear: true });
    });
    return text('watch_line', args);
  };

  test('gives the names in the line, or the expressions, and says when it did not run', async () => {
    await open();
    expect(await watch({ at: at('total += price') })).toContain('loaded in tab main');
    await watch({ at: at('say(total)'), expressions: ['typeof total', 'nothing.here'] });
    await watch({ at: 'lazy.js:1' });
    const reply = await click('sum');
    expect(reply).toContain(
      `watched ${at('total += price')} ran 2 times\n  total = 0, price = 2\n  total = 2, price = "3"`,
    );
    expect(reply).toContain('ran with typeof total = "string", nothing.here = threw ReferenceError');
    expect(reply).toContain('watched lazy.js:1 was not seen to run');
    expect(await click('never')).toContain(`watched ${at('total += price')} did not run`);
    expect(await text('watch_line', { clear: true })).toContain('cleared 3 watches');
    expect(await click('sum')).not.toContain('watched');
  });

  test('stops in the function that a line defines, and in a callback whose parameter is asked for', async () => {
    await open();
    for (const code of ['const doubled', 'const rounded']) await watch({ at: at(code) });
    await watch({ at: at('lines.map'), expressions: ['line.cents'] });
    const reply = await click('arrows');
    expect(reply).toContain(`watched ${at('const doubled')} ran 2 times\n  cents = 2\n  cents = 3`);
    expect(reply).toContain(`watched ${at('const rounded')} ran with share = 1.33`);
    expect(reply).toContain(`watched ${at('lines.map')} ran 2 times\n  line.cents = 2\n  line.cents = 3`);
    await watch({ at: at('lines.map'), expressions: ['lines.length'] });
    expect(await click('arrows')).toContain(`watched ${at('lines.map')} ran with lines.length = 2`);
  });

  test("gives a loop's variable once it is set, beside a watch of its first statement", async () => {
    await open();
    await watch({ at: at('for (const price'), expressions: ['price'] });
    await watch({ at: at('total += price') });
    const reply = await click('sum');
    expect(reply).toContain('ran 2 times\n  price = 2\n  price = "3"');
    expect(reply).toContain('ran 2 times\n  total = 0, price = 2');
  });

  test('sees a line that runs during the load, and lets go of a hot one until the next action', async () => {
    await watch({ at: 'start.html:5', expressions: ['stored'] });
    expect(await open('/start.html')).toContain('watched start.html:5 ran with stored = null');
    await watch({ at: at('total += price') });
    await open();
    expect(await click('spin')).toMatch(/20000[^]*ran 50 times or more/);
    expect(await click('sum')).toContain('total = 2, price = "3"');
  });

  test('counts a line that throws once, and leaves its error to be seen', async () => {
    await open();
    await watch({ at: at('settings.theme') });
    expect(await click('empty')).toMatch(/TypeError[^]*ran with settings = null/);
  });

  test('follows its line through an edit', async () => {
    await watch({ at: at('say(total)') });
    edit(root, 'shop.js', 'function sum(', '// Adds up.\n\nfunction sum(');
    await open();
    expect(await click('sum')).toContain(`watched ${at('say(total)')} ran with total = "23"`);
  });

  test.each([
    [{ at: 'shop.js' }, 'must be a file and a line'],
    [{ at: 'shop.js:9000' }, 'shop.js has'],
    [{ at: 'gone.js:1' }, 'gone.js'],
    [{ at: 'shop.js:4', expressions: ['a +'] }, 'is not a JavaScript expression'],
  ])('refuses %j', async (args, reason) => {
    expect(await server.refusal('watch_line', args)).toContain(reason);
  });

  test("a user's tab says that it is not observed", async () => {
    const browser = await launchUserBrowser();
    onTestFinished(() => browser.close());
    const { tabId } = await browser.openTab((await server.call('proxy', { action: 'start', targetUrl: url })).data.url);
    expect(await text('claim_tab', { tabId, intent: 'add up' })).toContain(
      "not observed in a user's tab: errors that the page swallows",
    );
    await watch({ at: at('say(total)') });
    expect(await text('browser_click', { selector: 'button "sum"', tab: tabId })).toContain(
      "not observed in a user's tab",
    );
  });
});
