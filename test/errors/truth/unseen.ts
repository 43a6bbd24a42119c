import assert from 'node:assert/strict';
import type { Scene, Setting } from './setting.ts';

const SERVER = `import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
const json = (response, value) => response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(value));
const html = (response, body, status = 200) => response.writeHead(status, { 'content-type': 'text/html' }).end(body);
const server = createServer(async (request, response) => {
  const { pathname, searchParams } = new URL(request.url, 'http://localhost');
  const delay = Number(searchParams.get('delay'));
  if (delay) await new Promise((done) => setTimeout(done, delay));
  if (searchParams.has('cookie')) response.setHeader('set-cookie', searchParams.get('cookie').replace('VALUE', 'k9Zq' + 'x7Lm'));
  if (searchParams.has('reply')) {
    const padding = 'x'.repeat(Number(searchParams.get('padding')));
    return json(response, JSON.parse(searchParams.get('reply').replace('PADDING', padding)));
  }
  if (pathname.startsWith('/status/')) return html(response, '', Number(pathname.slice(8)));
  if (pathname === '/export') return response.writeHead(200, { 'content-disposition': 'attachment; filename=a.csv' }).end('a,b');
  if (pathname === '/crash') return html(response, readFileSync('public/debug.html'), 500);
  if (pathname === '/guarded') return response.writeHead(307, { location: '/plain.html' }).end();
  if (pathname === '/streamed') {
    response.writeHead(200, { 'content-type': 'text/html' }).write('<h1>Shell</h1>');
    return setTimeout(() => {
      response.end('<p>Rest</p>');
      setTimeout(() => console.error(new Error('the stream failed')), 600);
    }, 200);
  }
  const file = 'public' + pathname;
  if (!/\\.\\w+$/.test(file) || !existsSync(file)) return html(response, 'Not found', 404);
  response.writeHead(200, { 'content-type': file.endsWith('.js') ? 'text/javascript' : 'text/html' }).end(readFileSync(file));
}).listen(process.env.PORT ?? 0, '127.0.0.1', () => console.log('Listening on http://127.0.0.1:' + server.address().port));
`;

const page = (body: string) => `<!doctype html>\n<title>Page</title>\n<h1>Page</h1>\n${body}\n`;
const reply = (body: unknown, padding = 0) => `?padding=${padding}&reply=${encodeURIComponent(JSON.stringify(body))}`;
const post = (url: string, body: unknown) =>
  `fetch('${url}', { method: 'POST', body: ${JSON.stringify(JSON.stringify(body))} })`;
const cookie = (line: string) => `fetch('/plain.html?cookie=${encodeURIComponent(line)}')`;
const CART = { query: 'query Cart { cart { total } }' };
const FAILED = { errors: [{ message: 'No such cart' }] };

