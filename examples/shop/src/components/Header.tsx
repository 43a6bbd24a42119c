import type { ReactNode } from 'react';

export function Header({ itemCount }: { itemCount: number }): ReactNode {
  return (
    <header>
      <a className="brand" href="/">
        <img src="/favicon.svg" alt="" width="30" height="30" />
        Second Steep
      </a>
      <nav aria-label="Main">
        <a href="#teas">Teas</a>
        <a href="#plans">Plans</a>
        <a href="#cart">
          Cart <span className="badge">{itemCount}</span>
        </a>
      </nav>
    </header>
  );
}
