const CUTOFF_HOUR = 15;

export function estimateDelivery(now: Date): { minDays: number; maxDays: number } {
  const daysToDispatch = now.getHours() < CUTOFF_HOUR ? 0 : 1;
  return { minDays: daysToDispatch + 2, maxDays: daysToDispatch + 4 };
}