/** A button each, with its code on one line of app.js. */
const BUTTONS = {
  popup: `open('/throws.html')`,
  noopener: `open('/throws.html?delay=2500', '_blank', 'noopener')`,
  closing: `open('/closes.html')`,
  closingAlone: `open('/closes.html', '_blank', 'noopener')`,
  popupFetches: `open('/fetches.html', '_blank', 'noopener')`,
  closingInline: `open('/inline.html')`,
  popup500: `open('/status/500', '_blank', 'noopener')`,
  popup204: `open('/status/204')`,
  worker: `new Worker('/worker.js').postMessage('throw')`,
  workerRejects: `new Worker('/worker.js').postMessage('reject')`,
  workerFetches: `(window.kept ? kept.postMessage('fetch') : window.kept = new Worker('/worker.js'))`,
  workerStarts: `new Worker('/starts.js')`,
  workerWorks: `new Worker('/worker.js').postMessage('work')`,
  shared: `new SharedWorker('/shared.js')`,
  missingWorker: `new Worker('/nowhere.js')`,
  missingShared: `new SharedWorker('/nowhere.js')`,
  service: `navigator.serviceWorker.register('/sw/throws.js').catch(() => {})`,
  install: `navigator.serviceWorker.register('/sw/install.js')`,
  missingService: `navigator.serviceWorker.register('/sw/nowhere.js').catch(() => {})`,
  graphql: post(`/api${reply({ data: { cart: 'PADDING' }, ...FAILED }, 40_000)}`, CART),
  batch: post(`/api${reply([{ data: {} }, FAILED])}`, [CART, { query: 'mutation Pay { pay }' }]),
  xhr: `{ const xhr = new XMLHttpRequest(); xhr.open('GET', '/api${reply(FAILED)}&query={cart{total}}'); xhr.send(); }`,
  rest: [
    post(`/search${reply(FAILED)}`, { query: 'red shoes' }),
    post(`/graphql${reply({ data: {}, errors: [] })}`, CART),
    post(`/graphql${reply({ data: { save: FAILED } })}`, CART),
    post(`/graphql${reply({ errors: [{ message: 'PersistedQueryNotFound' }] })}`, {
      extensions: { persistedQuery: {} },
    }),
  ].join(', '),
  written: `fetch('/crash').then((r) => r.text()).then((html) => { const { contentDocument: d } = document.body.appendChild(document.createElement('iframe')); d.open(); d.write(html); d.close(); })`,
  sandboxed: `fetch('/crash').then((r) => r.text()).then((srcdoc) => document.body.append(Object.assign(document.createElement('iframe'), { sandbox: 'allow-scripts', srcdoc })))`,
  cookie: cookie('session=VALUE; SameSite=None; HttpOnly'),
  goodCookie: cookie('theme=VALUE; SameSite=Lax'),
  scriptCookie: `document.cookie = 'cart=1; SameSite=None'`,
  requests: `fetch('/status/503').then(() => { for (let n = 0; n < 320; n++) fetch('/plain.html?' + n); })`,
  failures: `{ for (let n = 0; n < 250; n++) fetch('/missing/' + n).then(() => n === 249 && fetch('/status/502')); }`,
  errors: `{ for (let n = 0; n < 3000; n++) console.error('row ' + n), console.log('line ' + n); throw new Error('the one that matters'); }`,
  unlike: `{ for (let n = 0; n < 250; n++) console.error('bad ' + [...String(n)].map((digit) => 'ghijklmnop'[digit]).join('')); throw new Error('the last one'); }`,
};
const NAMES = Object.keys(BUTTONS);
const lineOf = (name: keyof typeof BUTTONS) => `public/app.js:${NAMES.indexOf(name) + 1}`;

const files = {
  'package.json': JSON.stringify({ type: 'module', scripts: { dev: 'node server.js' } }),
  'server.js': SERVER,
  'public/buttons.html': page(
    `${NAMES.map((name) => `<button id="${name}">${name}</button>`).join('')}<script src="/app.js"></script>`,
  ),
  'public/app.js': Object.entries(BUTTONS)
    .map(
      ([name, code]) =>
        `document.getElementById('${name}').onclick = () => ${code.startsWith('{') ? code : `(${code})`};`,
    )
    .join('\n'),
  'public/plain.html': page(''),
  'public/debug.html': page(`<link rel="stylesheet" href="/menu.css"><button>Share</button>
<script>fetch('/_ignition/health-check'); console.error('no theme'); localStorage.theme;</script>`),
  'public/other.html': page(''),
  'public/throws.html': page('<script>\nmissingInPopup();\n</script>'),
  'public/fetches.html': page("<script>fetch('/status/503')</script>"),
  'public/closes.html': page('<script src="/closes.js"></script>'),
  'public/inline.html': page('<script>\nsetTimeout(close);\nmissingInline();\n</script>'),
  'public/closes.js': 'close();\nmissingBeforeClosing();\n',
  'public/worker.js': `onmessage = ({ data }) => {
  if (data === 'throw') missingInWorker();
  if (data === 'reject') Promise.reject(new Error('rejected in a worker'));
  if (data === 'fetch') fetch('/status/500');
  postMessage('done');
};`,
  'public/starts.js': "const xhr = new XMLHttpRequest();\nxhr.open('GET', '/status/503', false);\nxhr.send();\n",
  'public/shared.js': 'onconnect = () => {\n  missingInShared();\n};\n',
  'public/sw/throws.js': '\nmissingInService();\n',
  'public/sw/install.js': 'oninstall = (event) =>\n  event.waitUntil((async () => missingInInstall())());\n',
  'public/late.html': page('<script>\nsetTimeout(() => missingLater(), 700);\n</script>'),
  'public/polls.html': page("<script>\nsetInterval(() => fetch('/status/500?delay=200'), 900);\n</script>"),
  'public/leaves.html': page('<script>\nsetTimeout(() => missingMuchLater(), 3500);\n</script>'),
  'public/moves.html': page(`<button onclick="history.pushState(null, '', '/guarded')">Go</button>`),
};

