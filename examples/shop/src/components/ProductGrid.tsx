import type { ReactNode } from 'react';
import { teas } from '../data/teas.ts';
import { ProductCard } from './ProductCard.tsx';

export function ProductGrid({ onAdd }: { onAdd: (id: string) => void }): ReactNode {
  return (
    <section id="teas" aria-labelledby="teas-title">
      <h2 id="teas-title" className="visually-hidden">
        Teas
      </h2>
      <ul className="products">
        {teas.map((tea) => (
          <ProductCard key={tea.id} tea={tea} onAdd={() => onAdd(tea.id)} />
        ))}
      </ul>
    </section>
  );
}
