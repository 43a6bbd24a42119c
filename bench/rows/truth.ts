import { messageOf } from '../../src/core/errors.ts';
import { settings as everydayNode } from '../../test/errors/truth/everyday-node.ts';
import { settings as everydayPhp } from '../../test/errors/truth/everyday-php.ts';
import { settings as logs } from '../../test/errors/truth/logs.ts';
import { settings as page } from '../../test/errors/truth/page.ts';
import { stage } from '../../test/errors/truth/setting.ts';
import { settings as unseenNext } from '../../test/errors/truth/unseen-next.ts';
import { settings as unseen } from '../../test/errors/truth/unseen.ts';
import { settings as verdicts } from '../../test/errors/truth/verdicts.ts';
import type { Row } from '../row.ts';
import { afterwards, cleanUp, scratchFolder } from '../scratch.ts';

const SETTINGS = [verdicts, unseen, unseenNext, page, logs, everydayNode, everydayPhp].flat();
const FEWEST_SITUATIONS = 40;

/** Plays the situations in which a reply could easily say what is not so, and counts those where one does. */
export async function truth(): Promise<Row[]> {
  let [played, wrong] = [0, 0];
  for (const setting of SETTINGS) {
    const scene = await stage(setting, scratchFolder);
    afterwards(scene.close);
    for (const [name, situation] of Object.entries(setting.situations)) {
      played += 1;
      await situation(scene).catch((error: unknown) => {
        wrong += 1;
        console.error(`${name}: ${messageOf(error)}`);
      });
    }
    await cleanUp();
  }
  const [ours, target] = [`${wrong} in ${played} situations`, `0 in ≥ ${FEWEST_SITUATIONS}`];
  return [{ work: 'False statements', ours, others: '', target, ok: wrong === 0 && played >= FEWEST_SITUATIONS }];
}
