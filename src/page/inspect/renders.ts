import inspectors from 'virtual:inspector';
import type { InspectMethods } from '../../protocol/inspection.ts';
import { addressOf } from './provenance.ts';
import { RenderTally } from './render-tally.ts';

const MOST_COMPONENTS = 300;

let recording: { tally: RenderTally; stops: (() => boolean)[] } | undefined;

export function startRenders(): void {
  takeRenders();
  const tally = new RenderTally();
  recording = { tally, stops: inspectors.flatMap(({ recordRenders }) => recordRenders?.(tally) ?? []) };
}

export function takeRenders(): ReturnType<InspectMethods['takeRenders']> {
  const { tally, stops = [] } = recording ?? {};
  recording = undefined;
  if (!tally || !stops.map((stop) => stop()).includes(true)) return undefined;
  const components = tally.components.sort((a, b) => b.ms - a.ms).slice(0, MOST_COMPONENTS);
  return { components, page: addressOf(document) };
}
