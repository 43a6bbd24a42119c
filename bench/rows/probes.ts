import { once } from 'node:events';
import { Agent, get, type IncomingMessage } from 'node:http';
import { text as textOf } from 'node:stream/consumers';
import { edit, readText, writeFiles } from '../../test/support/files.ts';
import { firstGroup } from '../contenders/contender.ts';
import { startOurs } from '../contenders/ours.ts';
import type { Session } from '../contenders/session.ts';
import { assertHolds, inTurn, memoryOf, timed, untilIdle } from '../measure.ts';
import { plant, type QuietApp } from '../quiet-bugs/app.ts';
import { express } from '../quiet-bugs/express.ts';
import { chosenApps } from '../quiet-bugs/index.ts';
import { page } from '../quiet-bugs/page.ts';
import { allowanceRow, amount, figuresText, limitRow, type Row } from '../row.ts';
import { cleanUp } from '../scratch.ts';

const THROWS_A_SECOND = 10_000;
const CONNECTIONS = 10;

/** Gives how many times it got round in a second. */
const THROWING = `export function throwAndCatch(work) {
  let [rounds, sum] = [0, 0];
  const start = performance.now();
  for (; performance.now() - start < 1000; rounds++) {
    for (let n = 0; n < work; n++) sum += Math.sqrt(n);
    try {
      throw new Error('refused ' + rounds);
    } catch {
      sum += 1;
    }
  }
  return sum > 0 ? Math.round((rounds * 1000) / (performance.now() - start)) : 0;
}
`;

const THROWING_PAGE = `<!doctype html><button>Run</button><p role="status"></p><script type="module" src="/src/run.js"></script>`;
const RUN = `import { throwAndCatch } from '../server/throwing.js';

document.querySelector('button').onclick = () => {
  document.querySelector('p').textContent = throwAndCatch(Number(location.search.slice(1))) + ' rounds';
};
`;

const MORE_ROUTES = `import { throwAndCatch } from './throwing.js';
app.get('/api/throws/:work', (req, res) => res.json(throwAndCatch(Number(req.params.work))));
app.get('/api/pid', (req, res) => res.json(process.pid));
app.use((error`;

/** One copy of an app, with or without probes. */
interface Side {
  name: string;
  session: Session;
  /** Starts its dev servers, and gives the URL below which its routes are. */
  start(): Promise<string>;
}

type Running = Side & { url: string };

async function sideOf(app: QuietApp, flags: string[]): Promise<Side> {
  const { root } = await plant(app);
  if (app === express) {
    writeFiles(root, { 'server/throwing.js': THROWING, 'throws.html': THROWING_PAGE, 'src/run.js': RUN });
    edit(root, 'server/index.js', 'app.use((error', MORE_ROUTES);
  }
  const session = await startOurs(root, flags, app.env);
  async function start(): Promise<string> {
    const url = firstGroup(/ready at (\S+)/, await session.call('start_dev_server'));
    // Past Vite's proxy, whose time would hide the probe's.
    return app === express ? `${firstGroup(/'(http:.*?)'/, readText(root, 'vite.config.ts'))}/api` : url;
  }
  return { name: flags.length > 0 ? `\`${flags.join(' ')}\`` : 'ours', session, start };
}

/** Without an agent, on a connection of its own: on a kept one, Django's server waits 40 ms for an acknowledgement. */
async function ask(url: string, agent: Agent | false = false): Promise<{ body: string; isProbed: boolean }> {
  const [response] = (await once(get(url, { agent }), 'response')) as [IncomingMessage];
  const body = await textOf(response);
  if (response.statusCode !== 200) throw new Error(`${url} answered ${response.statusCode}: ${body.slice(0, 500)}`);
  return { body, isProbed: 'server-timing' in response.headers };
}

async function starts({ name }: QuietApp, sides: Side[]): Promise<Row> {
  const figures = await inTurn(sides, { rounds: 11 }, async (side) => {
    const elapsed = await timed(() => side.start());
    await side.session.call('stop_process');
    return elapsed;
  });
  return allowanceRow(`A dev server's start, ${name}`, figures, 1.05, 100);
}

