import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { viteApp } from '../../support/app-cache.ts';
import { edit, freePort, placeOf, writeFiles } from '../../support/files.ts';
import type { Scene, Setting } from './setting.ts';

const page = (name: string, body: string, script: string) => ({
  [`public/${name}.html`]: `<!doctype html><title>${name}</title>${body}<p role="status"></p><script src="/${name}.js"></script>`,
  [`public/${name}.js`]: script,
});
const onClick = (code: string) => `document.querySelector('button').onclick = () => {\n  ${code}\n};\n`;
const button = (name: string, code: string) => page(name, '<button>Save</button>', onClick(code));
const post = (path: string) => `fetch('${path}', { method: 'POST' });`;

/** Reads its handlers afresh at each request, but for those under /frozen. */
const SERVER = `const { readFileSync } = require('fs');
const frozen = require('./frozen.js');
require('http').createServer((request, response) => {
  const path = request.url.replace(/\\?.*/, '');
  try {
    if (path === '/frozen') return frozen(request, response);
    if (path.startsWith('/api/')) {
      delete require.cache[require.resolve('.' + path)];
      return require('.' + path)(request, response);
    }
    const type = path.endsWith('.js') ? 'text/javascript' : 'text/html';
    const body = readFileSync('public' + path);
    response.writeHead(200, { 'content-type': type, 'cache-control': 'no-store' }).end(body);
  } catch (error) {
    if (error.code === 'ENOENT' || error.code === 'EISDIR') return response.writeHead(path === '/' ? 200 : 404).end();
    console.error(error);
    response.writeHead(500).end('Sorry');
  }
}).listen(process.env.PORT);
`;
const handler = (code: string) => `module.exports = (request, response) => {\n  ${code}\n  response.end('{}');\n};\n`;

const open = ({ call }: Scene, name: string, tab?: string) => call('browser_navigate', { url: `/${name}.html`, tab });
const click = async ({ call }: Scene, name = 'Save', more = {}) =>
  await call('browser_click', { selector: `button "${name}"`, ...more });

/** The entries of `get_errors` whose message holds this text. There must be one. */
async function listed({ call }: Scene, text: string) {
  const found = (await call('get_errors')).data.errors.filter(({ message }) => message.includes(text));
  assert.notEqual(found.length, 0, `get_errors does not list ${text}`);
  return found;
}

async function assertFixed(scene: Scene, text: string) {
  for (const error of await listed(scene, text)) assert.equal(error.state, 'fixed', JSON.stringify(error));
}

async function assertNotFixed(scene: Scene, text: string, reason?: RegExp) {
  for (const error of await listed(scene, text)) {
    assert.notEqual(error.state, 'fixed');
    if (reason) assert.match(error.reason ?? '', reason);
  }
}

