import assert from 'node:assert/strict';
import { appendFileSync, existsSync, rmSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { viteApp } from '../../support/app-cache.ts';
import { edit, freePort, placeOf, readText, writeFiles } from '../../support/files.ts';
import type { Scene, Setting } from './setting.ts';

const SERVER = `import { appendFileSync, existsSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';

const many = (count, line) => Array.from({ length: count }, (_, index) => line(index) + '\\n').join('');
const rowError = (row) => new RangeError('row ' + row + ' is bad').stack;
const fault = (name) => new TypeError(name + ' broke').stack + '\\n';
const LOGS = {
  '/lines': () => many(6000, (index) => 'line ' + index) + fault('lines') + many(6000, () => 'more'),
  '/errors': () => many(25, rowError) + fault('errors'),
  '/storm': () => many(400, rowError) + fault('storm') + many(400, (row) => rowError(row + 400)),
};

while (existsSync('hold')) await new Promise((resolve) => setTimeout(resolve, 20));
createServer((request, response) => {
  appendFileSync('requests.log', request.url + '\\n');
  if (request.url === '/hang') {
    writeFileSync('hung', '');
    while (existsSync('hung')) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
  }
  response.setHeader('content-type', 'text/html');
  process.stderr.write(LOGS[request.url]?.() ?? '', () => response.end('<h1>Shop</h1>'));
}).listen(process.env.PORT, () => console.log('http://localhost:' + process.env.PORT));
`;

const CODE = 'one\ntwo\nthree\nfour\n';

async function until(isSo: () => unknown) {
  for (const deadline = Date.now() + 60_000; !(await isSo()); await sleep(20)) assert.ok(Date.now() < deadline);
}

/** What `get_errors` tells of the time from before `act`: its text, and each error as `place message`. */
async function errorsOf({ call }: Scene, act: () => unknown) {
  const since = (await call('get_errors')).data.cursor;
  await act();
  const { text, data } = await call('get_errors', { since });
  const current = data.errors.filter(({ state }) => state === 'new' || state === 'ongoing');
  return { text, told: current.map(({ file, line, message }) => (file ? `${file}:${line} ${message}` : message)) };
}

/** The errors told of a new log file, to which the pieces are added. It is read after each. */
async function errorsInLog(scene: Scene, name: string, ...pieces: (string | Uint8Array)[]) {
  writeFiles(scene.root, { [name]: '' });
  const { processId } = (await scene.call('attach_log', { path: name })).data;
  const { told } = await errorsOf(scene, async () => {
    for (const piece of pieces) {
      appendFileSync(path.join(scene.root, name), piece);
      await scene.call('get_errors');
    }
  });
  await scene.call('stop_process', { processId });
  return told.toSorted();
}

const jsonLines = (...entries: object[]) => entries.map((entry) => `${JSON.stringify(entry)}\n`).join('');
const stack = ({ root }: Scene, message: string, line = 2) => `${message}\n    at pay (${root}/src/pay.js:${line}:1)\n`;
const utf16 = (text: string) => Buffer.from(text.replaceAll('\n', '\r\n'), 'utf16le');

const files: Setting = {
  name: 'log files',
  startsNoServer: true,
  files: { 'package.json': {}, 'src/pay.js': CODE, 'src/Pay.php': CODE, 'src/pay.py': CODE, 'src/pay.go': CODE },
  situations: {
    async "Monolog's JSON gives the app's line, however long the trace"(scene) {
      const library = `${scene.root}/vendor/a/${'b'.repeat(200)}.php:7`;
      const trace = [...Array(150).fill(library), `${scene.root}/src/Pay.php:3`];
      const exception = { class: 'App\\Declined', message: 'no "funds"', code: 0, file: library, trace };
      const log = jsonLines(
        { message: 'low', context: { exception }, level: 300, level_name: 'WARNING' },
        { message: 'Uncaught', context: { exception }, level: 500, level_name: 'CRITICAL' },
        { message: 'No stock', context: {}, level: 400, level_name: 'ERROR' },
      );
      assert.deepEqual(await errorsInLog(scene, 'monolog.log', log), [
        'No stock',
        'src/Pay.php:3 Declined: no "funds"',
      ]);
    },
    async "other loggers' JSON is read, and what is no error is not"(scene) {
      const { root } = scene;
      const traceback = `Traceback (most recent call last):\n  File "${root}/src/pay.py", line 4, in pay\n    four\nKeyError: 'zip'`;
      const log = jsonLines(
        { level: 30, msg: 'Error: only a word' },
        { level: 50, msg: 'the mail was not sent' },
        { level: 50, msg: 'failed', err: { stack: stack(scene, 'Error: two faults:\n- no zip') } },
        { levelname: 'ERROR', message: 'Internal Server Error: /pay', exc_info: traceback },
        { level: 'error', msg: 'charge failed', error: 'timeout', stacktrace: `main.pay\n\t${root}/src/pay.go:1` },
        { level: 'warn', msg: 'slow', stacktrace: `main.pay\n\t${root}/src/pay.go:2` },
      );
      assert.deepEqual(await errorsInLog(scene, 'json.log', log), [
        'src/pay.go:1 charge failed: timeout',
        'src/pay.js:2 Error: two faults: - no zip',
        "src/pay.py:4 KeyError: 'zip'",
        'the mail was not sent',
      ]);
    },
    async 'a UTF-16 log is read as it grows, even by half a character'(scene) {
      const bytes = utf16(`\uFEFFready\n${stack(scene, 'Error: 价格 🛒')}`);
      const pieces = [bytes.subarray(0, 1), bytes.subarray(1, 39), bytes.subarray(39)];
      assert.deepEqual(await errorsInLog(scene, 'growing.log', ...pieces), ['src/pay.js:2 Error: 价格 🛒']);
    },
    async 'a long UTF-16 log gives its earlier error, and its next'(scene) {
      writeFiles(scene.root, { 'long.log': utf16(`\uFEFF${'ready\n'.repeat(9000)}${stack(scene, 'Error: früher')}`) });
      assert.match((await scene.call('attach_log', { path: 'long.log' })).text, /Error: früher\s+src\/pay\.js:2/);
      const add = () => appendFileSync(path.join(scene.root, 'long.log'), utf16(stack(scene, 'Error: später', 3)));
      assert.deepEqual((await errorsOf(scene, add)).told, ['src/pay.js:3 Error: später']);
    },
    async 'an error before megabytes of other lines is told'(scene) {
      const log = stack(scene, 'Error: buried') + 'GET /health 200 in 1ms\n'.repeat(100_000);
      assert.deepEqual(await errorsInLog(scene, 'large.log', log), ['src/pay.js:2 Error: buried']);
    },
    async 'a stack that arrives in pieces is one error, at its line'(scene) {
      const { root } = scene;
      const pieces = [
        'TypeError: in pieces\n',
        `    at send (${root}/node_modules/a/b.js:1:1)\n`,
        `    at pay (${root}/src/pay.js:4:1)\n`,
        `Traceback (most recent call last):\n  File "${root}/src/pay.py", line 2, in pay\n    two\n`,
        'ValueError: late words\n',
      ];
      assert.deepEqual(await errorsInLog(scene, 'pieces.log', ...pieces), [
        'src/pay.js:4 TypeError: in pieces',
        'src/pay.py:2 ValueError: late words',
      ]);
    },
    async 'a message of many lines keeps its beginning, and does not swallow the next error'(scene) {
      const issues = JSON.stringify(Array(8).fill({ code: 'invalid_type', path: ['zip'] }), null, 2);
      const log = `${stack(scene, `ZodError: ${issues}`)}[db] QueryError: no stack\n ⨯ ${stack(scene, 'TypeError: next', 1)}`;
      const [next, long] = await errorsInLog(scene, 'lines.log', log);
      assert.equal(next, 'src/pay.js:1 TypeError: next');
      assert.match(long, /^src\/pay\.js:2 ZodError: \[ \{ "code": "invalid_type"/);
    },
    async 'a steady flood of bare messages does not evict an exception'(scene) {
      const name = (index: number) => String(index).replace(/\d/g, (digit) => 'ghijklmnop'.charAt(Number(digit)));
      const messages = Array.from({ length: 400 }, (_, index) => ({ level: 50, msg: `no mail for ${name(index)}` }));
      const pieces = Array.from({ length: 8 }, (_, piece) => jsonLines(...messages.slice(piece * 50, piece * 50 + 50)));
      const told = await errorsInLog(scene, 'steady.log', stack(scene, 'Error: the first'), ...pieces);
      assert.ok(told.includes('src/pay.js:2 Error: the first'));
    },
  },
};

const start = async ({ call }: Scene) => (await call('start_dev_server', { port: await freePort() })).data.url;

async function flooded(scene: Scene, name: string) {
  const url = await start(scene);
  const result = await errorsOf(scene, () => fetch(`${url}/${name}`));
  assert.ok(result.told.includes(`${placeOf(scene.root, 'server.js', 'const fault')} TypeError: ${name} broke`));
  assert.ok(result.text.includes(`TypeError: ${name} broke`), result.text);
  return result;
}

/** Runs `act` while the server's process has begun and does not listen yet. Gives the reply of the start. */
async function whileStarting(scene: Scene, act: () => Promise<void>) {
  await scene.call('stop_process');
  writeFiles(scene.root, { hold: '' });
  const starting = scene.attempt('start_dev_server', { port: await freePort() });
  const isRunning = ({ status }) => status === 'running';
  await until(async () => (await scene.call('proc', { action: 'list' })).data.processes.some(isRunning));
  await act().finally(() => rmSync(path.join(scene.root, 'hold'), { force: true }));
  return starting;
}

const server: Setting = {
  name: 'a Node server',
  startsNoServer: true,
  files: { 'package.json': { type: 'module', scripts: { dev: 'node server.js' } }, 'server.js': SERVER },
  situations: {
    async 'while it starts, there is no all-clear, and a path waits for it'(scene) {
      await whileStarting(scene, async () => {
        const visit = scene.attempt('browser_navigate', { url: '/' });
        const { text } = await scene.call('get_errors');
        assert.match(text, /still starting/);
        assert.doesNotMatch(text, /No current errors/);
        rmSync(path.join(scene.root, 'hold'));
        assert.match((await visit).text, /Shop/);
      });
    },
    async 'while it starts, it can be stopped'(scene) {
      const stop = async () => assert.match((await scene.call('stop_process')).text, /^stopped /);
      assert.ok((await whileStarting(scene, stop)).isError);
    },
    async 'one that hangs is said not to answer, is sent no request, and is cleared once it answers'(scene) {
      const { root, call } = scene;
      const hanging = fetch(`${await start(scene)}/hang`);
      await until(() => existsSync(path.join(root, 'hung')));
      const requests = readText(root, 'requests.log');
      try {
        assert.match((await call('get_errors')).text, /^1 error\n.*does not answer/);
        const { text } = await call('start_dev_server');
        assert.match(text, /does not answer/);
        assert.doesNotMatch(text, /already running/);
      } finally {
        rmSync(path.join(root, 'hung'));
        await hanging;
      }
      assert.match((await call('get_errors')).text, /^No current errors/);
      assert.match((await call('start_dev_server')).text, /already running/);
      assert.equal(readText(root, 'requests.log'), requests);
    },
    async 'an error among 12,000 lines is told'(scene) {
      assert.equal((await flooded(scene, 'lines')).told.length, 1);
    },
    async 'an error after 25 others is told, and so are they'(scene) {
      const { told } = await flooded(scene, 'errors');
      assert.ok(told.some((error) => error.endsWith('row 24 is bad')));
    },
    async 'an error among 800 others is told, and what is left out is counted'(scene) {
      assert.match((await flooded(scene, 'storm')).text, /not kept: \d+ errors in the log of dev/);
    },
  },
};

const PLUGINS = `const menus = {
  name: 'menus',
  transform(code, id) {
    if (code.includes('BAD')) throw new Error('The menu is invalid:\\n  - "price" is missing\\n  - "name" is empty');
    if (id.endsWith('.menu')) return 'export default 1';
  },
  resolveId: (id) => (id === 'virtual:prices' ? '\\0prices' : undefined),
  load(id) {
    if (id === '\\0prices') throw new Error('No prices.\\nThe table "eur" is empty.');
  },
};
export default { plugins: [menus] };
`;

async function pluginError(scene: Scene, file: string) {
  edit(scene.root, file, 'good', 'BAD');
  const { text } = await scene.call('get_errors');
  edit(scene.root, file, 'BAD', 'good');
  assert.match(text, /^BUILD BROKEN, 1 error\n.*The menu is invalid: - "price" is missing - "name" is empty\n/);
  assert.ok(text.includes(file));
  assert.match((await scene.call('get_errors')).text, /^No current errors/);
}

const vite: Setting = {
  name: 'a Vite plugin',
  app: () => viteApp(),
  files: {
    'vite.config.ts': PLUGINS,
    'src/main.tsx': "import './lunch.menu';\nimport './order.ts';\n",
    'src/order.ts': "console.log('good');\n",
    'src/lunch.menu': 'good\n',
  },
  situations: {
    'its error of several lines is told whole': (scene) => pluginError(scene, 'src/order.ts'),
    'also for a kind of file that only it knows': (scene) => pluginError(scene, 'src/lunch.menu'),
    async 'and for a module that is no file'(scene) {
      const { told } = await errorsOf(scene, () => fetch(`${scene.url}/@id/__x00__prices`));
      assert.equal(told.length, 1);
      assert.match(told[0], /^(?:\S+ )?No prices\. The table "eur" is empty\.$/);
    },
  },
};

export const settings: Setting[] = [files, server, vite];
