import type { App } from '../../core/app.ts';
import { textOf } from '../../core/files.ts';
import { clip } from '../../core/text.ts';
import { parseStack } from '../../errors/frames/javascript.ts';
import { SourceLocator, type Trace } from '../../errors/source-maps/source-locator.ts';

/** React gives no place for one that reads neither props nor hooks. It may be the user's, so its parent is not blamed. */
const UNPLACED_COMPONENT = /^\s*at (?!Suspense$)[A-Z]\w*$/;
const END_OF_COMPONENT = /^\}[);]*\s*$/;

/**
 * React 18's stack names an element, and then its parents, each at the start of its function. The place is the nearest
 * parent that is the user's, and in it the element's tag if only one fits.
 */
export async function traceParents(app: App, stack: string): Promise<Trace> {
  const [element = '', ...parents] = stack.trim().split('\n');
  const unplaced = parents.findIndex((entry) => UNPLACED_COMPONENT.test(entry));
  const frames = parseStack(parents.slice(0, unplaced < 0 ? undefined : unplaced).join('\n'));
  const component = await app.use(SourceLocator).trace(frames, undefined, 0);
  const { file, line: start = 1, function: name } = component;
  const source = file && app.workspace.find(file);
  if (!source) return {};

  const rest = (textOf(source.absolute) ?? '').split('\n').slice(start - 1);
  const end = rest.findIndex((text) => END_OF_COMPONENT.test(text));
  const tag = new RegExp(`<${/^at ([\w-]+)/.exec(element)?.[1]}(?![\\w.-])`);
  const [only, ...others] = rest
    .slice(0, end < 0 ? undefined : end)
    .flatMap((text, index) => (tag.test(text) ? { line: start + index, excerpt: clip(text.trim(), 200) } : []));
  return { file, function: name, ...(others.length === 0 && only) };
}
