import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { startHttp, type HttpServer } from '../support/http.ts';
import { makeProject } from '../support/projects.ts';

const CLIENTS = 50;
const CALLS = 5000;
const WITH_A_TAB = 6;
const MEBIBYTE = 2 ** 20;
const REPORT_HEAP = `process.on('SIGUSR2', () => { gc(); console.error('heap', process.memoryUsage().heapUsed); })`;

const ids = Array.from({ length: CLIENTS }, (_, id) => id);
const root = makeProject({
  'index.html': '<h1>Shop</h1>',
  ...Object.fromEntries(ids.map((id) => [`client-${id}/note.txt`, `note of client ${id}.`])),
});
let http: HttpServer;

beforeAll(async () => {
  const nodeFlags = ['--expose-gc', '--import', `data:text/javascript,${encodeURIComponent(REPORT_HEAP)}`];
  http = await startHttp({ root, token: 'token-of-the-tests', nodeFlags });
});
afterAll(() => http?.stop());

async function heap() {
  const seen = http.stderr().length;
  process.kill(http.pid, 'SIGUSR2');
  return vi.waitFor(() => Number(/heap (\d+)\n/.exec(http.stderr().slice(seen))[1]), { timeout: 60_000 });
}

/** Gives a function that makes the client's nth call. Each reply must hold something that only this call knows. */
async function client(id: number) {
  const isSessionless = id % 3 === 1;
  const { attempt, call, close } = await http.connect({ era: isSessionless ? 'modern' : 'legacy', sse: id % 3 === 2 });
  const calls = [
    (): Expectation => ['read_file', { path: `client-${id}/note.txt` }, `note of client ${id}.`],
    (n: number): Expectation => ['read_file', { path: `missing-${id}-${n}.txt` }, `missing-${id}-${n}.txt`],
    (n: number): Expectation => [`tool_${id}_${n}`, {}, `no tool "tool_${id}_${n}"`],
    (): Expectation => ['call_read_tool', { name: 'list_dir', arguments: { path: `client-${id}` } }, `client-${id}`],
  ];
  if (id < WITH_A_TAB) {
    await call('start_dev_server');
    const opened = await call('browser_navigate', { url: `/?client=${id}` });
    const tab = isSessionless ? opened.data.tab : undefined;
    calls.push((n) => ['browser_eval', { tab, code: `location.search + '#${n}'` }, `?client=${id}#${n}`]);
  }
  async function makeCalls(from: number, to: number) {
    for (let n = from; n < to; n++) {
      const [name, args, wanted] = calls[(id + n) % calls.length](n);
      expect((await attempt(name, args)).text).toContain(wanted);
    }
  }
  return { makeCalls, close };
}

type Expectation = [tool: string, args: object, inReply: string];

test('50 clients of every transport make 5,000 calls, get their own replies, and memory settles', async () => {
  const clients = await Promise.all(ids.map(client));
  const each = CALLS / CLIENTS;
  await Promise.all(clients.map(({ makeCalls }) => makeCalls(0, each / 5)));
  const warm = await heap();
  await Promise.all(clients.map(({ makeCalls }) => makeCalls(each / 5, each)));
  expect((await heap()) - warm).toBeLessThan(5 * MEBIBYTE);
  await Promise.all(clients.map(({ close }) => close()));
});
