import { textOf } from '../../core/files.ts';
import type { Ran } from '../../project/abilities/probe.ts';
import type { Mark, Seen } from '../../protocol/trace/marks.ts';
import type { Traced } from './breakpoints.ts';
import type { Original } from './positions.ts';
import type { NamePath } from './scopes.ts';

type Began = Extract<Mark, { kind: 'began' }>;
type Left = Extract<Mark, { kind: 'left' }>;

function valuesOf({ spelled, unpacked }: Traced, paths: NamePath[], seen: Seen[] = []): Record<string, string> {
  const entries = paths.flatMap(([name, ...keys], index): [string, string][] => {
    const [text, count] = seen[index] ?? [];
    const tail = keys
      .slice(0, count)
      .map((key) => (/^[a-z_$][\w$]*$/i.test(key) ? `.${key}` : `[${/^\d+$/.test(key) ? key : JSON.stringify(key)}]`));
    const shown = (Object.hasOwn(spelled, name) ? spelled[name] : name) + tail.join('');
    const isUnawaited = text === 'Promise {…}' && tail.length === 0 && unpacked.includes(name);
    return text === undefined || shown === 'this' ? [] : [[shown, isUnawaited ? 'a Promise, not awaited' : text]];
  });
  return Object.fromEntries(entries);
}

/** Tells whether these lines of a source, as it was built, are others in its file. */
function editFinder(): (source: Original, lines: (number | undefined)[]) => boolean {
  const texts = new Map<Original, (string[] | undefined)[]>();
  return (source, lines) => {
    if (!texts.has(source)) {
      const both = source.content === undefined ? [] : [source.content, textOf(source.location)];
      texts.set(
        source,
        both.map((text) => text?.split('\n')),
      );
    }
    const [built, now] = texts.get(source) ?? [];
    return !!built && !!now && lines.some((line) => line && built[line - 1]?.trim() !== now[line - 1]?.trim());
  };
}

/** What a recorder has marked, with each run after its caller. */
export function runsOf(marks: Mark[], functions: Traced[]): (Ran & { time: number })[] {
  const called = new Map<number | undefined, Began[]>();
  const endings = new Map<number, Left>();
  const muted = new Set<number | undefined>();
  for (const mark of marks) {
    if (mark.kind === 'muted') muted.add(mark.fn);
    else if (mark.kind === 'began') called.set(mark.caller, [...(called.get(mark.caller) ?? []), mark]);
    else endings.set(mark.run, { ...mark, values: mark.values ?? endings.get(mark.run)?.values });
  }
  const isEdited = editFinder();
  const runs: (Ran & { time: number })[] = [];
  const add = ({ run, fn, args, time }: Began, depth: number): void => {
    const traced = functions[fn];
    if (!traced) return;
    const { source, line, name, params, isRender, isGenerator, mayLeaveUnseen, stops } = traced;
    const left = endings.get(run);
    const exit = left && traced.exits[left.exit];
    const isSeenToEnd = !mayLeaveUnseen && !isGenerator && stops.length > 0;
    runs.push({
      kind: 'ran',
      depth,
      time,
      frames: [{ location: source.location, line, function: name }],
      args: valuesOf(
        traced,
        params.map((param) => [param]),
        args,
      ),
      values: exit && valuesOf(traced, exit.looks, left.values),
      result: left?.result,
      threw: exit?.throws ? '' : undefined,
      leftAt: exit?.line ? { location: source.location, line: exit.line } : undefined,
      unfinished: (isSeenToEnd && !left?.isOver && !exit?.throws) || undefined,
      isRender: isRender || undefined,
      ranOn: muted.has(fn) || undefined,
      isOld: isEdited(source, [line, exit?.line]) || undefined,
    });
    for (const callee of called.get(run) ?? []) add(callee, depth + 1);
  };
  for (const root of called.get(undefined) ?? []) add(root, 0);
  return runs;
}
