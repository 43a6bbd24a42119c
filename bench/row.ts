/** One line of the benchmark's table. */
export interface Row {
  work: string;
  ours: string;
  others: string;
  ratio?: number;
  target: string;
  ok: boolean;
}

export type Figure = [name: string, value: number];

export function amount(value: number, unit: string): string {
  return `${value.toLocaleString('en', { maximumFractionDigits: Math.abs(value) < 10 ? 1 : 0 })} ${unit}`.trim();
}

export function figuresText(figures: Figure[], unit: string): string {
  const text = ([name, value]: Figure): string => `${name} ${value === Infinity ? 'timed out' : amount(value, unit)}`;
  return figures.map(text).join(', ');
}

/** The first figure is ours, and may be at most `most` times the lowest of the others. */
export function ratioRow(work: string, [own, ...others]: Figure[], unit: string, most: number): Row {
  const ours = own?.[1] ?? NaN;
  const ratio = ours / Math.min(...others.map(([, value]) => value));
  const ok = ratio > 0 && ratio <= most;
  return { work, ours: amount(ours, unit), others: figuresText(others, unit), ratio, target: `≤ ${most}×`, ok };
}

/** Of times: the first is ours, and may be at most `most` times the second, and `allowanceMs` more. */
export function allowanceRow(work: string, figures: Figure[], most: number, allowanceMs: number): Row {
  const [ours = NaN, baseline = NaN] = figures.map(([, value]) => value);
  const target = `≤ ${most}× + ${allowanceMs} ms`;
  return { ...ratioRow(work, figures, 'ms', most), target, ok: ours <= baseline * most + allowanceMs };
}

/** The first figure is ours, and may be at most `most`. The others are shown for scale. */
export function limitRow(work: string, [own, ...others]: Figure[], unit: string, most: number): Row {
  const ours = own?.[1] ?? NaN;
  const target = `≤ ${amount(most, unit)}`;
  return { work, ours: amount(ours, unit), others: figuresText(others, unit), target, ok: ours <= most };
}