async function requests({ name }: QuietApp, sides: Running[]): Promise<Row> {
  const isQuick = name === express.name;
  const rounds = isQuick ? { rounds: 1000, warmUps: 500 } : { rounds: 301, warmUps: 20 };
  const figures = await inTurn(sides, rounds, async (side) => {
    if (!isQuick) await untilIdle();
    return timed(async () => {
      const { body, isProbed } = await ask(`${side.url}/books`);
      assertHolds(body, 'Book 12');
      if (isProbed !== (side === sides[0])) throw new Error(`${name}, ${side.name}: probed is ${isProbed}.`);
    });
  });
  return allowanceRow(`A request with SQL, ${name}`, figures, 1.1, 1);
}

async function tracing({ name, healthy }: QuietApp, { call }: Session): Promise<Row> {
  const selector = `button "${healthy.find((action) => !action.startsWith('/'))}"`;
  const ways = [{ name: 'ours', trace: true }, { name: 'without' }];
  const figures = await inTurn(ways, { rounds: 5 }, async ({ trace }) => {
    await call('browser_navigate', { url: '/' });
    return timed(async () => assertHolds(await call('browser_click', { selector, trace }), trace ? 'ran' : 'clicked'));
  });
  return allowanceRow(`A click with \`trace\`, ${name}`, figures, 2, 300);
}

async function growth(sides: Running[]): Promise<Row> {
  const agent = new Agent({ keepAlive: true });
  const figures = await inTurn(sides, { rounds: 1, warmUps: 0 }, async ({ url }) => {
    const pid = Number((await ask(`${url}/pid`)).body);
    const send = async (count: number): Promise<void> => {
      for (let sent = 0; sent < count; sent++) await ask(`${url}/books`, agent);
    };
    const load = (count: number): Promise<unknown> =>
      Promise.all(Array.from({ length: CONNECTIONS }, () => send(count / CONNECTIONS)));
    await load(10_000);
    const warm = memoryOf(pid);
    await load(100_000);
    return memoryOf(pid) - warm;
  });
  agent.destroy();
  return limitRow('Memory added to Express by 100,000 requests', figures, 'MiB', 30);
}

/** The work between two throws is set so that the side without probes throws at the wanted rate. */
async function throwing(
  where: string,
  sides: Running[],
  rateOf: (side: Running, work: number) => Promise<number>,
): Promise<Row> {
  let work = 50_000;
  for (const unprobed of [...sides.slice(1), ...sides.slice(1)])
    work = Math.round((work * (await rateOf(unprobed, work))) / THROWS_A_SECOND);
  const [own, ...others] = await inTurn(sides, { rounds: 11, warmUps: 0 }, (side) => rateOf(side, work));
  const ratio = (own?.[1] ?? NaN) / (others[0]?.[1] ?? NaN);
  const [ours, theirs] = [amount(own?.[1] ?? NaN, 'a second'), figuresText(others, 'a second')];
  return { work: `Throwing and catching, ${where}`, ours, others: theirs, ratio, target: '≥ 0.8×', ok: ratio >= 0.8 };
}

async function rateInNode({ url }: Running, work: number): Promise<number> {
  return Number((await ask(`${url}/throws/${work}`)).body);
}

async function rateInPage({ session: { call } }: Running, work: number): Promise<number> {
  await call('browser_navigate', { url: `/throws.html?${work}` });
  return Number(firstGroup(/"(\d+) rounds"/, await call('browser_click', { selector: 'button "Run"' })));
}

async function rowsOf(app: QuietApp): Promise<Row[]> {
  const probed = await sideOf(app, []);
  if (app === page) return probed.start().then(async () => [await tracing(app, probed.session)]);
  const sides = [probed, await sideOf(app, ['--no-probes'])];
  const rows = [await starts(app, sides)];
  const running: Running[] = [];
  for (const side of sides) running.push({ ...side, url: await side.start() });
  rows.push(await requests(app, running), await tracing(app, probed.session));
  if (app === express) {
    rows.push(await growth(running));
    rows.push(await throwing('in the page', running, rateInPage), await throwing('in Node', running, rateInNode));
  }
  return rows;
}

/** What seeing inside costs, on the apps of the second hunt. */
export async function probes(): Promise<Row[]> {
  const rows: Row[] = [];
  for (const app of chosenApps()) rows.push(...(await rowsOf(app).finally(cleanUp)));
  return rows;
}
