import { useState, type ReactNode } from 'react';
import { plans } from '../data/plans.ts';
import { PlanCard } from './PlanCard.tsx';

export function Plans(): ReactNode {
  const [billing, setBilling] = useState('monthly');

  return (
    <section id="plans" className="plans" aria-labelledby="plans-title">
      <div className="row">
        <div>
          <h2 id="plans-title">Plans</h2>
          <p>Fresh tea every month.</p>
        </div>
        <div className="toggle" role="group" aria-label="Billing period">
          <button type="button" aria-pressed={billing === 'monthly'} onClick={() => setBilling('monthly')}>
            Monthly
          </button>
          <button type="button" aria-pressed={billing === 'yearly'} onClick={() => setBilling('yearly')}>
            Yearly
          </button>
        </div>
      </div>
      <ul>
        {plans.map((plan) => (
          <PlanCard key={plan.name} plan={plan} billing={billing} />
        ))}
      </ul>
    </section>
  );
}
