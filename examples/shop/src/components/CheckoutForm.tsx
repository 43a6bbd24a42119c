import { useState, type ReactNode, type SubmitEvent } from 'react';
import type { CartItems } from '../lib/useCart.ts';
import { DeliveryEstimate } from './DeliveryEstimate.tsx';

export function CheckoutForm({ items, onOrdered }: { items: CartItems; onOrdered: () => void }): ReactNode {
  const [email, setEmail] = useState('you@example.com');
  const [zip, setZip] = useState('12345');
  const [status, setStatus] = useState('');
  const [sending, setSending] = useState(false);

  async function placeOrder(event: SubmitEvent): Promise<void> {
    event.preventDefault();
    setSending(true);
    try {
      const response = await fetch('/api/orders', {
        method: 'POST',
        headers: { 'Content-Type': 'application/json' },
        body: JSON.stringify({ email, zip, items }),
      });
      if (!response.ok) return setStatus('Something went wrong');
      const order: { id: number } = await response.json();
      setStatus(`Order ${order.id} placed. Thank you!`);
      onOrdered();
    } catch {
      setStatus('The shop could not be reached');
    } finally {
      setSending(false);
    }
  }

  return (
    <form className="card panel" aria-labelledby="checkout-title" onSubmit={placeOrder}>
      <h2 id="checkout-title">Checkout</h2>
      <div className="fields">
        <label>
          Email
          <input
            name="email"
            type="email"
            autoComplete="email"
            required
            value={email}
            onChange={(event) => setEmail(event.target.value)}
          />
        </label>
        <label>
          ZIP code
          <input
            name="zip"
            inputMode="numeric"
            autoComplete="postal-code"
            required
            value={zip}
            onChange={(event) => setZip(event.target.value)}
          />
        </label>
      </div>
      <DeliveryEstimate />
      <button type="submit" className="primary" disabled={sending || Object.keys(items).length === 0}>
        Place order
      </button>
      <p role="status">{status}</p>
    </form>
  );
}
