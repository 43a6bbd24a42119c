import type { Audited } from '../../protocol/audit.ts';
import { nextFrame } from '../dom/timing.ts';
import { Cascade } from '../inspect/css/cascade.ts';
import { within } from '../natives.ts';
import { clippedFaults } from './clipped.ts';
import { visibleContent } from './content.ts';
import { overflowFaults, pageWidth } from './overflow.ts';
import { overlapFaults } from './overlap.ts';

const MOST_OF_A_KIND = 6;
const REST_MS = 1500;
const PHONE_WIDTH = 600;

/** A page that is still fading in or sliding into place would be judged by a passing state. */
export async function atRest(): Promise<void> {
  await nextFrame();
  const ending = document
    .getAnimations()
    .filter(
      ({ playState, effect }) => playState === 'running' && Number(effect?.getComputedTiming().endTime) < Infinity,
    );
  const all = Promise.allSettled([document.fonts.ready, ...ending.map(({ finished }) => finished)]);
  await within(REST_MS, (rested) => void all.then(rested));
}

export async function layout(): Promise<Audited> {
  await atRest();
  const cascade = new Cascade();
  const { pieces, cut } = visibleContent();
  const clipped = clippedFaults(pieces, cascade, MOST_OF_A_KIND);
  const overlaps = overlapFaults(pieces, cascade, MOST_OF_A_KIND);
  const faults = [...overflowFaults(cascade), ...clipped, ...overlaps.faults];
  const notes = [
    (cut || !overlaps.complete) && 'the page is large: only its first part was checked for clipping and overlap',
    Math.max(clipped.length, overlaps.faults.length) >= MOST_OF_A_KIND &&
      'there may be more clipping or overlap: fix these, then audit again',
    Math.min(screen.width, pageWidth()) < PHONE_WIDTH &&
      !document.querySelector('meta[name=viewport]') &&
      'the page has no <meta name="viewport">, so a phone shows it 980 px wide and zoomed out',
  ];
  return { faults, sheets: cascade.sheets, notes: notes.filter((note) => note !== false) };
}
