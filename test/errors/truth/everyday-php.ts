import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { viteApp } from '../../support/app-cache.ts';
import { edit, placeOf } from '../../support/files.ts';
import type { Scene, Setting } from './setting.ts';

const PAGE = 'resources/js/Contact.vue';

/** As with Laravel and Inertia: the backend writes the page, so Vite has no index.html, and its errors come as HTML. */
const CONFIG = `import vue from '@vitejs/plugin-vue';
const backend = (request, response, next) => {
  const send = (status, body) => response.writeHead(status, { 'content-type': 'text/html' }).end(body);
  if (request.url === '/')
    return send(200, '<!doctype html><div id="app"></div><script type="module" src="/@vite/client"></script><script type="module" src="/resources/js/app.js"></script>');
  if (request.method !== 'PUT') return next();
  if (request.url === '/crash') return send(500, '<!doctype html><title>unexpected token &quot;}&quot;</title>');
  send(request.url === '/contacts/1' ? 200 : 404, '<!doctype html><p>Done</p>');
};
export default {
  appType: 'custom',
  plugins: [vue(), { name: 'backend', configureServer: (server) => void server.middlewares.use(backend) }],
};
`;

const CONTACT = `<template>
  <h1>Contact</h1>
  <button @click="save">Save</button>
  <button @click="crash">Crash</button>
</template>

<script>
export default {
  data: () => ({ id: 1 }),
  methods: {
    save() {
      fetch('/contacts/' + this.id, { method: 'PUT' });
    },
    async crash() {
      const reply = await fetch('/crash', { method: 'PUT' });
      const modal = document.body.appendChild(document.createElement('div'));
      modal.appendChild(document.createElement('iframe')).srcdoc = await reply.text();
      document.onkeydown = () => modal.remove();
    },
  },
}; // end
</script>
`;

async function open({ call, root }: Scene) {
  rmSync(join(root, 'index.html'), { force: true });
  await call('start_dev_server');
  await call('browser_navigate', { url: '/' });
}

/** With no page open during the edit, so that Vite's own reload does not cross the navigation. */
async function editAndOpen(scene: Scene, from: string, to: string) {
  await scene.attempt('browser_tabs', { action: 'close', tab: 'main' });
  edit(scene.root, PAGE, from, to);
  await open(scene);
}

const click = async ({ call }: Scene, name: string) =>
  (await call('browser_click', { selector: `button "${name}"` })).text;
const errors = async ({ call }: Scene) => (await call('get_errors')).data.errors;
const states = async (scene: Scene) => (await errors(scene)).map(({ state }) => state);

/** As with a model that names a wrong table: the fault is in a file that the stack does not run through. */
const SERVER = `require('http').createServer((request, response) => {
  const path = request.url.replace(/\\?.*/, '');
  delete require.cache[require.resolve('./model.js')];
  const table = require('./model.js')[path];
  response.setHeader('content-type', 'text/html');
  if (table !== 'orgs') return response.end('<!doctype html><h1>List</h1>');
  const error = new Error('no such table "orgs" for ' + path);
  console.error(error);
  response.statusCode = 500;
  response.end('<!doctype html><h1>' + (path === '/debug' ? error.message.replaceAll('"', '&quot;') : 'Sorry') + '</h1>');
}).listen(process.env.PORT);
`;

const DEBUG_APP = {
  'package.json': { scripts: { dev: 'node --watch-path=server.js server.js' } },
  'server.js': SERVER,
  'model.js': 'module.exports = {};\n',
};

async function breakAndMend(scene: Scene, path: string, ...urls: string[]) {
  const undo = edit(scene.root, 'model.js', '{}', `{ '${path}': 'orgs' }`);
  await scene.call('browser_navigate', { url: path });
  undo();
  for (const url of urls) await scene.call('browser_navigate', { url });
  return (await errors(scene)).find(({ message }) => message.includes(`for ${path}`));
}

export const settings: Setting[] = [
  {
    name: 'a server with a probe',
    files: DEBUG_APP,
    situations: {
      async 'an error that only its probe ties to the request is fixed by an edit outside its stack'(scene) {
        assert.equal((await breakAndMend(scene, '/quiet', '/quiet', '/quiet?page=2')).state, 'fixed');
      },
    },
  },
  {
    name: 'a server with a debug page and no probe',
    files: DEBUG_APP,
    flags: ['--no-probes'],
    situations: {
      async 'an error that its page shows escaped is fixed by an edit outside its stack'(scene) {
        assert.equal((await breakAndMend(scene, '/debug', '/debug')).state, 'fixed');
      },
      async 'a pass with another query does not undo the pass with the same one'(scene) {
        const error = await breakAndMend(scene, '/quiet', '/quiet', '/quiet?page=2');
        assert.equal(error.state, 'stale');
        assert.doesNotMatch(JSON.stringify(error), /other input/);
      },
    },
  },
  {
    name: "a Vue page behind a backend's own HTML",
    app: () => viteApp('vue-ts'),
    startsNoServer: true,
    files: {
      'vite.config.ts': CONFIG,
      'resources/js/app.js': `import { createApp } from 'vue';\nimport Contact from './Contact.vue';\ncreateApp(Contact).mount('#app');\n`,
      [PAGE]: CONTACT,
    },
    situations: {
      async 'a request to a wrong address is fixed once the same click sends it to the right one'(scene) {
        await open(scene);
        edit(scene.root, PAGE, 'this.id', 'this.key');
        assert.match(await click(scene, 'Save'), /PUT \/contacts\/undefined 404/);
        edit(scene.root, PAGE, "fetch('/contacts/'", "if (this.key) fetch('/contacts/'");
        await click(scene, 'Save');
        assert.deepEqual(await states(scene), ['stale']);
        edit(scene.root, PAGE, "if (this.key) fetch('/contacts/' + this.key", "fetch('/contacts/' + this.id");
        await click(scene, 'Save');
        assert.deepEqual(await states(scene), ['fixed']);
      },
      async "a syntax error in a component's script is at its line of the file, once, and is fixed by its fix"(scene) {
        for (const [sound, broken, culprit] of [
          ['id: 1', 'id: 1 2', 'id: 1 2'],
          ['}; // end', '); // end', '); // end'],
          ['Contact</h1>', 'Contact', '<h1>'],
        ]) {
          await editAndOpen(scene, sound, broken);
          const places = (await errors(scene)).map(({ file, line }) => `${file}:${line}`);
          assert.deepEqual(places, [placeOf(scene.root, PAGE, culprit)]);
          await editAndOpen(scene, broken, sound);
          assert.deepEqual(await states(scene), ['fixed']);
        }
      },
      async "an error page's title is quoted as text, and the closing of its frame is a change"(scene) {
        await open(scene);
        assert.match(await click(scene, 'Crash'), /got unexpected token "}"/);
        const { text } = await scene.call('browser_act', { steps: [{ action: 'press', value: 'Escape' }] });
        assert.equal(text, 'pressed Escape: gone: iframe');
      },
    },
  },
];
