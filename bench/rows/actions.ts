import { enterAll } from '../contenders/index.ts';
import { assertHolds, inTurn, timed } from '../measure.ts';
import { ratioRow, type Row } from '../row.ts';
import { serveSite } from '../site.ts';

const ROUNDS = { rounds: 21, warmUps: 3 };

export async function actions(): Promise<Row[]> {
  const [origin, players] = [await serveSite(), await enterAll()];
  const navigations = await inTurn(players, ROUNDS, (player, round) =>
    timed(() => player.navigate(`${origin}/form/${round}`)),
  );
  const fills = await inTurn(players, ROUNDS, async (player, round) => {
    const [field, value] = [await player.locate('textbox', 'Email'), `person${round}@example.com`];
    const elapsed = await timed(() => player.fill(field, value));
    assertHolds(await player.snapshot(), value);
    return elapsed;
  });
  const clicks = await inTurn(players, ROUNDS, async (player, round) => {
    const button = await player.locate('button', 'Save');
    const elapsed = await timed(() => player.click(button));
    // Ours must show the effect in the reply that was timed.
    const seen = player === players[0] ? player.session.replies.at(-1) : await player.snapshot();
    assertHolds(seen ?? '', `Saved ${round + 1}`);
    return elapsed;
  });
  return [
    ratioRow('Click on a small form, effects included', clicks, 'ms', 0.2),
    ratioRow('Fill', fills, 'ms', 0.7),
    ratioRow('Warm navigate, outline included', navigations, 'ms', 0.7),
  ];
}
