import type { ReactNode } from 'react';
import type { Plan } from '../data/plans.ts';
import { formatMoney } from '../lib/money.ts';

export function PlanCard({ plan, billing }: { plan: Plan; billing: string }): ReactNode {
  const price = plan.prices[billing];

  return (
    <li className="plan">
      <h3>{plan.name}</h3>
      <p>
        <strong>{formatMoney(price.cents)}</strong> a {price.period}
      </p>
      <p>{plan.summary}</p>
    </li>
  );
}
