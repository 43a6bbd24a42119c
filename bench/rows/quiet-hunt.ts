import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../src/core/errors.ts';
import { names, PEERS_PAUSE_MS } from '../bugs/naming.ts';
import { firstGroup } from '../contenders/contender.ts';
import { enter, peers, type Player } from '../contenders/index.ts';
import { startOurs } from '../contenders/ours.ts';
import type { Session } from '../contenders/session.ts';
import { median, tokensIn } from '../measure.ts';
import { plant, type Action, type QuietApp, type QuietBug } from '../quiet-bugs/app.ts';
import { chosenApps } from '../quiet-bugs/index.ts';
import { figuresText, limitRow, type Figure, type Row } from '../row.ts';
import { cleanUp } from '../scratch.ts';

const OURS = 'web-dev-mcp';
const NOTE = /^\s*note[:,]/m;

interface Hunt {
  player: string;
  bug: QuietBug;
  named: boolean;
  tokens: number;
}

interface Outcome {
  hunts: Hunt[];
  /** For each healthy action, whether its reply was free of notes. */
  quiet: boolean[];
}

const isLoad = (action: Action): boolean => action.startsWith('/');

function show(heading: string, reply: string, isRight: boolean): void {
  if (!isRight || process.env.BENCH_REPLIES) console.error(`\n# ${isRight ? '' : 'WRONG: '}${heading}\n${reply}`);
}

/** The one reply that is judged. */
async function act({ call }: Session, action: Action, trace?: true): Promise<string> {
  if (isLoad(action)) return call('browser_navigate', { url: action, trace });
  await call('browser_navigate', { url: '/' });
  return call('browser_click', { selector: `button "${action}"`, trace });
}

/** A peer may make every call that it has for looking into a failure. */
async function peerReplies(
  peer: Player,
  origin: string,
  action: Action,
  suffices: (reply: string) => boolean,
): Promise<string[]> {
  if (!isLoad(action)) await peer.load(origin).then(() => sleep(PEERS_PAUSE_MS));
  const button = isLoad(action) ? undefined : await peer.locate('button', action);
  const { replies } = peer.session;
  const before = replies.length;
  try {
    await (button ? peer.click(button) : peer.load(origin + action));
    await sleep(PEERS_PAUSE_MS);
    for await (const reply of peer.investigate()) if (suffices(reply)) break;
  } catch (error) {
    console.error(`${peer.name}, ${action}: ${messageOf(error)}`);
  }
  return replies.slice(before);
}

async function huntIn(app: QuietApp): Promise<Outcome> {
  const planted = await plant(app);
  const session = await startOurs(planted.root, [], app.env);
  const origin = firstGroup(/ready at (\S+)/, await session.call('start_dev_server'));
  const finds = (bug: QuietBug, reply: string, isOurs: boolean): boolean =>
    planted.placesOf(bug.action).some((place) => names(reply, place, isOurs)) && (bug.says?.test(reply) ?? true);

  const [quiet, hunts]: [boolean[], Hunt[]] = [[], []];
  for (const action of [...app.healthy, ...app.deliberate]) {
    if (app.deliberate.includes(action)) await act(session, action);
    const reply = await act(session, action);
    quiet.push(!NOTE.test(reply));
    show(`${app.name}, healthy: ${action}`, reply, !NOTE.test(reply));
  }
  for (const bug of app.bugs) {
    const reply = await act(session, bug.action, bug.trace).catch(messageOf);
    const named = finds(bug, reply, true);
    hunts.push({ player: OURS, bug, named, tokens: tokensIn(reply) });
    show(`${app.name}, ${bug.title}: ${planted.placesOf(bug.action).join(' or ')}`, reply, named);
  }
  await session.call('browser_tabs', { action: 'close' });

  for (const contender of process.env.BENCH_NO_PEERS ? [] : await peers()) {
    const peer = await enter(contender);
    for (const bug of app.bugs) {
      const suffices = (reply: string): boolean => finds(bug, reply, false);
      const made = await peerReplies(peer, origin, bug.action, suffices);
      hunts.push({ player: peer.name, bug, named: made.some(suffices), tokens: tokensIn(made.join('\n')) });
      show(`${peer.name}, ${bug.title}`, made.join('\n--\n'), true);
    }
    await peer.session.close();
  }
  await cleanUp();
  for (const bug of app.bugs) {
    const cells = hunts
      .filter((hunt) => hunt.bug === bug)
      .map(({ named, tokens }) => `${named ? 'yes' : 'no'}, ${tokens}`);
    console.log(`| ${app.name}: ${bug.title}${bug.trace ? ' (trace)' : ''} | ${cells.join(' | ')} |`);
  }
  return { hunts, quiet };
}

/** Bugs that throw nothing visible, and healthy actions beside them. */
export async function quietHunt(): Promise<Row[]> {
  const players = [OURS, ...(process.env.BENCH_NO_PEERS ? [] : await peers()).map(({ name }) => name)];
  console.log(
    `\n| Bug (true line named, tokens) | ${players.join(' | ')} |\n| --- |${' --- |'.repeat(players.length)}`,
  );
  const outcomes: Outcome[] = [];
  for (const app of chosenApps()) outcomes.push(await huntIn(app));
  const [hunts, quiet] = [outcomes.flatMap((one) => one.hunts), outcomes.flatMap((one) => one.quiet)];

  const each = (figure: (own: Hunt[]) => number): Figure[] =>
    players.map((name) => [name, figure(hunts.filter(({ player }) => player === name))]);
  const [own, ...others] = each((all) => all.filter(({ named }) => named).length);
  const ours = hunts.filter(({ player }) => player === OURS);
  const [found, needed] = [own?.[1] ?? 0, Math.ceil(0.95 * ours.length)];
  const traced = ours.filter(({ bug }) => bug.trace).map(({ tokens }) => tokens);
  return [
    {
      work: `Of ${ours.length} bugs that throw nothing, true line named`,
      ours: `${found} in one call`,
      others: others.length > 0 ? `${figuresText(others, '')}, in any number of calls` : '',
      target: `≥ ${needed}`,
      ok: found >= needed,
    },
    limitRow(
      'Tokens for such a bug, median',
      each((all) => median(all.map(({ tokens }) => tokens))),
      'tokens',
      200,
    ),
    limitRow(`Tokens with \`trace\`, most of ${traced.length}`, [['', Math.max(...traced)]], 'tokens', 900),
    limitRow(`Of ${quiet.length} healthy actions, with a note`, [['', quiet.filter((is) => !is).length]], '', 0),
  ];
}
