import type Axe from 'axe-core';
import type { AuditFault, AuditMethods } from '../../protocol/audit.ts';
import { labelOf } from '../dom/names.ts';
import { clip } from '../dom/text.ts';
import { Cascade } from '../inspect/css/cascade.ts';
import { moduleNamed } from '../inspect/host.ts';
import { subjectOf } from '../inspect/provenance.ts';
import { mouseOnlyFaults, tabStops } from './keyboard.ts';
import { atRest } from './layout.ts';
import { isTooling, TOOLING } from './tooling.ts';

const WCAG = ['wcag2a', 'wcag2aa', 'wcag21a', 'wcag21aa'];
/** Of axe-core's best practices, those whose breach is a fault on any page. */
const ALSO = ['tabindex', 'heading-order', 'empty-heading', 'aria-dialog-name'];
const IMPACTS = ['critical', 'serious', 'moderate', 'minor'];
const ELEMENTS_A_RULE = 8;
const TAB_STOPS_NAMED = 12;
/** axe-core's time grows faster than the page. Beyond this many elements it would take minutes. */
const MAX_ELEMENTS = 3000;
const ROWS_KEPT = 30;

interface Contrast {
  contrastRatio: number;
  expectedContrastRatio: string;
  fgColor: string;
  bgColor: string;
}

function faultOf({ id, help, impact }: Axe.Result, node: Axe.NodeResult, cascade: Cascade): AuditFault {
  const { element } = node;
  const fault = { code: id, message: `${help} (${impact})`, element: element && subjectOf(element) };
  if (id === 'color-contrast' && element) {
    const { contrastRatio, expectedContrastRatio, fgColor, bgColor } = (node.any[0]?.data ?? {}) as Contrast;
    const advice = `${fgColor} on ${bgColor} is ${contrastRatio}:1, and needs ${expectedContrastRatio}`;
    return { ...fault, advice, rules: cascade.blame(cascade.origins(element, 'color').slice(0, 1), element) };
  }
  // Where any one of several remedies would do, the rule's own words say enough.
  const specific = [...node.all, ...node.none, ...(node.any.length === 1 ? node.any : [])][0]?.message;
  return { ...fault, advice: /^(?:aria-|list|meta-)/.test(id) && specific ? clip(specific, 160) : undefined };
}

/** Of a large page's long lists, only the first rows are checked: the others are like them. */
function longLists(): Element[] {
  const all = document.querySelectorAll('*');
  return all.length > MAX_ELEMENTS ? [...all].filter((element) => element.childElementCount > 2 * ROWS_KEPT) : [];
}

export const accessibility: AuditMethods['accessibility'] = async () => {
  await atRest();
  const axe = moduleNamed('axe') as typeof Axe;
  const lists = longLists();
  const firstRows = lists.flatMap((list) => [...list.children].slice(0, ROWS_KEPT)).filter((row) => !isTooling(row));
  const { violations, incomplete } = await axe.run(
    { include: [document.documentElement, ...firstRows], exclude: [...document.querySelectorAll(TOOLING), ...lists] },
    {
      runOnly: { type: 'tag', values: WCAG },
      rules: Object.fromEntries(ALSO.map((id) => [id, { enabled: true }])),
      resultTypes: ['violations'],
      elementRef: true,
      selectors: false,
      // It would fetch stylesheets and media again, and wait for an axe-core in each frame.
      preload: false,
      iframes: false,
    },
  );
  const cascade = new Cascade();
  const worstFirst = violations.sort((a, b) => IMPACTS.indexOf(a.impact ?? '') - IMPACTS.indexOf(b.impact ?? ''));
  const faults = worstFirst.flatMap((violation) =>
    violation.nodes.slice(0, ELEMENTS_A_RULE).map((node, index) => ({
      ...faultOf(violation, node, cascade),
      more: index === 0 ? Math.max(violation.nodes.length - ELEMENTS_A_RULE, 0) : 0,
    })),
  );
  const stops = tabStops();
  const notes = [
    lists.length > 0 && `the page is large: of each long list, the first ${ROWS_KEPT} rows were checked`,
    incomplete.some(({ id }) => id === 'color-contrast') && 'the contrast of some text could not be worked out',
    document.querySelector('iframe') !== null && 'axe-core did not look inside iframes',
  ];
  return {
    faults: [...faults, ...mouseOnlyFaults()],
    sheets: cascade.sheets,
    notes: notes.filter((note) => note !== false),
    tabOrder: stops.slice(0, TAB_STOPS_NAMED).map((stop) => clip(labelOf(stop), 40)),
    tabStops: stops.length,
  };
};
