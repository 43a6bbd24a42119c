import type { RuntimeCommands } from '../../protocol/commands.ts';
import { LONG_TASK_MS, type LongTask } from '../../protocol/symptoms.ts';
import { oddValuesShown, takeOddValues } from './odd-values.ts';
import { takeUnshownErrors, watchSubmits } from './unshown-errors.ts';
import { watchWriters } from './writers.ts';

const MOST_TASKS = 50;

export function watchSymptoms(): Pick<RuntimeCommands, 'takeSymptoms' | 'takeLongTasks'> & { hasSymptoms(): boolean } {
  watchWriters();
  watchSubmits();
  const longTasks: LongTask[] = [];
  const keep = (entries: PerformanceEntry[]): void => {
    for (const { startTime: start, duration } of entries)
      if (duration > LONG_TASK_MS && longTasks.push({ start, duration }) > MOST_TASKS) longTasks.shift();
  };
  const observer = new PerformanceObserver((list) => keep(list.getEntries()));
  if (PerformanceObserver.supportedEntryTypes.includes('longtask')) observer.observe({ type: 'longtask' });
  const takeLongTasks = (): LongTask[] => {
    keep(observer.takeRecords());
    return longTasks.splice(0);
  };
  return {
    takeLongTasks,
    takeSymptoms: (again) => ({ longTasks: takeLongTasks(), values: takeOddValues(again), form: takeUnshownErrors() }),
    hasSymptoms() {
      keep(observer.takeRecords());
      return longTasks.length + oddValuesShown().length > 0;
    },
  };
}
