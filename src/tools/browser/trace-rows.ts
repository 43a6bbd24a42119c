import type { Leg, Path, Run } from '../../browser/trace/path.ts';
import { placeText, valuesText } from '../../core/diagnostic.ts';
import { distinct, grouped } from '../../core/grouped.ts';
import { clip, listed, times } from '../../core/text.ts';

/** A line of a trace. Where room is short, those of the lowest rank are kept, each with the rows that it stands under. */
export interface Row {
  text: string;
  /** With its values cut short, for a trace that does not fit. */
  brief?: string;
  depth: number;
  rank: number;
  parent?: Row;
  time?: number;
}

const RUNS_SHOWN = { ordinary: 3, unusual: 4 };
const RANK = {
  odd: -2,
  edited: -3,
  onServer: -1,
  mute: 1.5,
  helper: 2,
  perDepth: 0.3,
  detail: 1.2,
  inRender: 2,
  again: 1.5,
  toldBefore: 3,
  inEveryRequest: 2,
  striking: -1,
  renders: 1,
};
/** A function that renders call this often, such as one that joins class names, is hardly what went wrong. */
const HELPER_RUNS = 6;
const LONGEST_CODE = 120;
const BRIEF_VALUE = 70;
const RENDERS_NAMED = 8;
/** A function, an object of which only the class is known, or one such as a module, which shows only methods and getters. */
const SAYS_NOTHING = /^(?:ƒ.*|[\w$\\:]* ?\{(?:…|(?:[\w$]+: (?:ƒ|\(getter\))(?:, )?){5,}…?)\})$/;
const ASSIGNS = /[^=!<>]=[^=>]|\+\+|--/;
const ODD = /\bNaN\b|Infinity|Invalid Date|\[object Object\]|success: false|not awaited/;

