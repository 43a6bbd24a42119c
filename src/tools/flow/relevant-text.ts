import { counted, lines } from '../../core/text.ts';
import { viewText, type FileView } from '../../workflows/fix-loop/file-views.ts';
import type { RelevantFiles } from '../../workflows/fix-loop/relevant-files.ts';

export function unreadText(unread: number): string | false {
  return unread > 0 && `${counted(unread, 'file')} not searched: the workspace is too big. Narrow it with package.`;
}

export function noMatchText(searched: number): string {
  return `None of ${counted(searched, 'file')} has the task's words. Use words from the code or the page.`;
}

function isOpened({ totalLines, problem }: FileView): boolean {
  return totalLines !== undefined || problem !== undefined;
}

function isPartial({ totalLines = 0, excerpts }: FileView): boolean {
  return excerpts.reduce((sum, { startLine, endLine }) => sum + endLine - startLine + 1, 0) < totalLines;
}

export function relevantFilesText({ files, searched, unread }: RelevantFiles): string {
  if (files.length === 0) return lines(noMatchText(searched), unreadText(unread));
  const named = files.filter((file) => !isOpened(file));
  return lines(
    files.filter(isOpened).map(viewText),
    named.length > 0 && '== Also related, not shown',
    named.map(({ path, reasons }) => (reasons.length > 0 ? `${path} (${reasons.join('; ')})` : path)),
    files.some(isPartial) && 'For lines not shown: read_file {path, startLine, endLine}',
    unreadText(unread),
  );
}
