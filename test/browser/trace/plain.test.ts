import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { connect, type Server } from '../../support/client.ts';
import { edit, freePort, makeProject, placeOf } from '../../support/projects.ts';
import { reply, startApp } from '../../support/proxied.ts';
import { launchUserBrowser } from '../../support/user-browser.ts';

const BUTTONS = [
  'peek',
  'fail',
  'race',
  'search',
  'spin',
  'many',
  'order',
  'login',
  'leave',
  'shapes',
  'csv',
  'ship',
  'wave',
  'pay',
  'retry',
];

const PAGE = `<!doctype html><title>Shop</title><script src="/shop.js"></script>
${BUTTONS.map((name) => `<button onclick="${name}()">${name}</button>`).join('')}<button>idle</button>
<script>
  function start(mode) {
    return mode + '!';
  }
  start('cold');
  if (location.search === '?again' && sessionStorage.seen) try { null.total; } catch {}
  sessionStorage.seen = location.search;
</script>
${'<i></i>'.repeat(150)}<script>$RV=function(a){return a};
$RC=function(a){return $RV(a)};$RC(1)</script>`;

const STEPS = Array.from({ length: 60 }, (_, index) => `step${index}`);

const SHOP = `window.reads = 0;
function weigh(parcel) {
  if (!parcel.known) return;
  return parcel.weight;
}
function peek() {
  weigh({ known: false, get weight() { return ++reads; }, toString() { return ++reads; } });
}
function check(count) {
  if (count > 1) throw new RangeError('too many');
}
function reserve(count) {
  check(count);
  return 'reserved';
}
function fail() {
  try { reserve(2); } catch { return 'failed'; }
}
async function after(name, turns) {
  for (let turn = 0; turn < turns; turn++) await null;
  return name + turns;
}
function race() {
  void Promise.all([after('slow', 9), after('quick', 1)]);
}
function find(ids, wanted) {
  for (const id of ids) {
    const gap = id - wanted;
    if (gap === 0) return id * 10;
  }
}
function drain(queue) {
  while (queue.length > 0) queue.pop();
}
function search() {
  find([1, 2, 3], 2);
  drain([1, 2, 3]);
}
const quoted = (cell) => cell.replace('"', '');
function csv() {
  try { [['a', 'b', 3]].map((row) => row.map((cell) => quoted(cell))); } catch {}
}
function ship(parcel = { status: 'paid' }) {
  if (parcel.status === 'paid') {
    parcel.status = 'shipped';
    return true;
  }
}
const wave = (({ onPress }) => () => {
  onPress?.();
})({});
function ticked() {
  return 1;
}
async function charge(card) {
  ticked();
  await null;
  if (card === 'expired') throw new Error('declined');
  return card;
}
async function pay() {
  for (const card of ['expired', 'good']) {
    try {
      return await charge(card);
    } catch (error) {
      console.info(error.message);
    }
  }
}
let tries = 0;
async function attempt() {
  await null;
  if (++tries === 1) throw new Error('busy');
  return 'through';
}
function retry() {
  void attempt().catch(attempt);
}
const square = (n) => n * n;
function spin() {
  let sum = 0;
  for (let n = 0; n < 200000; n++) sum += square(n % 7);
  return sum;
}
${STEPS.map((name) => `function ${name}(label) { return label; }`).join('\n')}
function many() {
  ${STEPS.map((name) => `${name}('a label of some length');`).join(' ')}
  weigh({ known: 0 });
}
function order(url = '/orders') {
  return fetch(url, { method: 'POST', body: '{"quantity":"0"}' });
}
function sign(secret) {
  return wrap(secret);
}
function wrap(text) {
  return text.length;
}
function login() {
  sign('opal-river-5521');
  updatePassword();
}
function updatePassword() {
  return { error: 'Too short', newPassword: ['opal', 'river'].join('-') };
}
function leave() {
  location.href = '/?again';
}
class Basket {
  constructor(owner) { this.owner = owner; }
  add({ sku, count = 1 }, ...notes) { return new Map([[sku, count]]); }
}
const tag = (name) => (text) => name + text;
function* ids() { yield 1; yield 2; }
function defineShelf() {
  class Shelf extends Basket {}
  return Shelf;
}
const Shelf = defineShelf();
function shapes() {
  new Shelf('Bo');
  new Basket('Ann').add({ sku: 'x' }, 'gift');
  tag('a')('b');
  ids().next();
}
`;

