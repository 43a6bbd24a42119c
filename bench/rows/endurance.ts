import { setTimeout as sleep } from 'node:timers/promises';
import { startOurs } from '../contenders/ours.ts';
import type { Session } from '../contenders/session.ts';
import { assertHolds, memoryOf, timed } from '../measure.ts';
import { limitRow, type Row } from '../row.ts';
import { scratchFolder } from '../scratch.ts';
import { serveSite } from '../site.ts';

const PROBE_EVERY_MS = 250;

const PRINT = `import { once } from 'node:events';
const megabyte = ('a line of output '.repeat(6).slice(0, 99) + '\\n').repeat(10_000);
for (let left = Number(process.argv[2]); left > 0; left--) {
  if (!process.stdout.write(megabyte)) await once(process.stdout, 'drain');
}`;

/** Watches the server's memory while it works, and keeps making another call. */
async function underStrain(title: string, session: Session, work: Promise<unknown>): Promise<Row[]> {
  const warm = memoryOf(session.pid);
  const done = work.then(() => true);
  let [peak, slowest] = [warm, 0];
  do {
    slowest = Math.max(slowest, await timed(() => session.call('detect_framework')));
    peak = Math.max(peak, memoryOf(session.pid));
  } while (!(await Promise.race([done, sleep(PROBE_EVERY_MS, false)])));
  return [
    limitRow(`${title}: most memory added`, [['', peak - warm]], 'MiB', 50),
    limitRow('Slowest other call meanwhile', [['', slowest]], 'ms', 2000),
  ];
}

async function output(): Promise<Row[]> {
  const root = scratchFolder({ 'package.json': { scripts: { print: 'node print.mjs' } }, 'print.mjs': PRINT });
  const session = await startOurs(root);
  const print = async (megabytes: number): Promise<void> =>
    assertHolds(await session.call('run_script', { script: 'print', args: [String(megabytes)] }), 'exited 0');
  await print(10);
  return underStrain('A child prints 1 GB', session, print(1000));
}

async function browserActions(): Promise<Row[]> {
  const [origin, session] = [await serveSite(), await startOurs(scratchFolder())];
  async function act(hundreds: number): Promise<void> {
    for (let page = 0; page < hundreds; page++) {
      await session.call('browser_navigate', { url: `${origin}/form/${page}` });
      for (let n = 1; n <= 50; n++) {
        await session.call('browser_fill', { selector: 'label=Name', value: `name ${n}` });
        assertHolds(await session.call('browser_click', { selector: 'button "Save"' }), `Saved ${n}`);
      }
    }
  }
  await act(3);
  return underStrain('10,000 browser actions', session, act(100));
}

export async function endurance(): Promise<Row[]> {
  return [...(await output()), ...(await browserActions())];
}
