import { z } from 'zod';
import { counted, lines } from '../../core/text.ts';
import { ChangeSet } from '../../source/edits/change-set.ts';
import { listFolder } from '../../source/files/list.ts';
import { readExcerpt } from '../../source/files/read.ts';
import { searchCode, type Found } from '../../source/files/search.ts';
import { count, flag, word, workspacePath } from '../../toolkit/arguments.ts';
import { defineTool, type Toolset } from '../../toolkit/tool.ts';
import { allowSensitive, appliedText, fileText } from './writing.ts';

const lineNumber = z.int().min(1).optional();
const ENCODING_NOTES = { 'UTF-16': ', UTF-16', unknown: ', not UTF-8 (other bytes show as \uFFFD)' };

const readFile = defineTool({
  name: 'read_file',
  effect: 'read',
  description: 'A text file, or a range of its lines. Secrets are masked.',
  keywords: 'open view show cat source content',
  input: { path: workspacePath, startLine: lineNumber, endLine: lineNumber, allowSensitive },
  shows: 'source',
  run: (request, app) => readExcerpt(app, request),
  text: ({ path, content, startLine, endLine, totalLines, truncated, encoding }) => {
    if (totalLines === 0) return `${path} is empty`;
    const isWhole = startLine === 1 && endLine === totalLines;
    const range = isWhole ? counted(totalLines, 'line') : `lines ${startLine}-${endLine} of ${totalLines}`;
    const next = endLine < totalLines ? `; for the rest, startLine: ${endLine + 1}` : '; the line is cut short';
    return `${path}, ${range}${encoding ? ENCODING_NOTES[encoding] : ''}${truncated ? next : ''}\n${content}`;
  },
});

const writeFile = defineTool({
  name: 'write_file',
  effect: 'write',
  description: 'Creates a file, or replaces all of it, with a backup. To change a part, use generate_patch.',
  keywords: 'save overwrite new content',
  input: { path: workspacePath, content: fileText, allowSensitive },
  run: ({ path, content, ...options }, app) =>
    new ChangeSet(app, options).write(path, content).apply({ label: 'write_file' }),
  text: appliedText,
});

const listDir = defineTool({
  name: 'list_dir',
  effect: 'read',
  description: 'The files and folders in a folder, without those that git ignores.',
  keywords: 'directory tree ls browse structure',
  input: { path: workspacePath.default('.'), depth: count(1, 20), includeIgnored: flag },
  shows: 'source',
  run: ({ path, depth, includeIgnored = false }, app) => listFolder(app.workspace, path, depth, includeIgnored),
  text: ({ path, entries, ignored, omitted }) =>
    lines(
      `${path === '.' ? 'The workspace' : `${path}/`}: ${counted(entries.length, 'entry', 'entries')}` +
        (ignored > 0 ? `, and ${ignored} ignored (includeIgnored: true)` : '') +
        (omitted > 0 ? `; at least ${omitted} more did not fit, so list a subfolder` : ''),
      entries.map((entry) => {
        const names = entry.path.slice(path === '.' ? 0 : path.length + 1).split('/');
        return '  '.repeat(names.length - 1) + names.at(-1) + { file: '', directory: '/', link: ' (link)' }[entry.type];
      }),
    ),
});

function foundText({ matches, total, files, stopped, warning }: Found): string {
  if (total === 0 && !stopped)
    return warning ? `No matching line. ${warning}` : 'No match. Ignored, binary and sensitive files are not searched.';
  const counts = `${stopped ? 'At least ' : ''}${counted(total, 'match', 'matches')} in ${counted(files, 'file')}`;
  const cut =
    stopped || matches.length < total ? `; ${matches.length} shown. Narrow with path or glob, or raise limit.` : '';
  return lines(
    counts + cut,
    matches.map(({ file, line, text }) => `${file}:${line}: ${text}`),
    warning,
  );
}

const search = defineTool({
  name: 'search_code',
  effect: 'read',
  description: "Finds text or a regular expression in the project's files, with ripgrep.",
  keywords: 'grep rg usages references occurrences where string',
  input: {
    query: word,
    regex: flag,
    ignoreCase: flag,
    glob: word.optional().describe('Such as *.tsx, src/**/*.css or !*.test.ts'),
    path: workspacePath.optional(),
    limit: count(50, 1000),
  },
  shows: 'source',
  run: (request, app, call) => searchCode(app, request, call),
  text: foundText,
});

export const files: Toolset = { name: 'files', tools: [readFile, writeFile, listDir, search] };
