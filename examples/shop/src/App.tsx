import type { ReactNode } from 'react';
import { Cart } from './components/Cart.tsx';
import { CheckoutForm } from './components/CheckoutForm.tsx';
import { ErrorBoundary } from './components/ErrorBoundary.tsx';
import { Header } from './components/Header.tsx';
import { Newsletter } from './components/Newsletter.tsx';
import { Plans } from './components/Plans.tsx';
import { ProductGrid } from './components/ProductGrid.tsx';
import { useCart } from './lib/useCart.ts';

export function App(): ReactNode {
  const cart = useCart({ sencha: 1 });

  return (
    <>
      <Header itemCount={cart.count} />
      <main>
        <div className="hero">
          <h1>
            Good leaves deserve a <em>second steep</em>
          </h1>
          <p>Loose-leaf tea from small gardens, packed the week you order it.</p>
        </div>
        <div className="shop">
          <ProductGrid onAdd={cart.add} />
          <div className="sidebar">
            <Cart lines={cart.lines} onAdd={cart.add} onRemove={cart.remove} />
            <CheckoutForm items={cart.items} onOrdered={cart.clear} />
          </div>
        </div>
        <ErrorBoundary message="The plans could not be shown.">
          <Plans />
        </ErrorBoundary>
        <Newsletter />
      </main>
      <footer>Second Steep is an example. Nothing is sold or shipped.</footer>
    </>
  );
}
