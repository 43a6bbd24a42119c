import { isUtf8 } from 'node:buffer';
import type { App } from '../../core/app.ts';
import { ToolError } from '../../core/errors.ts';
import { MASK } from '../../core/secrets/patterns.ts';
import { counted } from '../../core/text.ts';
import { maskFileText } from '../files/masking.ts';
import type { FileDiff } from './write-diff.ts';

function assertNoMassDeletion(diffs: FileDiff[], { settings }: App): void {
  const files = diffs.filter(({ after }) => !after).length;
  if (files > settings.maxDeletedFiles) {
    throw new ToolError(
      `Refused: this would delete ${counted(files, 'file')}, and the limit is ${settings.maxDeletedFiles}. ` +
        'If that is meant, ask the user to delete them or to raise --max-deleted-files.',
    );
  }
  const lines = diffs.reduce((sum, { removed }) => sum + removed, 0);
  if (lines > settings.maxDeletedLines && diffs.every(({ added }) => added === 0)) {
    throw new ToolError(
      `Refused: this would delete ${counted(lines, 'line')} and add none, and the limit is ${settings.maxDeletedLines}. ` +
        'If that is meant, ask the user to delete them or to raise --max-deleted-lines.',
    );
  }
}

/** A file may already hold the mask's text, as a logger's settings do, and stays editable. */
function writesMask({ file, before, after }: FileDiff, app: App): boolean {
  if (!after?.bytes.includes(MASK)) return false;
  const [old, now] = [before?.bytes.toString() ?? '', after.bytes.toString()];
  if (now.split(MASK).length > old.split(MASK).length) return true;
  const holdsSecrets = app.redactor.masker('source').text(maskFileText(app.workspace, file, old)) !== old;
  const known = new Set(old.split('\n'));
  return holdsSecrets && now.split('\n').some((line) => line.includes(MASK) && !known.has(line));
}

/** A reply shows U+FFFD for each byte that is not UTF-8. Written back, that sign takes the letter's place. */
function losesLetters({ before, after }: FileDiff): boolean {
  return Boolean(
    before && after?.bytes.includes('\uFFFD') && !isUtf8(before.bytes) && !before.bytes.includes('\uFFFD'),
  );
}

/** Refuses what is almost surely a mistake. */
export function assertHarmless(diffs: FileDiff[], app: App): void {
  assertNoMassDeletion(diffs, app);
  const garbled = diffs.find(losesLetters)?.file.relative;
  if (garbled) {
    throw new ToolError(
      `Refused: ${garbled} is not UTF-8, and this would write \uFFFD in the place of its letters. Edit around them.`,
    );
  }
  const masked = diffs.find((diff) => writesMask(diff, app));
  if (!masked) return;
  throw new ToolError(
    `Refused: this would write the mask ${MASK} into ${masked.file.relative}, where a reply hid a secret. ` +
      'Edit around that line with generate_patch, and leave the secret as it is.',
  );
}