const SERVER = `const http = require('node:http');
const { readFileSync } = require('node:fs');
let orders = 0;
function accept(order) {
  orders++;
  if (!Number(order.quantity)) return null;
  return order;
}
async function place(request, response) {
  const order = accept(JSON.parse(Buffer.concat(await request.toArray())));
  if (!order) return response.end('ok');
  response.end(require('./receipt.cjs').receiptOf(order));
}
http.createServer((request, response) => {
  if (request.url === '/orders') return place(request, response);
  if (request.url === '/count') return response.end('orders ' + orders + ', tracer ' + typeof __webdevTrace);
  const isScript = request.url === '/shop.js';
  response.setHeader('content-type', isScript ? 'text/javascript' : 'text/html');
  response.end(readFileSync(isScript ? 'public/shop.js' : 'public/index.html'));
}).listen(process.env.PORT, () => console.log('listening on http://localhost:' + process.env.PORT));
`;

let server: Server, root: string, url: string;

beforeAll(async () => {
  root = makeProject({
    'package.json': { scripts: { dev: 'node server.cjs' } },
    'server.cjs': SERVER,
    'receipt.cjs': 'exports.receiptOf = (order) => `${order.quantity} ordered`;\n',
    'public/index.html': PAGE,
    'public/shop.js': SHOP,
  });
  server = await connect({ root });
  ({ url } = (await server.call('start_dev_server', { port: await freePort() })).data);
  await server.call('browser_navigate', { url: '/' });
});
afterAll(() => server.close());

const traced = async (tool: string, args: object) => {
  const { text } = await server.call(tool, { ...args, trace: true });
  if (process.env.SHOW) console.log(text);
  return text;
};
const click = (name: string) => traced('browser_click', { selector: `button "${name}"` });
const evaluate = async (code: string) => (await server.call('browser_eval', { code })).data.result;
const at = (text: string) => placeOf(root, 'public/shop.js', text);

test('a traced load that repeats an uneventful one goes on after a throw', async () => {
  await server.call('browser_navigate', { url: '/?again' });
  expect(await traced('browser_navigate', { url: '/?again' })).toContain('caught and not reported');
  await server.call('browser_navigate', { url: '/' });
});

test("a script that a renderer streams into the page is not the user's", async () => {
  const text = await traced('browser_navigate', { url: '/' });
  expect(text).toContain('start(mode = "cold")');
  expect(text).not.toContain('$RC');
});

test('an early return is told with its line, and no getter runs', async () => {
  const text = await click('peek');
  expect(text).toContain('weigh(parcel = {known: false, weight: (getter), toString: ƒ})');
  expect(text).toContain(`left at ${at('!parcel.known')} > if (!parcel.known) return;`);
  expect(await evaluate('reads')).toBe('0');
});

test('a function that threw is told from one that an exception passed through', async () => {
  const text = await click('fail');
  expect(text).toMatch(/fail\(\) returned "failed".*\n(?:.*\n)? {4}\S+ reserve\(count = 2\) did not return/);
  expect(text).toContain('check(count = 2) threw at :10');
});

test("a throw at a function's first statement keeps its note, and callbacks on one line are counted apart", async () => {
  const text = await click('csv');
  expect(text).toContain(`${at('const quoted')} > const quoted = (cell) => cell.replace('"', '');   with cell = 3`);
  expect(text).toMatch(/map callback\(cell = 3\).*\(run 3 of 3\)/);
});

test('what a branch has changed is not given as what its condition saw', async () => {
  expect(await click('ship')).toContain(`=== 'paid') {   with, as it left, parcel.status = "shipped"`);
});

test('a callback that is not there is named', async () => {
  expect(await click('wave')).toContain('> onPress?.();   with onPress = undefined');
});

test('a run that goes on after a failed return is one run', async () => {
  const text = await click('pay');
  expect(text).toMatch(/ pay\(\)\n.*return await charge\(card\); +with card = "good"/);
  expect(text).toMatch(/ticked\(\) returned 1 at :\d+ \(×2 in all\)/);
});

test('a retry has its runs in their order', async () => {
  expect(await click('retry')).toMatch(
    /attempt\(\) threw .*\(run 1 of 2\)[^]*attempt\(\) returned "through".*\(run 2 of 2\)/,
  );
});

test('runs that wait side by side each get their own result', async () => {
  const text = await click('race');
  expect(text).toContain('after(name = "slow", turns = 9) returned "slow9"');
  expect(text).toContain('after(name = "quick", turns = 1) returned "quick1"');
});

test("a return from a loop has the loop's values, and a loop's turns are no runs", async () => {
  const text = await click('search');
  expect(text).toContain(`left at ${at('gap === 0')} > if (gap === 0) return id * 10;   with gap = 0, id = 2`);
  expect(text).toMatch(/drain\(queue = \[1, 2, 3\]\)$/);
});

