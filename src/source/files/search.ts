import path from 'node:path';
import type { App } from '../../core/app.ts';
import type { Call } from '../../core/call.ts';
import { ToolError } from '../../core/errors.ts';
import { statOf, textOf } from '../../core/files.ts';
import type { Masker } from '../../core/secrets/redactor.ts';
import { isSensitiveFile } from '../../core/secrets/sensitive-files.ts';
import { clip } from '../../core/text.ts';
import { destinationOf, type Workspace, type WorkspacePath } from '../../core/workspace.ts';
import { repositoryRootOf } from '../repository-root.ts';
import { maskFileText, maskKeyLines } from './masking.ts';
import { notFound } from './read.ts';

/** Past this much output the search is stopped: nobody reads on, and counting the rest would cost the whole search. */
const MAX_OUTPUT_BYTES = 1024 * 1024;
const LONGEST_LINE = 4000;
const SHOWN_WIDTH = 200;
const MATCH = /([^\0]+)\0(\d+):(\d+):([^\n]*)\n/gy;
/** A line that may be part of a private key, which only its file can tell. */
const BASE64_LINE = /^[\s"'`#*]{0,40}[A-Za-z0-9+/=]{4,76}(?:\\n)?["'`]?[ +.,\\]{0,3}\r?$/;

export interface SearchRequest {
  query: string;
  regex?: boolean;
  ignoreCase?: boolean;
  glob?: string;
  path?: string;
  limit: number;
}

export interface Match {
  file: string;
  line: number;
  text: string;
}

export interface Found {
  /** The first `limit`, by file and line. */
  matches: Match[];
  /** Matching lines, and the files that hold them. At least that many where the search was `stopped`. */
  total: number;
  files: number;
  stopped: boolean;
  /** What ripgrep could not search, in its own words. */
  warning?: string;
}

type RawMatch = Match & { column: number };

function ignoreOptions({ root, kinds }: Workspace): string[] {
  // Below the root a `vendor` folder may be source, as Laravel's resources/views/vendor is.
  const foreign = [...kinds.foreignFolders].map((name) => `--glob=!${name === 'vendor' ? '/vendor' : name}`);
  if (repositoryRootOf(root.absolute)) return foreign;
  const own = statOf(path.join(root.absolute, '.gitignore'))?.isFile() ? ['--ignore-file=.gitignore'] : [];
  return [...foreign, '--no-require-git', '--no-ignore-parent', ...own];
}

function argumentsOf({ query, regex, ignoreCase, glob }: SearchRequest, workspace: Workspace): string[] {
  return [
    ...'--no-config --hidden --null --with-filename --no-heading --column --color=never --path-separator=/'.split(' '),
    `--max-columns=${LONGEST_LINE}`,
    '--max-columns-preview',
    ...(regex ? ['--engine=auto', '--crlf'] : ['--fixed-strings']),
    ...(ignoreCase ? ['--ignore-case'] : []),
    ...(query.includes('\n') || (regex && query.includes('\\n')) ? ['--multiline'] : []),
    ...(glob ? [`--glob=${glob.replace(/^\.\//, '')}`] : []),
    ...ignoreOptions(workspace),
    `--regexp=${query}`,
  ];
}

function parseMatches(output: string): RawMatch[] {
  // Ripgrep notes a binary file on a line of its own, which would run into the next file's name.
  const records = output.replace(
    /^[^\n]*: (?:WARNING: stopped searching )?binary file [^\n\0]*\(found "\\0" byte[^\n]*\n/gm,
    '',
  );
  const matches: RawMatch[] = [];
  let [name, file, isHidden] = ['', '', false];
  for (const [, spelled = '', line, column, text = ''] of records.matchAll(MATCH)) {
    if (spelled !== name) [name, file, isHidden] = [spelled, spelled.replace(/^\.\//, ''), isSensitiveFile(spelled)];
    if (!isHidden) matches.push({ file, line: Number(line), column: Number(column), text });
  }
  return matches;
}

/** Masks before it clips, because half a secret would not be recognised. */
function shownText({ text, column }: RawMatch, masker: Masker): string {
  if (column > LONGEST_LINE - SHOWN_WIDTH) return `(at column ${column} of a very long line)`;
  const masked = masker.text(maskKeyLines(text)).trimEnd();
  if (masked.trimStart().length <= SHOWN_WIDTH) return masked.trimStart();
  const before = masker.text(
    Buffer.from(text)
      .subarray(0, column - 1)
      .toString(),
  );
  const from = Math.max(0, before.length - SHOWN_WIDTH / 4);
  return (from > 0 ? '…' : '') + clip(masked.slice(from).trimStart(), SHOWN_WIDTH);
}

function searchedPlace({ workspace }: App, input = '.'): WorkspacePath {
  const place = workspace.openable(input);
  if (workspace.isSensitive(place)) throw new ToolError(`${place.relative} may hold secrets, and is never searched.`);
  const stats = statOf(place.absolute);
  if (!stats) throw notFound(place);
  if (!stats.isFile() && !stats.isDirectory()) throw new ToolError(`${place.relative} is not a file or folder.`);
  // By its real name, which is what tells a sensitive folder.
  return workspace.openable(destinationOf(place.absolute));
}

export async function searchCode(app: App, request: SearchRequest, call: Call): Promise<Found> {
  const { workspace, runner } = app;
  const place = searchedPlace(app, request.path);
  const { rgPath } = await import('@vscode/ripgrep');
  const isBare = place.relative === '.' || path.isAbsolute(place.relative);
  const args = [...argumentsOf(request, workspace), '--', isBare ? place.relative : `./${place.relative}`];
  const options = { captureBytes: MAX_OUTPUT_BYTES, unlisted: true };
  const { stdout, exitCode, reason, job } = await runner.run(
    { program: rgPath, args, cwd: workspace.root },
    call,
    options,
  );
  const complaint = exitCode === 2 ? clip(job.output.lines({ stream: 'stderr' }).slice(0, 8).join('\n'), 600) : '';
  if (/regex|PCRE2|error parsing glob/.test(complaint) && stdout.length === 0) {
    throw new ToolError(
      `${complaint.replace(/^rg: |^regex could not[^~]*~+\n/, '')}\nCorrect the pattern. Without regex: true, query is plain text.`,
    );
  }
  const output = stdout.toString();
  const all = parseMatches(output);
  const masker = app.redactor.masker('source');
  const maskedLines = new Map<string, string[]>();
  const inItsFile = ({ file, line, text }: RawMatch): string => {
    const found = BASE64_LINE.test(text) && workspace.find(file);
    if (!found) return text;
    if (!maskedLines.has(file))
      maskedLines.set(file, maskFileText(workspace, found, textOf(found.absolute) ?? '').split('\n'));
    return maskedLines.get(file)?.[line - 1] ?? text;
  };
  const matches = all
    .toSorted((a, b) => (a.file === b.file ? a.line - b.line : a.file < b.file ? -1 : 1))
    .slice(0, request.limit)
    .map((match) => ({
      file: match.file,
      line: match.line,
      text: shownText({ ...match, text: inItsFile(match) }, masker),
    }));
  const binary =
    all.length === 0 && output.includes('binary file matches') ? `${place.relative} is binary and holds a match.` : '';
  const files = new Set(all.map(({ file }) => file)).size;
  return {
    matches,
    total: all.length,
    files,
    stopped: reason !== undefined,
    warning: complaint || binary || undefined,
  };
}
