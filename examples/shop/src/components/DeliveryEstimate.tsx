import { useState, type ReactNode } from 'react';

interface Delivery {
  estimate: { minDays: number; maxDays: number };
}

export function DeliveryEstimate(): ReactNode {
  const [message, setMessage] = useState('When will it arrive?');

  async function checkDelivery(): Promise<void> {
    const response = await fetch('/api/delivery');
    const { estimate }: Delivery = await response.json();
    setMessage(`Arrives in ${estimate.minDays} to ${estimate.maxDays} days`);
  }

  return (
    <div className="row">
      <span className="muted" aria-live="polite">
        {message}
      </span>
      <button type="button" onClick={checkDelivery}>
        Check delivery
      </button>
    </div>
  );
}
