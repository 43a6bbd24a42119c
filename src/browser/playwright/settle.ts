import type { Settled } from '../../protocol/commands.ts';
import { BUSY_SCRIPT } from '../driver.ts';
import { ANSWER_MS, DocumentGone } from '../retries.ts';
import type { Observation } from './observation.ts';
import { ignore } from './session.ts';
import { ifBusy, Interrupted } from './watchdog.ts';

/** A page may load images for ever, so only the first rounds wait for them. */
const ROUNDS_WITH_IMAGES = 3;
const MAX_PENDING = 10;

/** Takes turns between what only the browser sees and what only the page script sees, until neither has news. */
export async function settlePage(
  { session: { holds, signal }, script, navigation, workers, watchdog }: Observation,
  { ceilingMs, frameId, isAtRest }: { ceilingMs: number; frameId: string | undefined; isAtRest: boolean },
): Promise<Settled> {
  const deadline = performance.now() + ceilingMs;
  const left = (): number => Math.max(deadline - performance.now(), 0);
  const frames = frameId === undefined ? [undefined] : [frameId, undefined];

  /** Undefined if the script could not see it through. */
  function askScript(frame: string | undefined): Promise<Settled | undefined> {
    return new Promise<Settled | undefined>((resolve, reject) => {
      // A navigation that begins meanwhile holds back the answer for as long as its server likes.
      const giveUp = setInterval(() => left() === 0 && navigation.awaited && resolve(undefined), 100);
      script
        .run('settle', [left()], { frameId: frame, limitMs: left() + ANSWER_MS, yieldsAfterMs: 0, signal })
        .finally(() => clearInterval(giveUp))
        .then(resolve, (error: unknown) => {
          if (error instanceof DocumentGone) resolve(frame === undefined ? undefined : { pending: [] });
          else if (error instanceof Interrupted) resolve(undefined);
          else reject(error);
        });
    });
  }

  async function rest(): Promise<string[]> {
    let pending: string[] = [];
    for (let round = 1; ; round++) {
      const withImages = round <= ROUNDS_WITH_IMAGES;
      await watchdog.guard(() => holds.released(left(), withImages), {
        limitMs: left() + ANSWER_MS,
        yieldsAfterMs: 0,
        signal,
      });
      if (navigation.awaited && left() === 0) break;
      const progress = holds.progress(withImages);
      const answers: (Settled | undefined)[] = [];
      for (const frame of frames) answers.push(await askScript(frame));
      // What a worker answers, or throws, the page has yet to hear.
      if (withImages && (await workers.settle(left()))) answers.push(await askScript(undefined));
      pending = answers.flatMap((answer) => answer?.pending ?? []);
      if (left() === 0 || (!answers.includes(undefined) && holds.progress(withImages) === progress)) break;
    }
    return [...pending, ...holds.labels(false), ...(navigation.awaited ? [navigation.awaited] : [])];
  }

  try {
    const all = new Set(isAtRest ? [] : ((await rest().catch(ifBusy)) ?? [BUSY_SCRIPT]));
    return { pending: [...all].slice(0, MAX_PENDING) };
  } finally {
    holds.clear();
    if (!navigation.awaited)
      for (const frame of frames) script.run('endAction', [], { frameId: frame, yieldsAfterMs: 0 }).catch(ignore);
  }
}
