import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../src/core/errors.ts';
import { edit, placeOf } from '../../test/support/files.ts';
import type { Bug, BuggyApp } from '../bugs/bug.ts';
import { names, PEERS_PAUSE_MS } from '../bugs/naming.ts';
import { next } from '../bugs/next.ts';
import { codeigniter, laravel } from '../bugs/php.ts';
import { react } from '../bugs/react.ts';
import { vue } from '../bugs/vue.ts';
import { firstGroup } from '../contenders/contender.ts';
import { contenders, enter, type Player } from '../contenders/index.ts';
import { median, tokensIn } from '../measure.ts';
import { figuresText, limitRow, type Figure, type Row } from '../row.ts';
import { cleanUp, scratchFolder } from '../scratch.ts';

const APPS = [react, vue, next, laravel, codeigniter];

interface Hunt {
  player: string;
  named: boolean;
  calls: number;
  tokens: number;
}

/** Sets the bug off, then makes the player's calls one by one, until one of them names the true line. */
async function hunt(player: Player, isOurs: boolean, bug: Bug, root: string, origin: string): Promise<Hunt> {
  const { trigger, file, code } = bug;
  const url = origin + bug.page;
  const pause = (): Promise<void> => sleep(isOurs ? 0 : PEERS_PAUSE_MS);
  if (trigger !== 'load') await player.load(url).then(pause);
  const button = typeof trigger === 'object' && 'click' in trigger && (await player.locate('button', trigger.click));
  const repair = typeof trigger === 'object' && 'replace' in trigger && edit(root, file, trigger.replace, code);
  const place = placeOf(root, file, code);

  async function* calls(): AsyncGenerator<string> {
    if (trigger === 'overflow') return yield* player.investigateOverflow();
    if (!repair) yield button ? player.click(button) : player.load(url);
    await pause();
    yield* repair ? player.investigateBuild(url) : player.investigate();
  }
  const { replies } = player.session;
  const before = replies.length;
  try {
    for await (const reply of calls()) if (names(reply, place, isOurs)) break;
  } catch (error) {
    console.error(`${player.name}, ${bug.title}: ${messageOf(error)}`);
  }
  if (repair) await sleep(PEERS_PAUSE_MS, repair());
  const made = replies.slice(before);
  const named = made.some((reply) => names(reply, place, isOurs));
  if (process.env.BENCH_REPLIES) console.error(`\n# ${player.name}, ${bug.title}, ${place}\n${made.join('\n--\n')}`);
  return { player: player.name, named, calls: made.length, tokens: tokensIn(made.join('\n')) };
}

/** One list for each bug, ours first. We run the app's servers, and the peers visit them. */
async function huntIn(app: BuggyApp): Promise<Hunt[][]> {
  const root = scratchFolder(await app.files(), await app.base());
  const all = await contenders();
  const players = await Promise.all(all.map((contender, index) => enter(contender, index === 0 ? root : undefined)));
  const origin = firstGroup(/ready at (\S+)/, (await players[0]?.session.call('start_dev_server')) ?? '');
  const byBug = app.bugs.map((bug) => ({ bug, hunts: [] as Hunt[] }));
  // One player after another, so that no browser is open on a page while another's bug is set off.
  for (const [index, player] of players.entries()) {
    for (const { bug, hunts } of byBug) hunts.push(await hunt(player, index === 0, bug, root, origin));
    await (index === 0 ? player.session.call('browser_tabs', { action: 'close' }) : player.session.close());
  }
  await cleanUp();
  const cell = ({ named, calls, tokens }: Hunt): string => `${named ? 'yes' : 'no'}, ${calls}, ${tokens}`;
  for (const { bug, hunts } of byBug) console.log(`| ${app.name}: ${bug.title} | ${hunts.map(cell).join(' | ')} |`);
  return byBug.map(({ hunts }) => hunts);
}

export async function bugHunt(): Promise<Row[]> {
  const players = (await contenders()).map(({ name }) => name);
  console.log(`\n| Bug (true line named, calls, tokens) | ${players.join(' | ')} |\n| --- | --- | --- | --- |`);
  const hunts: Hunt[] = [];
  for (const app of APPS) hunts.push(...(await huntIn(app)).flat());

  const each = (figure: (own: Hunt[]) => number): Figure[] =>
    players.map((name) => [name, figure(hunts.filter(({ player }) => player === name))]);
  const [own, ...others] = each((all) => all.filter(({ named }) => named).length);
  const ours = hunts.filter(({ player }) => player === own?.[0]);
  const atOnce = ours.filter(({ named, calls }) => named && calls === 1).length;
  const needed = Math.ceil(0.95 * ours.length);
  const inMedian = (key: 'calls' | 'tokens'): Figure[] => each((all) => median(all.map((one) => one[key])));
  return [
    {
      work: `Of ${ours.length} planted bugs, true line named`,
      ours: `${atOnce} in one call`,
      others: `${figuresText(others, '')}, in any number of calls`,
      target: `≥ ${needed}`,
      ok: atOnce >= needed,
    },
    limitRow('Calls for a bug, median', inMedian('calls'), '', 1),
    limitRow('Tokens for a bug, median', inMedian('tokens'), 'tokens', 250),
    limitRow(
      'Tokens for a bug, most',
      each((all) => Math.max(...all.map(({ tokens }) => tokens))),
      'tokens',
      250,
    ),
  ];
}
