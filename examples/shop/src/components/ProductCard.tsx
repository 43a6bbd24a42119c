import type { ReactNode } from 'react';
import type { Tea } from '../data/teas.ts';
import { formatMoney } from '../lib/money.ts';
import { TeaArt } from './TeaArt.tsx';

export function ProductCard({ tea, onAdd }: { tea: Tea; onAdd: () => void }): ReactNode {
  return (
    <li className="card product">
      <TeaArt vessel={tea.vessel} colors={tea.colors} />
      <h3>{tea.name}</h3>
      <p className="muted">{tea.notes}</p>
      <div className="row">
        <strong>{formatMoney(tea.cents)}</strong>
        <button type="button" aria-label={`Add ${tea.name} to cart`} onClick={onAdd}>
          Add
        </button>
      </div>
    </li>
  );
}
