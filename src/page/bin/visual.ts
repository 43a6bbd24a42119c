import type { VisualMethods } from '../../protocol/visual.ts';
import { addModule, elementOf } from '../inspect/host.ts';
import { elementsUnder, pathOf } from '../visual/elements.ts';
import { freeze, holdStill, thaw } from '../visual/freeze.ts';

addModule('visual', {
  pathOf: (ref) => pathOf(elementOf(ref)),
  freeze,
  holdStill,
  thaw,
  scale: () => ({ pixelRatio: devicePixelRatio, zoom: visualViewport?.scale ?? 1 }),
  elementsUnder,
} satisfies VisualMethods);
