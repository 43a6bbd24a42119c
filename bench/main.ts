import { availableParallelism, cpus } from 'node:os';
import { messageOf } from '../src/core/errors.ts';
import type { Row } from './row.ts';
import { actions } from './rows/actions.ts';
import { bugHunt } from './rows/bug-hunt.ts';
import { endurance } from './rows/endurance.ts';
import { flood, snapshots } from './rows/large-pages.ts';
import { largeWorkspace } from './rows/large-workspace.ts';
import { overhead } from './rows/overhead.ts';
import { probes } from './rows/probes.ts';
import { proxy } from './rows/proxy.ts';
import { quietHunt } from './rows/quiet-hunt.ts';
import { scaling } from './rows/scaling.ts';
import { startUp } from './rows/start-up.ts';
import { truth } from './rows/truth.ts';
import { cleanUp } from './scratch.ts';

const PARTS: Record<string, () => Promise<Row[]>> = {
  'start-up': startUp,
  actions,
  snapshots,
  flood,
  'bug-hunt': bugHunt,
  'quiet-hunt': quietHunt,
  probes,
  truth,
  proxy,
  overhead,
  scaling,
  'large-workspace': largeWorkspace,
  endurance,
};

async function rowsOf(name: string, measure: () => Promise<Row[]>): Promise<Row[]> {
  console.error(`Measuring ${name}`);
  try {
    return await measure();
  } catch (error) {
    console.error(error);
    return [{ work: name, ours: messageOf(error).split('\n')[0] ?? '', others: '', target: 'runs', ok: false }];
  } finally {
    await cleanUp();
  }
}

const wanted = process.argv.slice(2);
if (wanted.some((name) => !(name in PARTS))) {
  console.error(`Usage: npm run bench [-- PART...]\nParts: ${Object.keys(PARTS).join(', ')}`);
  process.exit(2);
}

const rows: Row[] = [];
for (const [name, measure] of Object.entries(PARTS)) {
  if (wanted.length === 0 || wanted.includes(name)) rows.push(...(await rowsOf(name, measure)));
}
console.log(`\nNode ${process.version}, ${availableParallelism()} cores of ${cpus()[0]?.model}\n`);
console.log('| Work | web-dev-mcp | Compared with | Ratio | Target | |\n| --- | --- | --- | --- | --- | --- |');
for (const { work, ours, others, ratio, target, ok } of rows) {
  console.log(
    `| ${[work, ours, others, ratio ? `${ratio.toPrecision(3)}×` : '', target, ok ? 'met' : 'MISSED'].join(' | ')} |`,
  );
}
process.exitCode = rows.every(({ ok }) => ok) ? 0 : 1;
