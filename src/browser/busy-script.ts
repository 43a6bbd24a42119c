import { placeText } from '../core/diagnostic.ts';
import type { BusyScript } from './driver.ts';
import type { EffectCollector } from './effect-collector.ts';

/** `a script, busy for 3 s at src/App.tsx:12. …` */
export async function busyText({ since, stack }: BusyScript, effects: EffectCollector): Promise<string> {
  const place = stack ? placeText(await effects.trace(stack)) : '';
  const where = place ? ` at ${place}` : stack ? '' : ' (load the page again to learn where)';
  const seconds = Math.round((Date.now() - since) / 1000);
  return `a script, busy for ${seconds} s${where}. A wait step lets it finish; a call that needs the page stops it if it does not`;
}
