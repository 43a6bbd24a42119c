import { useState } from 'react';
import { teas, type Tea } from '../data/teas.ts';

/** Quantities by tea id. */
export type CartItems = Record<string, number>;

export interface CartLine {
  tea: Tea;
  quantity: number;
}

interface CartState {
  items: CartItems;
  lines: CartLine[];
  count: number;
  add: (id: string) => void;
  remove: (id: string) => void;
  clear: () => void;
}

export function useCart(initial: CartItems): CartState {
  const [items, setItems] = useState(initial);
  const lines = teas.filter((tea) => tea.id in items).map((tea) => ({ tea, quantity: items[tea.id] }));

  function change(id: string, by: number): void {
    setItems(({ [id]: current = 0, ...others }) => (current + by > 0 ? { ...others, [id]: current + by } : others));
  }

  return {
    items,
    lines,
    count: lines.reduce((sum, line) => sum + line.quantity, 0),
    add: (id) => change(id, 1),
    remove: (id) => change(id, -1),
    clear: () => setItems({}),
  };
}
