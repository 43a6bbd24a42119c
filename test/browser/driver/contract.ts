import { describe } from 'vitest';
import { describeActions } from './actions.ts';
import { describeCapture } from './capture.ts';
import { describeEvaluation } from './evaluation.ts';
import { describeEverydayPages } from './everyday.ts';
import { describeReactForms } from './react.ts';
import { describeSettling } from './settling.ts';
import { useTab } from './tab.ts';

/** What every PageDriver must do. `open(site)` gives a driver of a new page, which may be one of that site. */
export function describePageDriver(name, open) {
  describe(`${name} as a PageDriver`, () => {
    const tab = useTab(open);
    describeActions(tab);
    describeCapture(tab);
    describeEvaluation(tab);
    describeEverydayPages(tab);
    describeReactForms(tab);
    describeSettling(tab);
  });
}
