import type { ReactNode } from 'react';
import type { Tea } from '../data/teas.ts';

function Cup({ glaze, brew }: Tea['colors']): ReactNode {
  return (
    <g fill={glaze}>
      <path d="M154 84c28-6 26 30-8 30" fill="none" stroke={glaze} strokeWidth="7" />
      <path d="M80 76h80c0 34-12 52-40 52s-40-18-40-52ZM68 126h104c-6 8-16 10-52 10s-46-2-52-10Z" />
      <ellipse cx="120" cy="76" rx="38.5" ry="8" fill={brew} stroke={glaze} strokeWidth="3" />
    </g>
  );
}

function Pot({ glaze, brew }: Tea['colors']): ReactNode {
  return (
    <g fill={glaze}>
      <path d="M154 86c34-14 36 32 2 32" fill="none" stroke={glaze} strokeWidth="7" />
      <path d="M84 120C62 116 66 92 52 80h13c8 8 8 18 20 18ZM98 136c-32-18-26-64 6-68h32c32 4 38 50 6 68Z" />
      <path d="M102 66c4-11 32-11 36 0Z" />
      <circle cx="120" cy="54" r="5" />
      <path d="M109 114c-1-15 8-22 22-22 0 14-7 23-22 22Z" fill={brew} />
    </g>
  );
}

function Bowl({ glaze, brew }: Tea['colors']): ReactNode {
  return (
    <g fill={glaze}>
      <path d="M68 82h104c0 26-12 42-32 47v7h-40v-7c-20-5-32-21-32-47Z" />
      <ellipse cx="120" cy="82" rx="50.5" ry="11" fill={brew} stroke={glaze} strokeWidth="3" />
    </g>
  );
}

const vessels = { cup: Cup, pot: Pot, bowl: Bowl };

export function TeaArt({ vessel, colors }: Pick<Tea, 'vessel' | 'colors'>): ReactNode {
  const Vessel = vessels[vessel];
  const steam = vessel === 'pot' ? 'M58 70c-8-10 8-16 0-28' : 'M108 58c-8-10 8-16 0-28M130 58c-8-10 8-16 0-28';

  return (
    <svg viewBox="0 0 240 160" aria-hidden="true">
      <rect width="240" height="160" fill={colors.backdrop} />
      <circle cx="120" cy="88" r="68" fill="#fff" opacity="0.4" />
      <rect y="136" width="240" height="24" fill={colors.backdrop} />
      <rect y="136" width="240" height="24" fill={colors.glaze} opacity="0.15" />
      <path d={steam} fill="none" stroke={colors.glaze} strokeWidth="3" strokeLinecap="round" opacity="0.35" />
      <Vessel {...colors} />
    </svg>
  );
}