const FILES = {
  'server.js': SERVER,
  'frozen.js': handler(`throw new Error('frozen solid');`),
  'other.js': '// unrelated\n',
  'api/mocked.js': handler(`throw new Error('no stock');`),
  'api/account.js': handler(`if (request.headers.cookie) throw new Error('no such plan');`),
  'api/flaky.js': handler(`if (!global.once) throw new Error((global.once = 'cold start'));`),
  'api/slow.js': `module.exports = (_, response) => setTimeout(() => response.end('{}'), 400);`,
  'api/denied.js': `module.exports = (_, response) => response.writeHead(403).end();`,
  ...button('mocked', post('/api/mocked')),
  ...button('account', post('/api/account')),
  ...button('flaky', post('/api/flaky')),
  ...button('frozen', post('/frozen')),
  ...button('profile', `throw new Error('no profile');`),
  ...button('billing', `document.title = 'saved';`),
  ...button('hidden', `throw new Error('soon hidden');`),
  ...button('stamp', `throw new Error('expired at ' + new Date().toISOString());`),
  ...button('stale', `throw new Error('stale page');`),
  ...button('later', `setTimeout(() => { throw new Error('comes late'); }, 1200);`),
  ...button('asks', `if (confirm('Sure?')) throw new Error('was sure');`),
  ...button('narrow', `if (innerWidth < 500) throw new Error('too narrow');`),
  ...page(
    'input',
    '<input aria-label="Zip"><button>Save</button>',
    onClick(`check(document.querySelector('input').value);`) +
      `function check(zip) {\n  if (!zip) throw new Error('no zip');\n}\n`,
  ),
  ...page(
    'two',
    '<button>Save</button><button>Send</button>',
    `for (const one of document.querySelectorAll('button'))\n  one.onclick = () => { throw new Error('shared fault'); };\n`,
  ),
  ...page(
    'pair',
    '',
    `setTimeout(() => { throw new Error('first of two'); });\nsetTimeout(() => { throw new Error('second of two'); });\n`,
  ),
  ...page(
    'timer',
    '<button>Arm</button><button>Load</button>',
    `const [arm, load] = document.querySelectorAll('button');
arm.onclick = () => {
  const timer = setInterval(() => {
    if (!window.isLoading) return;
    clearInterval(timer);
    Promise.reject(new Error('rejected by the timer'));
    throw new Error('thrown by the timer');
  }, 30);
};
load.onclick = () => {
  window.isLoading = true;
  fetch('/api/slow').then(() => { throw new Error('its very own'); });
};
`,
  ),
  ...page(
    'poll',
    '<button>Save</button>',
    `setInterval(() => window.isSaving && fetch('/api/denied'), 50);\n${onClick(`window.isSaving = true;\n  fetch('/api/slow').then(() => (window.isSaving = false));`)}`,
  ),
  ...page(
    'cached/index',
    '<button>Save</button>',
    `navigator.serviceWorker.register('worker.js');\n${onClick(`throw new Error('from the cache');`)}`,
  ),
  'public/cached/worker.js': `oninstall = (event) => event.waitUntil(caches.open('v1').then((cache) => cache.add('index.js')));
onactivate = () => clients.claim();
onfetch = (event) => event.respondWith(caches.match(event.request).then((kept) => kept ?? fetch(event.request)));`,
};

