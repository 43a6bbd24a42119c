import type { Snapshot, SnapshotRequest, Sought } from '../../protocol/dom.ts';
import { parseSelector } from '../../protocol/selector.ts';
import type { PageScript } from './page-script.ts';
import { ignore } from './session.ts';

type Take = (request: SnapshotRequest, frameId: string | undefined) => Promise<Snapshot>;

const MAX_FRAMES = 10;
const MAX_DEPTH = 3;
/** A frame is not opened for less than this; it stays in `closedFrames`. */
const MIN_BUDGET = 200;

/** A snapshot with each cross-origin frame's own written under the line of its iframe. */
export async function snapshotThroughFrames(
  script: PageScript,
  request: SnapshotRequest,
  take: Take,
): Promise<Snapshot> {
  async function stitch(wanted: SnapshotRequest, frameId: string | undefined, depth: number): Promise<Snapshot> {
    const outer = await take(wanted, frameId);
    // A search prints only what matches, but is meant to cover the whole page.
    const searching = wanted.query !== undefined && wanted.selector === undefined && wanted.cursor === undefined;
    if (searching) outer.closedFrames = await script.run('closedFrames', [], { frameId });
    if (outer.closedFrames.length === 0 || depth >= MAX_DEPTH) return outer;
    const lines = outer.text.split('\n');
    const whole = { ...outer, closedFrames: outer.closedFrames.slice(MAX_FRAMES) };
    for (const ref of outer.closedFrames.slice(0, MAX_FRAMES)) {
      const budget = wanted.budget - lines.join('\n').length;
      const child = budget >= MIN_BUDGET ? await script.frameIn(ref) : undefined;
      const inner =
        child && (await stitch({ view: wanted.view, query: wanted.query, budget }, child, depth + 1).catch(ignore));
      if (!inner) {
        whole.closedFrames.push(ref);
        continue;
      }
      whole.closedFrames.push(...inner.closedFrames);
      if (whole.matches === 0 && inner.matches) lines.length = 0;
      if (inner.matches !== undefined) whole.matches = (whole.matches ?? 0) + inner.matches;
      if (inner.text && inner.matches !== 0) insertUnder(lines, ref, inner);
    }
    return { ...whole, text: lines.filter(Boolean).join('\n') };
  }

  return stitch(request, script.frameOf(request.selector), 0);
}

function insertUnder(lines: string[], ref: string, inner: Snapshot): void {
  const ownLine = new RegExp(`^\\s*iframe\\b.* ${ref}\\b`);
  let index = lines.findIndex((line) => ownLine.test(line));
  if (index < 0) index = lines.push(`iframe ${ref}`) - 1;
  const indent = `${/^\s*/.exec(lines[index] ?? '')?.[0]}  `;
  const added = [...inner.text.split('\n'), ...(inner.cursor ? ['… more in this frame: use query'] : [])];
  lines.splice(index + 1, 0, ...added.map((line) => indent + line));
}

/** Whether it shows in a cross-origin frame, as it then does in a snapshot. Looking stops no busy script. */
export async function showsInFrames(script: PageScript, { selector, text }: Sought): Promise<boolean> {
  const options = { yieldsAfterMs: 0 };
  async function search(scope: string | undefined, outer: string | undefined, depth: number): Promise<boolean> {
    const refs = await script.run('closedFrames', [scope], { ...options, frameId: outer }).catch(ignore);
    for (const ref of refs?.slice(0, MAX_FRAMES) ?? []) {
      const frameId = await script.frameIn(ref, options);
      if (frameId === undefined) continue;
      if (await script.run('shows', [text ? { text } : { selector }], { ...options, frameId }).catch(ignore))
        return true;
      if (depth < MAX_DEPTH && (await search(undefined, frameId, depth + 1))) return true;
    }
    return false;
  }
  // CSS is written for the app's own markup, and a ref names its frame.
  if (!script.hasFrames || (!text && ['css', 'ref'].includes(parseSelector(selector ?? '').kind))) return false;
  return search(text ? selector : undefined, script.frameOf(selector), 1);
}
