import type { Settled } from '../../protocol/commands.ts';
import { hasNewAddress, showsNothingYet } from '../dom/changes.ts';
import { DIALOG, fadesOut } from '../dom/leaving.ts';
import { firstDrawing } from '../dom/starting.ts';
import { now, requestFrame, within } from '../natives.ts';
import type { Activity } from './activity.ts';
import { afterQueuedTasks } from './queued-tasks.ts';
import { endStillness, restsAtOnce } from './stillness.ts';

/** A hidden tab draws no frames. */
const FRAME_WAIT_MS = 100;
/** A page whose task queue stays full for this long is taken to be always so. */
const QUEUE_WAIT_MS = 1500;
/** A node that has changed in this many frames is being animated. */
const ANIMATED_AFTER = 2;
/** Changes to the document alone, with no request or timer between them, hold things up for this many frames. */
const MAX_CHANGING_FRAMES = 10;
const LONGEST_EXIT_MS = 1000;
/**
 * Further time for an action that has shown nothing: while its work is in sight, and for a link that a script has taken
 * over, whose work may not be.
 */
const OUTCOME_WAIT_MS = { inSight: 5000, unseen: 1500, poll: 50 };
const QUEUED_WORK = "the page's scripts";

/** Resolves after a whole frame in which nothing that the action caused was running, starting or rendering, or at once if no frame could bring any. */
export async function settle(activity: Activity, ceilingMs: number): Promise<Settled> {
  const deadline = now() + ceilingMs;
  const left = (): number => deadline - now();
  activity.ensureAction();
  const changes = observeChanges(activity);
  let changingFrames = 0;
  let queueEmpties = true;
  /** It has stayed full for a whole wait, and has not emptied since. */
  let isQueueFull = false;
  let hasAwaitedExits = false;
  let restedAt: number | undefined;
  const pending = (): string[] => [...activity.pending, ...(isQueueFull && showsNothingYet() ? [QUEUED_WORK] : [])];
  try {
    if (await restsAtOnce(activity, Math.min(left(), QUEUE_WAIT_MS))) return { pending: [] };
    while (left() > 0) {
      await within(left(), (done) => activity.whenIdle(done));
      const { progress } = activity;
      await within(Math.min(left(), FRAME_WAIT_MS), requestFrame);
      const isWholeWait = left() >= QUEUE_WAIT_MS;
      queueEmpties &&= await within(Math.min(left(), QUEUE_WAIT_MS), afterQueuedTasks);
      isQueueFull = !queueEmpties && (isQueueFull || isWholeWait);
      const changed = changes.take();
      if (activity.busy || activity.progress !== progress) changingFrames = 0;
      else if (!changed || ++changingFrames > MAX_CHANGING_FRAMES) {
        const exits: Promise<unknown>[] = hasAwaitedExits ? [] : exitsSince(activity.begunAt);
        hasAwaitedExits ||= exits.length > 0;
        if (exits.length > 0)
          await within(Math.min(left(), LONGEST_EXIT_MS), (done) => void Promise.allSettled(exits).finally(done));
        else if (isOutcomeDue(activity, (restedAt ??= now()), isQueueFull)) {
          queueEmpties = true;
          await within(Math.min(left(), OUTCOME_WAIT_MS.poll), () => undefined);
        } else {
          const drawing = await firstDrawing(left());
          if (drawing !== true) return { pending: [...new Set([...pending(), ...(drawing ? [drawing] : [])])] };
        }
      }
    }
    return { pending: pending() };
  } finally {
    changes.stop();
    endStillness();
  }
}

/** Whether an action that has shown nothing may yet, as one does that renders in slices or waits for a route. */
function isOutcomeDue({ routing, deferred, begunAt }: Activity, restedAt: number, isQueueFull: boolean): boolean {
  const deadline = restedAt + OUTCOME_WAIT_MS.inSight;
  const isHeld = routing.heldLink(begunAt) !== undefined;
  const isRouting = isHeld || routing.hasAsked(begunAt) || hasNewAddress();
  const isInSight = isQueueFull || (isRouting && deferred.isDue(deadline, begunAt));
  const mayCome = isInSight ? now() < deadline : isHeld && now() < restedAt + OUTCOME_WAIT_MS.unseen;
  return mayCome && showsNothingYet();
}

/** The ends of short animations that fade a text out or move a dialog. Apps remove such an element only then. */
function exitsSince(time: number): Promise<unknown>[] {
  const isExit = (animation: Animation): boolean => {
    const { effect, playState, startTime } = animation;
    if (playState !== 'running' || Number(startTime ?? time) < time - FRAME_WAIT_MS) return false;
    const { target, pseudoElement } = effect as KeyframeEffect;
    if (!target || pseudoElement || Number(effect?.getComputedTiming().endTime) > LONGEST_EXIT_MS) return false;
    return target.matches(`${DIALOG},:has(${DIALOG})`) || (fadesOut(animation) && target.textContent.trim() !== '');
  };
  return document
    .getAnimations()
    .filter(isExit)
    .map(({ finished }) => finished);
}

function observeChanges(activity: Activity): { take(): boolean; stop(): void } {
  const framesChanged = new WeakMap<Node, number>();
  const changed = new Set<Node>();
  const observer = new MutationObserver((records) => {
    if (!activity.inBackground) for (const record of records) changed.add(record.target);
  });
  observer.observe(document, { subtree: true, childList: true, characterData: true, attributes: true });
  return {
    take() {
      let fresh = false;
      for (const node of changed) {
        const frames = (framesChanged.get(node) ?? 0) + 1;
        framesChanged.set(node, frames);
        fresh ||= frames <= ANIMATED_AFTER;
      }
      changed.clear();
      return fresh;
    },
    stop: () => observer.disconnect(),
  };
}
