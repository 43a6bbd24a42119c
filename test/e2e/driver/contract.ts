import { describe } from 'vitest';
import { describeActions } from './actions.ts';
import { describeCapture } from './capture.ts';
import { describeEvaluation } from './evaluation.ts';
import { describeSettling } from './settling.ts';
import { useTab } from './tab.ts';

/** What every PageDriver must do. `open(url)` gives a driver of a new page; `url` is for one that needs a page to start on. */
export function describePageDriver(name, open) {
  describe(`${name} as a PageDriver`, () => {
    const tab = useTab(open);
    describeActions(tab);
    describeCapture(tab);
    describeEvaluation(tab);
    describeSettling(tab);
  });
}