const plain: Setting = {
  name: 'what is fixed, and whose an error is',
  files: async () => ({
    ...FILES,
    'package.json': { scripts: { dev: `PORT=${await freePort()} node server.js` } },
  }),
  situations: {
    async 'a fix in the page is fixed as soon as the same click passes'(scene) {
      await open(scene, 'profile');
      await click(scene);
      writeFiles(scene.root, { 'README.md': '# Shop' });
      await open(scene, 'billing');
      await click(scene);
      await assertNotFixed(scene, 'no profile');
      edit(scene.root, 'public/profile.js', `throw new Error('no profile');`, '');
      await click(scene);
      await assertNotFixed(scene, 'no profile', /not retried: click button "Save" on .*profile/);
      await open(scene, 'profile');
      await click(scene);
      await assertFixed(scene, 'no profile');
    },

    async 'a mocked request fixes nothing, even after an edit'(scene) {
      await open(scene, 'mocked');
      await click(scene);
      await scene.call('browser_mock', { urlPattern: '/api/mocked', body: '{}' });
      edit(scene.root, 'api/mocked.js', 'module', '// looked at\nmodule');
      await click(scene);
      await scene.call('browser_mock', { clear: true });
      await assertNotFixed(scene, 'no stock', /with other mocks/);
      await assertNotFixed(scene, '/api/mocked 500');
    },

    async 'a request that passes when logged out fixes nothing'(scene) {
      await open(scene, 'account', 'ada');
      await scene.call('browser_eval', { code: `document.cookie = 'who=ada'`, tab: 'ada' });
      await click(scene, 'Save', { tab: 'ada' });
      edit(scene.root, 'api/account.js', 'module', '// looked at\nmodule');
      await open(scene, 'account');
      await click(scene);
      await assertNotFixed(scene, 'no such plan', /another tab/);
      await scene.call('browser_eval', { code: `document.cookie = 'who=; max-age=0'`, tab: 'ada' });
      await click(scene, 'Save', { tab: 'ada' });
      await assertNotFixed(scene, 'no such plan', /another login/);
    },

    async 'a request that passes with no edit has passed once, and no more'(scene) {
      await open(scene, 'flaky');
      await click(scene);
      await click(scene);
      await assertNotFixed(scene, 'cold start', /passed once, code unchanged/);
    },

    async 'an error that a syntax error hides is not fixed'(scene) {
      await open(scene, 'hidden');
      await click(scene);
      edit(scene.root, 'public/hidden.js', '};', '};;)');
      await open(scene, 'hidden');
      await click(scene);
      await assertNotFixed(scene, 'soon hidden');
    },

    async 'an error whose message holds the time is one error, and stands'(scene) {
      await open(scene, 'stamp');
      await click(scene);
      edit(scene.root, 'other.js', 'unrelated', 'still unrelated');
      await open(scene, 'stamp');
      await click(scene);
      const [error, ...others] = await listed(scene, 'expired at');
      assert.deepEqual([error.state, error.count, others], ['new', 2, []]);
    },

    async 'other input after an unrelated edit fixes nothing'(scene) {
      await open(scene, 'input');
      await click(scene);
      edit(scene.root, 'other.js', '//', '// also');
      await open(scene, 'input');
      await scene.call('browser_fill', { selector: 'textbox "Zip"', value: '12345' });
      await click(scene);
      await assertNotFixed(scene, 'no zip', /other input/);
    },

    async 'a dismissed dialog fixes nothing that an accepted one set off'(scene) {
      await open(scene, 'asks');
      await click(scene, 'Save', { dialog: 'accept' });
      edit(scene.root, 'public/asks.js', 'Sure?', 'Really?');
      await open(scene, 'asks');
      await click(scene);
      await assertNotFixed(scene, 'was sure', /dialog/);
    },

    async 'a wide screen fixes nothing that a narrow one showed'(scene) {
      await scene.call('browser_navigate', { url: '/narrow.html', width: 400, height: 700, tab: 'phone' });
      await click(scene, 'Save', { tab: 'phone' });
      edit(scene.root, 'public/narrow.js', 'document', '// looked at\ndocument');
      await scene.call('browser_navigate', { url: '/narrow.html', width: 900, height: 700, tab: 'phone' });
      await click(scene, 'Save', { tab: 'phone' });
      await assertNotFixed(scene, 'too narrow', /another screen/);
    },

    async 'an error of two buttons is fixed when both have passed'(scene) {
      await open(scene, 'two');
      for (const name of ['Save', 'Send']) await click(scene, name);
      edit(scene.root, 'public/two.js', `throw new Error('shared fault');`, '');
      await open(scene, 'two');
      await click(scene);
      await assertNotFixed(scene, 'shared fault', /not retried: click button "Send"/);
      await click(scene, 'Send');
      await assertFixed(scene, 'shared fault');
    },

    async 'one of two errors is fixed while the other stands'(scene) {
      await open(scene, 'pair');
      edit(scene.root, 'public/pair.js', `throw new Error('first of two');`, '');
      await open(scene, 'pair');
      const states = (await listed(scene, 'of two')).map(({ message, state }) => `${message}: ${state}`);
      assert.deepEqual(states, ['Error: second of two: new', 'Error: first of two: fixed']);
    },

    async 'an error that comes late is not fixed before its time'(scene) {
      await open(scene, 'later');
      await click(scene);
      await scene.call('browser_eval', { code: 'new Promise((done) => setTimeout(done, 1300))' });
      edit(scene.root, 'public/later.js', 'document', '// looked at\ndocument');
      await open(scene, 'later');
      await click(scene);
      await open(scene, 'billing');
      await assertNotFixed(scene, 'comes late');
      edit(scene.root, 'public/later.js', `throw new Error('comes late');`, '');
      await open(scene, 'later');
      await click(scene);
      for (let state = ''; state !== 'fixed'; await sleep(200)) [{ state }] = await listed(scene, 'comes late');
    },

    async 'a page that was not reloaded is said to run old code'(scene) {
      await open(scene, 'stale');
      edit(scene.root, 'public/stale.js', `throw new Error('stale page');`, `document.title = 'innocent';`);
      const { text } = await click(scene);
      assert.match(text, /old code, public\/stale\.js from before your edit: reload/);
      assert.doesNotMatch(text, /innocent/);
      await open(scene, 'stale');
      await click(scene);
      await assertFixed(scene, 'stale page');
    },

    async "a service worker's cache is said to hold old code"(scene) {
      await open(scene, 'cached/index');
      await scene.call('browser_eval', { code: 'navigator.serviceWorker.ready.then(() => 1)' });
      await click(scene);
      edit(scene.root, 'public/cached/index.js', `throw new Error('from the cache');`, `document.title = 'innocent';`);
      await open(scene, 'cached/index');
      const { text } = await click(scene);
      assert.match(text, /from the cache[^]*old code.*service worker/);
      assert.doesNotMatch(text, /innocent/);
    },

    async 'a server that has not restarted is said to run old code'(scene) {
      await open(scene, 'frozen');
      await click(scene);
      edit(scene.root, 'frozen.js', `throw new Error('frozen solid');`, `request.innocent = true;`);
      const { text } = await click(scene);
      const [, processId] = /old code.*processId: "(\w+)"/.exec(text) ?? assert.fail(text);
      assert.doesNotMatch(text, /innocent/);
      await scene.call('proc', { action: 'restart', processId });
      await click(scene);
      await assertFixed(scene, 'frozen solid');
    },

    async "an earlier click's timer is not this click's doing"(scene) {
      await open(scene, 'timer');
      await click(scene, 'Arm');
      const { text, data } = await click(scene, 'Load');
      assert.deepEqual(
        data.errors.map(({ message }) => message),
        ['Unhandled rejection: Error: its very own'],
      );
      assert.match(text, /^late.*\n(?: {2}.*\n)*? {2}Error: thrown by the timer/);
      assert.equal(data.late.errors.length, 2);
    },

    async "a poll's failure is not the click's doing"(scene) {
      await open(scene, 'poll');
      const { data } = await click(scene);
      assert.deepEqual(data.failedRequests, []);
      assert.equal(data.late.failedRequests[0].url, '/api/denied');
    },
  },
};