test('methods, patterns, curried functions and generators', async () => {
  const text = await click('shapes');
  expect(text).toContain('Basket.constructor(owner = "Ann")');
  expect(text).toContain('Basket.add(sku = "x", count = 1, notes = ["gift"]) returned Map {x: 1}');
  expect(text).toMatch(/tag\(name = "a"\) returned ƒ\n.*\(text = "b"\)\n/);
  expect(text).not.toMatch(/did not return|defineShelf/);
});

test('a hot loop is folded, and runs to its end', async () => {
  const text = await click('spin');
  expect(text).toContain('spin() returned 2599966');
  expect(text).toMatch(/square\(n = 0\) returned 0 \(run 1 of 20\+\)/);
  expect(text.match(/square\(n =/g)).toHaveLength(3);
});

test('a long trace keeps what is striking within 900 tokens, and read_more has it all', async () => {
  const text = await click('many');
  expect(countTokens(text)).toBeLessThanOrEqual(900);
  expect(text).toContain('if (!parcel.known) return;');
  const [, id] = /read_more \{id: "(\w+)"\}/.exec(text);
  expect((await server.call('read_more', { id })).text.match(/step\d+\(/g)).toHaveLength(60);
});

test('a secret is masked, also where it goes by another name', async () => {
  const { text, data } = await server.call('browser_click', { selector: 'button "login"', trace: true });
  expect(text).toContain('wrap(text = [REDACTED]) returned 15');
  expect(text).toContain('updatePassword() returned {error: "Too short", newPassword: [REDACTED]}');
  expect(text + JSON.stringify(data)).not.toContain('opal-river');
});

test('it follows the request into the server, once, and leaves nothing behind', async () => {
  const text = await click('order');
  expect(text).toMatch(/order\(url = "\/orders"\).*\n(?:.*\n)? {2}POST \/orders 200 \[/);
  expect(text).toContain('server.cjs:4 accept(order = {quantity: "0"}) returned null at :6');
  expect(text).toContain("left at server.cjs:11 > if (!order) return response.end('ok');   with order = null");
  expect((await server.call('http_request', { url: '/count' })).data.body).toBe('orders 1, tracer undefined');
  expect(await evaluate('typeof __webdevTrace + typeof __webdevMark')).toContain('undefinedundefined');
  expect((await server.call('browser_click', { selector: 'button "peek"' })).text).not.toContain('ran:');
});

test('http_request traces the server, with a module that loads meanwhile, also side by side', async () => {
  const send = (quantity: number) =>
    traced('http_request', { url: '/orders', body: { quantity }, tab: `t${quantity}` });
  for (const [index, text] of (await Promise.all([send(1), send(2)])).entries()) {
    expect(text).toContain(`receipt.cjs:1 receiptOf(order = {quantity: ${index + 1}}) returned "${index + 1} ordered"`);
    expect(text.match(/accept\(order =/g)).toHaveLength(1);
    expect(text).not.toContain('page');
  }
});

test('a load is traced from its first script, and a click across the load that it causes', async () => {
  const start = 'public/index.html:4 start(mode = "cold") returned "cold!" at :5';
  expect(await traced('browser_navigate', { url: '/' })).toContain(start);
  const text = await click('leave');
  expect(text).toMatch(/leave\(\)\n {2}GET \/\?again 200/);
  expect(text).toContain(start);
  expect(text).not.toContain('still going on');
});

test('it says so when nothing ran, and when a server has no probe', async () => {
  expect(await click('idle')).toContain('no function of yours was seen to run in the page');
  const other = await startApp();
  onTestFinished(other.close);
  other.routes['/orders'] = reply('', { 'access-control-allow-origin': '*' });
  expect(await traced('browser_eval', { code: `order('${other.url}/orders')` })).toMatch(/\/orders 200: not observed/);
});

test("code from before an edit is called old, and gets no line of today's file", async () => {
  onTestFinished(edit(root, 'public/shop.js', 'window.reads = 0;', '// Moved down.\n\nwindow.reads = 0;'));
  const text = await click('peek');
  expect(text).toMatch(/weigh\(.*old code/);
  expect(text).not.toContain(' > ');
});

test("a user's tab gives the server's side, and says that the page's is not observed", async () => {
  const { data: proxy } = await server.call('proxy', { action: 'start', targetUrl: url });
  const browser = await launchUserBrowser();
  onTestFinished(() => browser.close());
  const { tabId } = await browser.openTab(proxy.url);
  await server.call('claim_tab', { tabId, intent: 'follow an order' });
  const text = await click('order');
  expect(text).toContain('accept(order = {quantity: "0"}) returned null');
  expect(text).toContain("the page's side is not observed");
  expect(text).not.toContain('shop.js');
});
