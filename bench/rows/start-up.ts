import { setTimeout as sleep } from 'node:timers/promises';
import type { Contender } from '../contenders/contender.ts';
import { contenders } from '../contenders/index.ts';
import { startSession, type Launch } from '../contenders/session.ts';
import { inTurn, memoryOf, tokensIn } from '../measure.ts';
import { limitRow, ratioRow, type Row } from '../row.ts';
import { scratchFolder } from '../scratch.ts';

const IDLE_MS = 1000;
/** A first start that lasts saves a larger code cache, which is the one that users have. */
const FIRST_USE_MS = 3000;

export async function startUp(): Promise<Row[]> {
  const all = await contenders();
  const root = scratchFolder({ 'package.json': { dependencies: { react: '^19', vite: '^8' } } });
  // Clients do not pass NODE_EXTRA_CA_CERTS on, and reading that file would add the same time to every start.
  const launchOf = (contender: Contender): Launch => {
    const launch = contender.launch(root);
    return { ...launch, env: { ...launch.env, NODE_EXTRA_CA_CERTS: '' } };
  };
  const times = await inTurn(all, { rounds: 11, warmUps: 2 }, async (contender, round) => {
    const start = performance.now();
    const session = await startSession(launchOf(contender));
    await session.client.listTools();
    const elapsed = performance.now() - start;
    if (round === 0) await sleep(FIRST_USE_MS);
    await session.close();
    return elapsed;
  });

  const counts = new Map<string, number>();
  const tokens = new Map<string, number>();
  const memory = await inTurn(all, { rounds: 3, warmUps: 0 }, async (contender) => {
    const session = await startSession(launchOf(contender));
    const { tools } = await session.client.listTools();
    const read = tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema }));
    counts.set(contender.name, tools.length);
    tokens.set(contender.name, tokensIn(JSON.stringify(read)));
    await sleep(IDLE_MS);
    const resident = memoryOf(session.pid);
    await session.close();
    return resident;
  });
  return [
    ratioRow('Spawn to `tools/list`', times, 'ms', 0.4),
    ratioRow('Idle memory', memory, 'MiB', 0.7),
    limitRow('Default tool list', [...counts], 'tools', 26),
    limitRow('Its size', [...tokens], 'tokens', 2400),
  ];
}