const APP = `export default function App() {
  return <button onClick={() => fetch('/api/orders', { method: 'POST' })}>Order</button>;
}
`;

const withApi: Setting = {
  name: 'Vite beside an API',
  app: () => viteApp('react-ts', ['express']),
  async files() {
    const [port, apiPort] = [await freePort(), await freePort()];
    return {
      'src/App.tsx': APP,
      'server/index.js': `import express from 'express';
const app = express();
app.post('/api/orders', (_request, response) => {
  const order = null;
  response.json({ total: order.total });
});
app.use((error, _request, response, _next) => {
  console.error(error);
  response.status(500).json({ error: 'Sorry' });
});
app.post('/api/silent', (_request, response) => response.sendStatus(500));
app.listen(${apiPort}, () => console.log('listening on port ${apiPort}'));
`,
      'vite.config.ts': `import react from '@vitejs/plugin-react';
export default { plugins: [react()], server: { port: ${port}, proxy: { '/api': 'http://localhost:${apiPort}' } } };`,
    };
  },
  situations: {
    async "the API's 500 is not put under the front end's broken build"(scene) {
      await scene.call('browser_navigate', { url: '/' });
      const repair = edit(scene.root, 'src/App.tsx', '</button>', '</button');
      await scene.attempt('browser_eval', { code: `fetch('/api/silent', { method: 'POST' }).then(() => 1)` });
      const { errors } = (await scene.call('get_errors')).data;
      repair();
      assert.ok(errors.some(({ source }) => source === 'build'));
      assert.equal(errors.find(({ message }) => message.includes('/api/silent')).cause, undefined);
    },

    async "Vite's client knocking at its stopped server is no error of the app"(scene) {
      const { services } = (await scene.call('start_dev_server')).data;
      await scene.call('browser_navigate', { url: '/' });
      await scene.call('stop_process', { processId: services[0].processId });
      await scene.call('browser_eval', { code: 'new Promise((done) => setTimeout(done, 2500))' });
      const { text } = await scene.call('get_errors');
      await scene.call('browser_tabs', { action: 'close' });
      await scene.call('start_dev_server');
      assert.doesNotMatch(text, /WebSocket/);
    },

    async 'a logged error is fixed once its file is mended, the server restarted and the request passes'(scene) {
      await scene.call('browser_navigate', { url: '/' });
      const { text } = await click(scene, 'Order');
      assert.ok(text.includes(placeOf(scene.root, 'server/index.js', 'order.total')), text);
      edit(scene.root, 'server/index.js', 'order = null', 'order = {}');
      const [, processId] = /processId: "(\w+)"/.exec((await click(scene, 'Order')).text);
      await assertNotFixed(scene, "reading 'total'");
      await scene.call('proc', { action: 'restart', processId });
      await click(scene, 'Order');
      const about = (await scene.call('get_errors')).data.errors.filter(({ message }) => /total|orders/.test(message));
      assert.deepEqual(
        about.map(({ state }) => state),
        ['fixed', 'fixed'],
      );
    },
  },
};

export const settings = [plain, withApi];
