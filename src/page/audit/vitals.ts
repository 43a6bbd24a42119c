import facts from 'virtual:facts';
import type { AuditFault, AuditMethods, Vitals } from '../../protocol/audit.ts';
import type { Subject } from '../../protocol/inspection.ts';
import { matchesAny } from '../../protocol/page-facts.ts';
import { LONG_TASK_MS } from '../../protocol/symptoms.ts';
import { nextFrame } from '../dom/timing.ts';
import { isElement, parentOf, queryAll } from '../dom/tree.ts';
import { subjectOf } from '../inspect/provenance.ts';
import { loadTiming } from '../load-timing.ts';
import { isDevBuild, resourceFaults, resources } from './resources.ts';
import { isInTooling } from './tooling.ts';

interface Shift extends PerformanceEntry {
  value: number;
  hadRecentInput: boolean;
  sources: { node?: Node | null }[];
}

interface LongFrame extends PerformanceEntry {
  scripts: { duration: number; sourceURL: string; sourceCharPosition: number; invoker: string; invokerType: string }[];
}

/** The limits of "good" in Core Web Vitals. */
const GOOD = { ttfb: 800, lcp: 2500, cls: 0.1, inp: 200 };

/** The browser keeps these since the page loaded, so nothing has to be observed beforehand. */
function entries<Entry extends PerformanceEntry>(type: string): Entry[] | undefined {
  if (!PerformanceObserver.supportedEntryTypes.includes(type)) return undefined;
  const observer = new PerformanceObserver(() => undefined);
  observer.observe({ type, buffered: true });
  const found = observer.takeRecords() as Entry[];
  observer.disconnect();
  return found;
}

function subjectAt(node: Node | null | undefined): Subject | undefined {
  const element = node && (isElement(node) ? node : parentOf(node));
  return element?.isConnected && !isInTooling(element) ? subjectOf(element) : undefined;
}

const sumOf = (shifts: Shift[]): number => shifts.reduce((sum, { value }) => sum + value, 0);

/** The worst burst of shifts: less than a second apart, five seconds at most. */
function worstBurst(shifts: Shift[]): Shift[] {
  const bursts: Shift[][] = [];
  for (const shift of shifts.filter(({ hadRecentInput }) => !hadRecentInput)) {
    const burst = bursts.at(-1) ?? [];
    const since = (other: Shift | undefined): number => shift.startTime - (other?.startTime ?? -Infinity);
    if (since(burst.at(-1)) < 1000 && since(burst[0]) < 5000) burst.push(shift);
    else bursts.push([shift]);
  }
  return bursts.sort((a, b) => sumOf(b) - sumOf(a))[0] ?? [];
}

function shiftFault(burst: Shift[], cls: number): AuditFault {
  const moved = burst.toSorted((a, b) => b.value - a.value)[0]?.sources[0]?.node;
  const unsized = queryAll('img:not([width][height])').findLast(
    (image) =>
      moved &&
      getComputedStyle(image).aspectRatio === 'auto' &&
      image.compareDocumentPosition(moved) & Node.DOCUMENT_POSITION_FOLLOWING,
  );
  const advice = `this is what moved; ${unsized ? `an image above it has no width and height (${unsized.getAttribute('src')?.slice(0, 80)})` : 'reserve room for what appears above it'}`;
  return {
    code: 'cls',
    message: `the layout shifts: CLS ${cls}, good is up to ${GOOD.cls}`,
    element: subjectAt(moved),
    advice,
  };
}

function scriptFaults(frames: LongFrame[], isDev: boolean): AuditFault[] {
  // Loading a dev server's modules, and the framework's own code, are slow in a way that production is not.
  const isApps = ({ sourceURL, invokerType }: LongFrame['scripts'][number]): boolean =>
    /^https?:(?!.*\/__webdev\/)/.test(sourceURL) &&
    !(isDev && (matchesAny([/node_modules/, ...facts.runtimePaths], sourceURL) || invokerType.endsWith('-script')));
  return frames
    .flatMap(({ scripts }) => scripts)
    .filter((script) => script.duration > LONG_TASK_MS && isApps(script))
    .sort((a, b) => b.duration - a.duration)
    .slice(0, 3)
    .map(({ duration, sourceURL, sourceCharPosition, invoker }) => ({
      code: 'long-task',
      message: `a script blocked the page for ${Math.round(duration)} ms (${invoker.replace(location.origin, '').slice(0, 80)})`,
      script: { url: sourceURL, offset: sourceCharPosition },
    }));
}

const handlingOf = (event: PerformanceEventTiming): number => event.processingEnd - event.processingStart;
const rounded = (ms: number | undefined): number | undefined => (ms === undefined ? undefined : Math.round(ms));

export const performanceAudit: AuditMethods['performance'] = async () => {
  await nextFrame();
  const isDev = isDevBuild();
  const navigation = loadTiming();
  const paint = entries<LargestContentfulPaint>('largest-contentful-paint')?.at(-1);
  const shifts = entries<Shift>('layout-shift');
  const burst = worstBurst(shifts ?? []);
  const interactions = entries<PerformanceEventTiming>('event')?.filter((event) => Reflect.get(event, 'interactionId'));
  const [slowest] = interactions?.sort((a, b) => handlingOf(b) - handlingOf(a)) ?? [];
  const frames = entries<LongFrame>('long-animation-frame') ?? [];
  const all = [...(navigation ? [navigation] : []), ...resources()];
  const vitals: Vitals = {
    ttfb: rounded(navigation?.responseStart),
    fcp: rounded(performance.getEntriesByName('first-contentful-paint')[0]?.startTime),
    lcp: rounded(paint?.startTime),
    cls: shifts && Number(sumOf(burst).toFixed(3)),
    inp: slowest && Math.max(...(interactions ?? []).map(({ duration }) => duration)),
    requests: all.length,
    kilobytes: Math.round(all.reduce((sum, { encodedBodySize }) => sum + encodedBodySize, 0) / 1000),
  };
  const { lcp = 0, cls = 0, inp = 0 } = vitals;
  const largest = subjectAt(paint?.element);
  const waited = Math.round((navigation?.responseStart ?? 0) - (navigation?.requestStart ?? 0));
  const causes = [
    ...(!isDev && waited > GOOD.ttfb
      ? [{ code: 'ttfb', message: `the server took ${waited} ms to answer, good is up to ${GOOD.ttfb}` }]
      : []),
    ...scriptFaults(frames, isDev),
    ...resourceFaults(),
  ];
  const isLate = !isDev && lcp > GOOD.lcp;
  const faults = [
    isLate &&
      causes.length > 0 && {
        code: 'lcp',
        message: `the largest content shows late: LCP ${lcp} ms, good is up to ${GOOD.lcp}`,
        element: largest,
      },
    cls > GOOD.cls && shiftFault(burst, cls),
    slowest &&
      handlingOf(slowest) > GOOD.inp && {
        code: 'inp',
        message: `a ${slowest.name} took ${Math.round(handlingOf(slowest))} ms to handle: INP ${inp} ms, good is up to ${GOOD.inp}`,
        element: subjectAt(slowest.target),
      },
  ].filter((fault) => typeof fault === 'object');
  const notes = [
    isDev && 'a development build, so load times and script sizes are not judged: audit a production build for those',
    isLate &&
      causes.length === 0 &&
      `LCP is over ${GOOD.lcp} ms, but no slow request or script explains it: is the machine busy?`,
  ];
  return { faults: [...faults, ...causes], sheets: [], notes: notes.filter((note) => note !== false), vitals, largest };
};
