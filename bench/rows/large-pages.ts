import { messageOf } from '../../src/core/errors.ts';
import { contenders, enter, enterAll, type Player } from '../contenders/index.ts';
import { assertHolds, inTurn, median, memoryOf, timed, tokensIn } from '../measure.ts';
import { limitRow, ratioRow, type Figure, type Row } from '../row.ts';
import { serveSite } from '../site.ts';

const TABLES = [
  { rows: 1000, most: 0.05, rounds: 7 },
  { rows: 10_000, most: 0.02, rounds: 3 },
];

export async function snapshots(): Promise<Row[]> {
  const [origin, players] = [await serveSite(), await enterAll()];
  const results: Row[] = [];
  for (const { rows, most, rounds } of TABLES) {
    for (const player of players) await player.load(`${origin}/table/${rows}`);
    const times = await inTurn(players, { rounds }, (player) => timed(() => player.snapshot()));
    const tokens = players.map(({ name, session }): Figure => [name, tokensIn(session.replies.at(-1) ?? '')]);
    for (const row of [0, rows / 2, rows - 1]) {
      const found = await players[0]?.session.call('browser_snapshot', { query: `customer${row}@` });
      assertHolds(found ?? '', `button "Edit ${row}"`);
    }
    const work = `Snapshot, table of ${rows.toLocaleString('en')} rows`;
    results.push(ratioRow(work, times, 'ms', most), limitRow('Its size', tokens, 'tokens', 2500));
  }
  return results;
}

async function timedUnlessItGivesUp(player: Player, url: string): Promise<number> {
  try {
    return await timed(() => player.load(url));
  } catch (error) {
    if (/time(?:d )?out/i.test(messageOf(error))) return Infinity;
    throw error;
  }
}

/** Each load is by a new server, since a flood leaves a peer busy for long after it has answered. */
export async function flood(): Promise<Row[]> {
  const origin = await serveSite();
  const growth = new Map<string, number[]>();
  const times = await inTurn(await contenders(), { rounds: 3, warmUps: 0 }, async (contender) => {
    const player = await enter(contender);
    await player.navigate(`${origin}/form`);
    const before = memoryOf(player.session.pid);
    const elapsed = await timedUnlessItGivesUp(player, `${origin}/flood`);
    growth.set(player.name, [...(growth.get(player.name) ?? []), memoryOf(player.session.pid) - before]);
    await player.session.close();
    return elapsed;
  });
  const memory = [...growth].map(([name, values]): Figure => [name, median(values)]);
  return [
    ratioRow('Load a page that logs 100,000 lines', times, 'ms', 0.1),
    limitRow('Memory that it adds', memory, 'MiB', 50),
  ];
}
