import { freePort, type Files } from '../../test/support/files.ts';
import { startOurs } from '../contenders/ours.ts';
import { assertHolds, inTurn, timed } from '../measure.ts';
import { ratioRow, type Row } from '../row.ts';
import { scratchFolder } from '../scratch.ts';

const FAILURES = [1, 2, 3, 4, 5];

/** Each failing request stands with no known cause, so any edit anywhere would put it in doubt. */
const APP: Files = {
  'package.json': { scripts: { dev: 'node --watch server.js' } },
  '.gitignore': 'node_modules\n',
  'page.html': `<!doctype html><title>Shop</title><link rel="icon" href="data:,">
<label>Email <input></label> <p role="status">Not saved</p>
<button onclick="fetch('/save', { method: 'POST' }).then(() => (this.previousElementSibling.textContent = 'Saved ' + Date.now()))">Save</button>
${FAILURES.map((n) => `<button onclick="fetch('/missing/${n}', { method: 'POST' })">Fail ${n}</button>`).join('')}`,
  'server.js': `require('http').createServer(({ url }, response) => {
  response.writeHead(url.startsWith('/missing') ? 404 : 200, { 'content-type': 'text/html' });
  response.end(require('fs').readFileSync('page.html'));
}).listen(process.env.PORT);`,
};

const CALLS: [work: string, tool: string, args: (round: number) => object, shows: string][] = [
  ['Navigate', 'browser_navigate', (round) => ({ url: `/?${round}` }), 'Fail 5'],
  ['Click', 'browser_click', () => ({ selector: 'button "Save"' }), 'Saved'],
  ['Click that fails', 'browser_click', () => ({ selector: 'button "Fail 1"' }), '/missing/1'],
  ['Fill', 'browser_fill', (round) => ({ selector: 'textbox "Email"', value: `${round}@example.com` }), 'Email'],
  ['Hover', 'browser_act', () => ({ steps: [{ action: 'hover', selector: 'button "Save"' }] }), 'Save'],
  ['Evaluate', 'browser_eval', () => ({ code: 'document.title' }), 'Shop'],
  ['Snapshot', 'browser_snapshot', () => ({}), 'Fail 5'],
  ['`get_errors`', 'get_errors', () => ({}), '5 errors'],
];

async function withFiveErrors(name: string, count: number) {
  const filler = Array.from({ length: count }, (_, n) => [`src/area${n % 50}/part${n % 2500}/file${n}.ts`, `${n};\n`]);
  const session = await startOurs(scratchFolder({ ...APP, ...(Object.fromEntries(filler) as Files) }));
  await session.call('start_dev_server', { port: await freePort() });
  await session.call('browser_navigate', { url: '/' });
  for (const n of FAILURES) await session.call('browser_click', { selector: `button "Fail ${n}"` });
  return { name, session };
}

export async function largeWorkspace(): Promise<Row[]> {
  const projects = [await withFiveErrors('50,000 files', 50_000), await withFiveErrors('10 files', 6)];
  const rows: Row[] = [];
  for (const [work, tool, args, shows] of CALLS) {
    const figures = await inTurn(projects, { rounds: 21, warmUps: 3 }, ({ session }, round) =>
      timed(async () => assertHolds(await session.call(tool, args(round)), shows)),
    );
    const [large = NaN, small = NaN] = figures.map(([, value]) => value);
    const row = ratioRow(`${work}, 50,000 files`, figures, 'ms', 1.2);
    rows.push({ ...row, target: '≤ 1.2× + 30 ms', ok: large <= small * 1.2 + 30 });
  }
  return rows;
}
