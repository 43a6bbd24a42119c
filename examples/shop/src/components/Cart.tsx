import { useState, type ReactNode } from 'react';
import { formatMoney, percentOf } from '../lib/money.ts';
import type { CartLine } from '../lib/useCart.ts';
import { CouponForm } from './CouponForm.tsx';

interface CartProps {
  lines: CartLine[];
  onAdd: (id: string) => void;
  onRemove: (id: string) => void;
}

export function Cart({ lines, onAdd, onRemove }: CartProps): ReactNode {
  const [percentOff, setPercentOff] = useState(0);
  const subtotal = lines.reduce((sum, { tea, quantity }) => sum + tea.cents * quantity, 0);

  return (
    <section id="cart" className="card panel" aria-labelledby="cart-title">
      <h2 id="cart-title">Your cart</h2>
      {lines.length === 0 && <p className="muted">Your cart is empty.</p>}
      {lines.map(({ tea, quantity }) => (
        <div key={tea.id} className="cart-line">
          <span>{tea.name}</span>
          <button type="button" aria-label={`One less ${tea.name}`} onClick={() => onRemove(tea.id)}>
            −
          </button>
          <span>{quantity}</span>
          <button type="button" aria-label={`One more ${tea.name}`} onClick={() => onAdd(tea.id)}>
            +
          </button>
          <span>{formatMoney(tea.cents * quantity)}</span>
        </div>
      ))}
      <CouponForm onDiscount={setPercentOff} />
      <p className="row total">
        <span>{percentOff > 0 ? `Total, ${percentOff}% off` : 'Total'}</span>
        <strong>{formatMoney(subtotal - percentOf(subtotal, percentOff))}</strong>
      </p>
    </section>
  );
}
