export interface Plan {
  name: string;
  summary: string;
  prices: Record<string, { cents: number; period: string }>;
}

export const plans: Plan[] = [
  {
    name: 'Taster',
    summary: 'Three samples a month, picked for the season.',
    prices: { monthly: { cents: 900, period: 'month' } },
  },
  {
    name: 'Daily Cup',
    summary: 'Two full tins a month, with free delivery.',
    prices: { monthly: { cents: 2400, period: 'month' }, yearly: { cents: 24000, period: 'year' } },
  },
  {
    name: 'Collector',
    summary: 'Four tins a month, and first pick of each harvest.',
    prices: { monthly: { cents: 4800, period: 'month' }, yearly: { cents: 48000, period: 'year' } },
  },
];
