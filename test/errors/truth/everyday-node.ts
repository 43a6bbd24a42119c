import assert from 'node:assert/strict';
import { edit, freePort } from '../../support/files.ts';
import type { Scene, Setting } from './setting.ts';

/** Posts to the page's own URL and names the function in a header, as Next does for a Server Action. */
const PAGE = `<!doctype html><title>Account</title>
<button data-action="40${'a1'.repeat(20)}">Rename</button><button data-action="40${'b2'.repeat(20)}">Invite</button>
<a href="#">Export</a><script src="/page.js"></script>`;

const SERVER = `const { readFileSync } = require('fs');
require('http').createServer((request, response) => {
  if (request.url === '/report') {
    console.error(' ⨯ [Error [PostgresError]: column "nme" does not exist] {\\n  code: "42703",\\n  line: "3722"\\n}');
    return response.writeHead(500).end('Sorry');
  }
  if (request.url === '/page.js') return response.setHeader('content-type', 'text/javascript').end(readFileSync('page.js'));
  if (request.method === 'GET') return response.setHeader('content-type', 'text/html').end(readFileSync('page.html'));
  if (request.url !== '/') return response.end('[]');
  try {
    require('./actions.js')[request.headers['next-action'].slice(2, 4)]();
    response.end('{}');
  } catch (error) {
    console.error(error);
    response.writeHead(500).end(error.message);
  }
}).listen(process.env.PORT);
`;

async function statesOf({ call }: Scene) {
  const { data } = await call('get_errors');
  return data.errors.map(({ state }) => state);
}

export const settings: Setting[] = [
  {
    name: 'a page with two actions at one URL',
    files: async () => ({
      'package.json': { scripts: { dev: `PORT=${await freePort()} node server.js` } },
      'server.js': SERVER,
      'page.html': PAGE,
      'page.js': `for (const button of document.querySelectorAll('button'))
  button.onclick = () => fetch('/', { method: 'POST', headers: { 'next-action': button.dataset.action } });
addEventListener('error', () => fetch('/__nextjs_original-stack-frames', { method: 'POST' }));
document.querySelector('a').onclick = () => {
  throw new Error('no rows');
};\n`,
      'actions.js': `exports.a1 = () => {\n  throw new Error('no name');\n};\nexports.b2 = () => 'invited';\n`,
    }),
    situations: {
      async 'only the action that failed can show that it is fixed'(scene) {
        const click = (name: string) => scene.call('browser_click', { selector: `button "${name}"` });
        const change = async (from: string, to: string) => {
          edit(scene.root, 'actions.js', from, to);
          const [processId] = /\bp\d+\b/.exec((await scene.call('start_dev_server')).text);
          await scene.call('proc', { action: 'restart', processId });
        };
        await scene.call('browser_navigate', { url: '/' });
        assert.match((await click('Rename')).text, /actions\.js:2/);
        await change('invited', 'sent');
        await click('Invite');
        assert.deepEqual(new Set(await statesOf(scene)), new Set(['stale']));
        await change(`throw new Error('no name');`, '');
        await click('Rename');
        assert.deepEqual(new Set(await statesOf(scene)), new Set(['fixed']));
      },

      async "an overlay's request about an error is not asked of the click that passes"(scene) {
        const exportRows = async () => {
          await scene.call('browser_navigate', { url: '/' });
          return await scene.call('browser_click', { selector: 'link "Export"' });
        };
        assert.match((await exportRows()).text, /no rows/);
        edit(scene.root, 'page.js', `throw new Error('no rows');`, '');
        await exportRows();
        assert.deepEqual(new Set(await statesOf(scene)), new Set(['fixed']));
      },

      async "a database's error, which Next prints without a stack, is the server's"({ call }) {
        await call('browser_navigate', { url: '/report' });
        assert.match((await call('get_errors')).text, /server: .*PostgresError: column "nme" does not exist$/m);
      },
    },
  },
];
