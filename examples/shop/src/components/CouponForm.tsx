import { useState, type ReactNode, type SubmitEvent } from 'react';
import { discountFor } from '../lib/coupons.ts';

export function CouponForm({ onDiscount }: { onDiscount: (percentOff: number) => void }): ReactNode {
  const [code, setCode] = useState('');

  function applyCoupon(event: SubmitEvent): void {
    event.preventDefault();
    onDiscount(discountFor(code));
  }

  return (
    <form className="coupon" onSubmit={applyCoupon}>
      <label>
        Coupon code
        <input name="coupon" autoComplete="off" value={code} onChange={(event) => setCode(event.target.value)} />
      </label>
      <button type="submit">Apply coupon</button>
    </form>
  );
}