async function click({ call }: Scene, name: keyof typeof BUTTONS) {
  await call('browser_navigate', { url: '/buttons.html' });
  return (await call('browser_click', { selector: `#${name}` })).text;
}

function has(text: string, ...parts: string[]) {
  for (const part of parts) assert.ok(text.includes(part), `"${part}" is not in:\n${text}`);
}

/** The click's reply says these things. */
const says =
  (name: keyof typeof BUTTONS, ...parts: string[]) =>
  async (scene: Scene) =>
    has(await click(scene, name), ...parts);

const isQuiet = (name: keyof typeof BUTTONS) => async (scene: Scene) =>
  assert.match(await click(scene, name), /^clicked .*: no change seen$/);

async function sweep({ call }: Scene, ...paths: string[]) {
  const { text, data } = await call('check_routes', { paths });
  return { text, data, broken: data.routes.filter(({ ok }) => !ok).map(({ path }) => path) };
}

export const settings: Setting[] = [
  {
    name: 'what a page does out of sight',
    files,
    situations: {
      async 'an error in a popup is told once to its opener, and is in its own console'(scene) {
        const text = await click(scene, 'popup');
        has(text, 'missingInPopup is not defined', 'public/throws.html:5');
        assert.doesNotMatch(text, /×/);
        const [, tab] = /tab "(popup\d+)"/.exec(text);
        has((await scene.call('browser_get_console_logs', { tab })).text, 'missingInPopup');
        assert.doesNotMatch((await scene.call('browser_snapshot', { tab })).text, /late/);
        has((await scene.call('get_errors')).text, 'public/throws.html:5');
      },
      'a popup whose server is slow is waited for': says('noopener', 'the new window is tab', 'public/throws.html:5'),
      'an error in a popup that closes itself': says('closing', 'missingBeforeClosing', 'public/closes.js:2'),
      'the same without an opener': says('closingAlone', 'missingBeforeClosing', 'public/closes.js:2'),
      // By its file or its URL: the browser may have dropped the document before we could ask for it.
      'the same in an inline script': says('closingInline', 'missingInline', '/inline.html:6'),
      "a popup's first request": says('popupFetches', '/status/503 503'),
      'a popup that is answered 500': says('popup500', '/status/500 500'),
      async 'a popup that gets no content holds nothing up'(scene) {
        assert.doesNotMatch(await click(scene, 'popup204'), /still going on/);
      },
      'an error in a worker': says('worker', 'missingInWorker is not defined', 'public/worker.js:2'),
      'a rejection in a worker': says('workerRejects', 'rejected in a worker', 'public/worker.js:3'),
      async 'a request that fails in a worker'(scene) {
        await click(scene, 'workerFetches');
        const { text } = await scene.call('browser_click', { selector: '#workerFetches' });
        has(text, 'GET /status/500 500', 'public/worker.js:4');
      },
      "a worker's very first request": says('workerStarts', '/status/503'),
      'a sound worker is no error': isQuiet('workerWorks'),
      'an error in a shared worker': says('shared', 'missingInShared is not defined', 'public/shared.js:2'),
      'a worker that does not load': says('missingWorker', 'Worker /nowhere.js did not load', lineOf('missingWorker')),
      'a shared worker that does not load': says('missingShared', 'SharedWorker /nowhere.js did not load'),
      'an error in a service worker': says('service', 'missingInService', 'public/sw/throws.js:2'),
      'a service worker that fails to install': says('install', 'missingInInstall', 'public/sw/install.js:2'),
      'a service worker that does not load': says('missingService', 'did not load', '404', lineOf('missingService')),
      'GraphQL errors after long data': says('graphql', '200 GraphQL error in Cart: No such cart', lineOf('graphql')),
      'GraphQL errors in a batch': says('batch', 'GraphQL error in Pay: No such cart'),
      'GraphQL errors over XHR and GET': says('xhr', 'GraphQL error in cart: No such cart'),
      async 'other bodies with errors are no failures'(scene) {
        assert.match(
          await click(scene, 'rest'),
          /^clicked .*: no change seen\nPOST \/search\S* 200, POST \/graphql\S* 200[^\n]*$/,
        );
      },
      async 'a refused cookie is told with its reason and without its value'(scene) {
        const text = await click(scene, 'cookie');
        has(text, 'refused the cookie "session" (SameSite=None; HttpOnly)', 'SameSite=None needs Secure');
        const { id } = (await scene.call('browser_network')).data.requests.at(-1);
        const headers = (await scene.call('browser_network', { id })).text;
        has(headers, 'set-cookie: session=[REDACTED]; SameSite=None; HttpOnly');
        assert.doesNotMatch(text + headers, /k9Zqx7Lm/);
      },
      "a script's refused cookie": says(
        'scriptCookie',
        'refused the cookie "cart"',
        'needs Secure',
        lineOf('scriptCookie'),
      ),
      'a cookie that is kept is no error': isQuiet('goodCookie'),
      async 'a failure before 320 requests is kept, and the rest are counted'(scene) {
        has(await click(scene, 'requests'), '/status/503 503');
        has((await scene.call('browser_get_console_logs')).text, '/status/503 503');
        has((await scene.call('browser_network')).text, '/status/503 503', 'counted and not kept');
      },
      async 'a failure after 250 others'(scene) {
        has(await click(scene, 'failures'), '/status/502 502');
        has((await scene.call('browser_network')).text, '/status/502 502');
      },
      async 'an exception after thousands of lines and errors'(scene) {
        has(await click(scene, 'errors'), 'the one that matters', 'not kept');
        has((await scene.call('browser_get_console_logs')).text, 'the one that matters', 'not kept');
      },
      'an exception after 250 errors that are all unlike': says('unlike', 'the last one', 'not kept'),
      async "a debug page's own menus, requests and errors stay out of the reply"(scene) {
        for (const name of ['written', 'sandboxed'] as const) {
          const text = await click(scene, name);
          has(text, 'GET /crash 500', "the server's error page");
          assert.doesNotMatch(text, /button "Share"|menu\.css|_ignition|no theme|localStorage'|CORS/);
        }
        assert.doesNotMatch(
          (await scene.call('browser_navigate', { url: '/crash' })).text,
          /GET \S*(?:menu\.css|_ignition)/,
        );
      },
      async 'a redirect of the past is not the status of the page'({ call }) {
        await call('browser_navigate', { url: '/guarded' });
        await call('browser_navigate', { url: '/moves.html' });
        assert.match((await call('browser_click', { selector: 'button' })).text, /now at http/);
      },
      async 'no content is no new page, and no failure'({ call }) {
        await call('browser_navigate', { url: '/plain.html' });
        const { text } = await call('browser_navigate', { url: '/status/204' });
        has(text, '204', 'no content');
        assert.doesNotMatch(text, /204 \S+plain/);
      },
      async 'routes without content, and downloads, are not broken'(scene) {
        const { broken, data, text } = await sweep(scene, '/late.html', '/status/204', '/status/205', '/export');
        assert.deepEqual(broken, ['/late.html'], text);
        assert.deepEqual(
          data.routes.slice(1).map(({ status }) => status),
          [204, 205],
        );
        assert.doesNotMatch(text, /redirected|blank/);
      },
      async "a route's late errors are its own"(scene) {
        const { broken, text } = await sweep(scene, '/late.html', '/plain.html', '/polls.html', '/other.html');
        assert.deepEqual(broken, ['/late.html', '/polls.html'], text);
        has(text, 'public/late.html:5');
      },
      async 'a page does not go on running while the next one is awaited'(scene) {
        const { broken, text } = await sweep(scene, '/leaves.html', '/plain.html?delay=4000');
        assert.ok(!broken.includes('/plain.html?delay=4000'), text);
      },
      async "a server's late error is never charged to a neighbour, nor lost at the end"(scene) {
        for (const paths of [
          ['/streamed', '/plain.html', '/other.html?delay=700'],
          ['/plain.html', '/streamed'],
        ]) {
          const { broken, data, text } = await sweep(scene, ...paths);
          assert.deepEqual(broken, ['/streamed'], text);
          assert.equal(data.ok, false);
          has(text, 'the stream failed');
        }
      },
    },
  },
];
