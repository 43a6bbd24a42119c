import { startTimer } from '../natives.ts';

/** A framework may render and hydrate in slices, each a task that changes nothing yet. The lowest priority comes after them. */
export function afterQueuedTasks(done: () => void): void {
  const { scheduler } = window as { scheduler?: { postTask?(task: () => void, options: object): unknown } };
  if (scheduler?.postTask) scheduler.postTask(done, { priority: 'background' });
  else startTimer(done, 0);
}