/** Callbacks that share a line differ by their parameters. */
const idOf = ({ file, line, name, args = {} }: Run): string => `${file}:${line} ${name}(${Object.keys(args).join()})`;
const outcomeOf = ({ args, result, threw, leftAt }: Run): string => JSON.stringify([args, result, threw, leftAt?.line]);
/** A template's function has a name that its compiler made up. */
const drawnBy = ({ name, file }: Run): string => (name.startsWith('_') ? file.replace(/.*\//, '') : name);
const isOdd = ({ result, values }: Run): boolean => ODD.test(`${result} ${valuesText(values)}`);
/** A figure that is a text beside one that is a number, as behind `"2" + 1`. */
function mixesFigures({ args, values, result = '' }: Run): boolean {
  const held = Object.entries({ ...args, ...values, result }).filter(([name]) => !/id$/i.test(name));
  return [/^"-?[\d.]+"$/, /^-?[\d.]+$/].every((figure) => held.some(([, text]) => figure.test(text)));
}
const isMute = ({ args = {}, values = {}, result = 'undefined' }: Run): boolean =>
  result === 'undefined' && [...Object.values(args), ...Object.values(values)].every((held) => SAYS_NOTHING.test(held));
/** Only the first runs of a function have their results. */
const makesHandlers = (runs: Run[]): boolean =>
  runs[0]?.result === 'ƒ' && runs.every(({ result = 'ƒ' }) => result === 'ƒ');
const hasThrown = ({ threw, unfinished }: Run): boolean => threw !== undefined || unfinished === true;
/** The same for runs that went the same way. */
const wayOf = (run: Run): string => `${run.leftAt?.line} ${hasThrown(run)} ${isOdd(run)}`;

function endText({ line, result, threw, unfinished, leftAt, isRender }: Run): string {
  const at = leftAt && leftAt.line !== line ? ` at :${leftAt.line}` : '';
  if (threw !== undefined) return ` threw${threw && ` ${threw}`}${at}`;
  if (unfinished)
    return ` did not return (it ${isRender ? 'suspended, or threw' : 'threw, redirected, or still waits'})`;
  return result === undefined ? '' : ` returned ${result.replace(/^(\w+) \{…\}$/, '$1')}${at}`;
}

function headText(run: Run, count: string): string {
  const args = Object.entries(run.args ?? {}).map(([name, held]) =>
    SAYS_NOTHING.test(held) ? name : `${name} = ${held}`,
  );
  const old = run.isOld ? ' [old code: the file has changed since it was loaded]' : '';
  return `${placeText(run)} ${run.name}(${args.join(', ')})${endText(run)}${count}${old}`;
}

/** After a whole field, since half a value would mislead. */
function shortened(held: string): string {
  const closing = { '}': '}', ']': ']' }[held.at(-1) ?? ''];
  if (held.length <= BRIEF_VALUE || !closing) return held;
  let [depth, end] = [0, held.search(/[[{]/) + 1];
  for (const { 0: mark, index } of held.matchAll(/"(?:[^"\\]|\\.)*"|[[\]{}]|, /g)) {
    if (/^[[\]{}]$/.test(mark)) depth += '[{'.includes(mark) ? 1 : -1;
    else if (mark === ', ' && depth === 1 && index <= BRIEF_VALUE) end = index + mark.length;
  }
  // A request's body is its first field, and what a handler works on.
  return held.startsWith('body: ', end) ? held : `${held.slice(0, end)}…${closing}`;
}

/** What is odd, or decided which way it left, is kept whole. */
function inBrief(run: Run): Run {
  if (run.under || isOdd(run)) return run;
  const args = Object.entries(run.args ?? {}).map(([name, held]) => [name, shortened(held)] as const);
  return { ...run, args: Object.fromEntries(args), result: run.result && shortened(run.result) };
}

/** The line at which it left, the condition above that, and what the names held. Empty if the head has said it all. */
function detailText(run: Run, isCodeTold: boolean): string {
  const { file, leftAt, under, args = {}, result } = run;
  const isInHead = (name: string, held: string): boolean =>
    (held === result && held !== 'undefined') ||
    [result, args[name.replace(/\..*/, '')]].some((text) => text?.includes(`${name.replace(/.*\./, '')}: ${held}`));
  const news = Object.entries(run.values ?? {}).filter(
    ([name, held]) => args[name] !== held && !SAYS_NOTHING.test(held) && (under || !isInHead(name, held)),
  );
  const held = valuesText(Object.fromEntries(news));
  const code = (at: Run['leftAt']): string => (at?.excerpt ? ` > ${clip(at.excerpt, LONGEST_CODE)}` : '');
  const isPlain = /^(?:return(?: [\w$]*| ?[([{])?;?|[})\];,]*|end)$/.test(leftAt?.excerpt ?? '');
  if (!leftAt || (!under && (isPlain || isCodeTold || run.isRender || leftAt.line === run.line)))
    return held && `with ${held}`;
  const above = under && under.line !== leftAt.line ? `, under ${file}:${under.line}${code(under)}` : '';
  // The branch may have changed what its condition tested.
  const hasWorked = under && (leftAt.line ?? 0) - (under.line ?? 0) > 1;
  const isLater = hasWorked || (under && ASSIGNS.test(leftAt.excerpt ?? ''));
  const values = held && `   with${isLater ? ', as it left,' : ''} ${held}`;
  return `left at ${file}:${leftAt.line}${above && isPlain ? '' : code(leftAt)}${above}${values}`;
}

/** Of one function's runs: the first that went each way, and a few more, with the last among them. */
function worthShowing(runs: [Run, ...Run[]]): Map<Run, number> {
  const firstOfEach = (keyOf: (run: Run) => string): Run[] => grouped(runs, keyOf).map(([, [first]]) => first);
  const unusual = firstOfEach(wayOf).slice(0, RUNS_SHOWN.unusual);
  const different = runs[0].isRender ? [] : firstOfEach(outcomeOf);
  const ordinary = [...different.slice(0, RUNS_SHOWN.ordinary - 1), ...different.slice(-1)];
  return new Map([
    ...ordinary.map((run): [Run, number] => [run, RANK.again]),
    ...unusual.map((run): [Run, number] => [run, 0]),
  ]);
}

/** Each run's caller. */
function callersOf(runs: Run[]): Map<Run, Run | undefined> {
  const open: Run[] = [];
  const callerOf = new Map<Run, Run | undefined>();
  for (const run of runs) {
    open[run.depth] = run;
    callerOf.set(run, open[run.depth - 1]);
  }
  return callerOf;
}

function countText(run: Run, all: Run[], callerOf: Map<Run, Run | undefined>): string {
  const more = all.some(({ ranOn }) => ranOn) ? '+' : '';
  if (all.length === 1 && !more) return '';
  const wholeOf = (one: Run): string => outcomeOf(one) + valuesText(one.values);
  if (more || all.some((other) => wholeOf(other) !== wholeOf(run)))
    return ` (run ${all.indexOf(run) + 1} of ${all.length}${more})`;
  return all.every((other) => callerOf.get(other) === callerOf.get(run))
    ? times(all.length)
    : ` (×${all.length} in all)`;
}

function rendersText(runs: Run[]): string {
  const renders = grouped(
    runs.filter(({ isRender, name }) => isRender && /^[A-Z_]/.test(name)),
    idOf,
  ).map(([, all]) => {
    const count = all.length > 1 ? ` ×${all.length}${all.some(({ ranOn }) => ranOn) ? '+' : ''}` : '';
    return drawnBy(all[0]) + count;
  });
  return renders.length > 0 ? `rendered ${listed(distinct(renders), RENDERS_NAMED)}` : '';
}

/** What requests have in common, since each passes through the same middleware. */
interface Common {
  /** The texts of earlier requests. */
  told: Set<string>;
  /** The functions that ran in all of several requests. */
  routine: Set<string>;
}

function rowsOfRuns(runs: Run[], { told, routine }: Common, root?: Row): Row[] {
  const byFunction = new Map(grouped(runs, idOf));
  const chosen = new Map([...byFunction.values()].flatMap((all) => [...worthShowing(all)]));
  const callerOf = callersOf(runs);
  const rows: Row[] = [];
  const callers: { run: Run; row?: Row }[] = [];
  const place = (index: number, rank: number): Row | undefined => {
    const caller = callers[index];
    if (!caller || caller.row) return caller?.row ?? root;
    const { run } = caller;
    const parent = place(index - 1, Infinity);
    const count = countText(run, byFunction.get(idOf(run)) ?? [], callerOf);
    const text = run.isRender ? `${placeText(run)} render of ${drawnBy(run)}${endText(run)}` : headText(run, count);
    const brief = run.isRender ? undefined : headText(inBrief(run), count);
    caller.row = { text, brief, depth: (parent?.depth ?? -1) + 1, rank, parent, time: run.time };
    rows.push(caller.row);
    return caller.row;
  };
  for (const run of runs) {
    callers.length = run.depth;
    callers.push({ run });
    const extra = chosen.get(run);
    const isStriking = run.under !== undefined || hasThrown(run) || isOdd(run) || mixesFigures(run);
    const exit = `${idOf(run)} ${run.leftAt?.line}`;
    if (extra === undefined || (run.isRender && !isStriking && !valuesText(run.values))) continue;
    const key = idOf(run) + outcomeOf(run);
    const isInRender = callers.some((caller) => caller.run.isRender);
    if (isInRender && !isStriking && makesHandlers(byFunction.get(idOf(run)) ?? [])) continue;
    const isHelper = isInRender && !run.isRender && (byFunction.get(idOf(run))?.length ?? 0) >= HELPER_RUNS;
    const rank =
      extra +
      (isOdd(run) ? RANK.odd : 0) +
      (run.isEdited ? RANK.edited : 0) +
      (root ? RANK.onServer : 0) +
      (!isStriking && run !== runs[0] && callerOf.get(run) !== runs[0] && isMute(run) ? RANK.mute : 0) +
      (!isStriking && isHelper ? RANK.helper : 0) +
      run.depth * RANK.perDepth +
      (isInRender ? RANK.inRender : 0) +
      (told.has(key) ? RANK.toldBefore : !isStriking && routine.has(idOf(run)) ? RANK.inEveryRequest : 0) +
      (isStriking ? RANK.striking : 0);
    const detail = detailText(run, told.has(exit));
    told.add(key).add(exit);
    // A render's own row says nothing without what stands under it.
    const row = place(run.depth, run.isRender && !hasThrown(run) ? Infinity : rank);
    if (row && detail)
      rows.push({ text: detail, depth: row.depth + 1, rank: rank + (isStriking ? 0 : RANK.detail), parent: row });
  }
  const renders = rendersText(runs);
  const depth = root ? root.depth + 1 : 0;
  const time = root ? undefined : Infinity;
  return renders ? [...rows, { text: renders, depth, rank: RANK.renders, parent: root, time }] : rows;
}

function rowsOfLeg({ request, service, runs, caveat }: Leg, count: number, common: Common): Row[] {
  const outcome = caveat ?? (runs.length === 0 ? 'no function of yours was seen to run' : '');
  const text = `${clip(request, 120)}${times(count)}${service ? ` [${service}]` : ''}:${outcome && ` ${outcome}`}`;
  const root = { text, depth: 0, rank: runs.length > 0 ? 0 : RANK.renders };
  return [root, ...rowsOfRuns(runs, common, root)];
}

/** Loops and renders are folded, and each request stands where it was sent. */
export function rowsOf({ page, servers, caveats }: Path): Row[] {
  const [first = [], ...others] = distinct(servers, ({ request }) => request).map(({ runs }) => runs.map(idOf));
  const routine = first.filter((id) => others.length > 0 && others.every((ids) => ids.includes(id)));
  const common = { told: new Set<string>(), routine: new Set(routine) };
  const rows = rowsOfRuns(page ?? [], common);
  const legs = grouped(servers, ({ request, service, runs }) =>
    JSON.stringify([request, service, runs.map(outcomeOf)]),
  );
  for (const [, [leg, ...repeats]] of legs) {
    const next = rows.findIndex(({ time = 0 }) => time > leg.time);
    const own = rowsOfLeg(leg, 1 + repeats.length, common);
    // Rows that go on after it must not seem to be the server's.
    const { depth: shift = 0, parent } = rows[next] ?? {};
    rows.splice(
      next < 0 ? rows.length : next,
      0,
      ...own.map((row) => Object.assign(row, { depth: row.depth + shift, parent: row.parent ?? parent })),
    );
  }
  const notes = [...(page?.length === 0 ? ['no function of yours was seen to run in the page'] : []), ...caveats];
  return [...rows, ...notes.map((text) => ({ text, depth: 0, rank: -Infinity }))];
}
