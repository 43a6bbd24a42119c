import type { App } from '../../core/app.ts';
import { BoundedMap } from '../../core/bounded-map.ts';
import { textOf } from '../../core/files.ts';
import type { Frame } from '../../core/frame.ts';
import { SourceLocator, type Trace } from './source-locator.ts';
import { isServed } from './source-paths.ts';

/** The source at a traced position. */
interface Spot {
  before: string;
  word: string;
}

const THROWS_KEPT = 200;

/** An edit within the line, such as `findMany` for `findFirst`, can fail in the same way at the same place. */
function mayBeSame(then: Spot, now: Spot | undefined): boolean {
  return then.word === now?.word || (then.before === now?.before && then.before.trim() !== '');
}

/**
 * A server may run on in a module that its bundler has rebuilt, and the new source map then leads to an innocent line.
 * That is known by a message and a stack that have been seen before, and that now lead to quite other code.
 */
export class EarlierThrows {
  private readonly seen = new BoundedMap<string, { trace: Trace; spot: Spot }>(THROWS_KEPT);

  constructor(private readonly app: App) {}

  /** `trace` is where the stack leads now. */
  asItRan(message: string, stack: Frame[], trace: Trace): Trace {
    const locator = this.app.use(SourceLocator);
    const own = stack.filter(({ location }) => !location.startsWith('node:') && !locator.isForeign(location));
    // What a page has loaded is mapped as it was loaded.
    if (!own[0]?.column || isServed(own[0].location) || trace.ran) return trace;
    // React numbers each copy of a server's frame that it makes in the page.
    const key = JSON.stringify([message, own.map((at) => [at.location.replace(/\?\d+$/, ''), at.line, at.column])]);
    const [earlier, spot] = [this.seen.get(key), this.spotOf(trace)];
    if (earlier && !mayBeSame(earlier.spot, spot)) return { ...earlier.trace, ran: 'earlier' };
    if (spot) this.seen.set(key, { trace, spot });
    return trace;
  }

  private spotOf({ file, line, column }: Trace): Spot | undefined {
    const source = file === undefined ? undefined : this.app.workspace.find(file);
    const text = source && line && textOf(source.absolute)?.split('\n', line)[line - 1];
    if (!text || !column) return undefined;
    return { before: text.slice(0, column - 1), word: /^\W*\w*/.exec(text.slice(column - 1))?.[0] ?? '' };
  }
}
