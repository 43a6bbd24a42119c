import { counted } from '../../core/text.ts';
import type { ChangedFile } from './change-set.ts';

const FILES_SHOWN = 50;

/** One line a file, such as `modified src/a.ts +2 -1`. */
export function changeLines(changes: ChangedFile[]): string[] {
  const shown = changes.slice(0, FILES_SHOWN).map(({ path, action, from, added, removed }) => {
    const counts = (added > 0 ? ` +${added}` : '') + (removed > 0 ? ` -${removed}` : '');
    return `${action} ${from ? `${from} -> ` : ''}${path}${counts}`;
  });
  const rest = changes.length - shown.length;
  return rest > 0 ? [...shown, `and ${counted(rest, 'more file')}`] : shown;
}
