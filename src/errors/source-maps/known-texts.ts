import { hash } from 'node:crypto';
import { BoundedMap } from '../../core/bounded-map.ts';
import type { Place } from '../../core/diagnostic.ts';
import { statOf } from '../../core/files.ts';
import type { WorkspacePath } from '../../core/workspace.ts';

/** Tells old code from code that a compiler has reworded, by remembering the texts that files are seen to have. */
export class KnownTexts {
  private readonly seen = new BoundedMap<string, true>(1000);

  /** `ran` is the text of the code that ran, and `text` the file's. */
  compare(file: WorkspacePath, ran: string | undefined, text: string): Place['ran'] {
    if (ran === undefined) return undefined;
    const key = `${file.relative} ${hash('sha1', ran)}`;
    if (ran === text) return void this.seen.set(key, true);
    if (this.seen.has(key)) return 'earlier';
    return (statOf(file.absolute)?.ctimeMs ?? 0) > performance.timeOrigin ? 'other' : undefined;
  }
}
