import type { DragStage } from '../../protocol/dragging.ts';
import { nextFrame, nextTask } from '../dom/timing.ts';
import { now, within } from '../natives.ts';
import type { Activity } from './activity.ts';

/** Some libraries read the clock at the first move, and set no timer to be known by. */
const SHORTEST_HOLD_MS = 150;
const LONGEST_HOLD_MS = 1100;
/** Some look at what is under the pointer only on an interval. */
const DWELL_MS = 70;
const LONGEST_LANDING_MS = 1500;

const pause = (ms: number): Promise<unknown> => within(ms, () => undefined);

/** Items make room, and a dropped one flies to its place. Some libraries tell the app only when that is over. */
async function animationsEnded(since: number): Promise<void> {
  const deadline = now() + LONGEST_LANDING_MS;
  const isShort = ({ playState, startTime, effect }: Animation): boolean =>
    playState === 'running' &&
    Number(startTime ?? since) >= since &&
    Number(effect?.getComputedTiming().endTime) <= LONGEST_LANDING_MS;
  while (now() < deadline) {
    // One frame for the app to render, and one for the transition to begin.
    for (const step of [nextTask, nextFrame, nextTask, nextFrame]) await step();
    const ends = document
      .getAnimations()
      .filter(isShort)
      .map(({ finished }) => finished);
    if (ends.length === 0) return;
    await within(deadline - now(), (done) => void Promise.allSettled(ends).finally(done));
  }
}

/** Gives the page the time that a person's hand would. */
export async function restInDrag(activity: Activity, stage: DragStage): Promise<void> {
  if (stage === 'pressed') {
    await Promise.all([pause(SHORTEST_HOLD_MS), activity.upcoming.passed(LONGEST_HOLD_MS, activity.begunAt)]);
    return nextFrame();
  }
  if (stage === 'moved') await pause(DWELL_MS);
  await animationsEnded(activity.begunAt);
}
