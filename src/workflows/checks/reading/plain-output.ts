import { stripVTControlCharacters } from 'node:util';
import { clip } from '../../../core/text.ts';
import { frameIn } from '../../../errors/frames/any-language.ts';
import type { Finding } from '../../../project/abilities/checker.ts';
import { testFinding } from './test-failure.ts';

// For tools that have no machine format: builds, unknown scripts, a runner that crashed, output that was pasted.

const LONGEST_LINE = 1000;
const MOST_LINES = 20_000;
const LOOK_AROUND = 12;

const FILE = String.raw`(?<file>(?:[A-Z]:|file:)?[^\s:'"][^:'"]{0,300}?\.\w{1,10})`;
const AT = String.raw`:(?<line>\d+)(?::(?<column>\d+))?`;
const LEVEL = String.raw`(?:(?<level>(?:fatal )?error|warning|note)(?:\[(?<code>\w+)\]| (?<number>TS\d+))?: )`;

/** The place and the message on one line: tsc, in both its styles, then gcc, go, mypy, esbuild and many more. */
const SAME_LINE = [
  new RegExp(String.raw`^${FILE}\((?<line>\d+),(?<column>\d+)\): ${LEVEL}(?<message>.+)`),
  new RegExp(String.raw`^(?:(?:\w*Error|vet): |\[[\w:/ -]+\] )*${FILE}${AT}(?::| -) ${LEVEL}?(?<message>.+)`, 'i'),
  new RegExp(String.raw`^(?:\[error\] |\w*Error: )${FILE}: (?<message>.+) \((?<line>\d+):(?<column>\d+)\)$`),
  new RegExp(String.raw`^(?:\[[\w:/ -]+\] )*${FILE} \((?<line>\d+):(?<column>\d+)\): (?<message>.+)`),
];
/** A place under its message: rustc, Rolldown, oxc, SWC, Vite. */
const BELOW = new RegExp(String.raw`^(?:--> |[╭,┌][─-]\[ ?|file: )${FILE}(?:${AT})?(?: ?\])?$`);
/** A place above its message: Next, webpack, ESLint's default style, Biome, Node's syntax errors. */
const ABOVE = new RegExp(
  String.raw`^(?:(?<level>ERROR|WARNING) in )?${FILE}(?:[: ](?<line>\d+)(?::(?<column>\d+))?(?:-\d+)?)?(?::| \S+ ━+)?$`,
);
const STYLISH =
  /^(?<line>\d+):(?<column>\d+) +(?<level>error|warning|✖|⚠):? +(?<message>\S.*?)(?: {2,}(?<code>[\w@/-]+))?$/i;
const UNRESOLVED = /(?:resolve import|Could not resolve) ["'][^"']+["'] from ["'](?<file>[^"']+)["']/;
const THROWN = /^(?:E +|Uncaught |panic: |(?:\w+\.)*\w*(?:Error|Exception)\b[^:]{0,40}: )/;
const SUMMARY = / failed with \d+ errors?:$/;
const HEADLINE = /^(?:(?:error|warning)\b|\[[\w:/ -]+\] |[x×!⚠✘] |\w*Error\b)/i;
/** What Turborepo and pnpm put before each line of a member's output. */
const TASK_PREFIX =
  /^(?:[\w@/.-]+:(?:build|test|lint|type-?check|check-types): |([\w./-]+) (?:build|test|lint|type-?check): )/;
const CODE_FRAME = /^(?:>? *\d* *[|│]|[\^~]+$)/;

type Groups = Partial<Record<string, string>>;

function findingOf({ file, line, column, level = '', code, number, message = '' }: Groups): Finding {
  const isWarning = /^(?:warn|⚠|!)/i.test(level || message.replace(/^\[\w+\] /, ''));
  return {
    file,
    line: Number(line) || undefined,
    column: Number(column) || undefined,
    severity: isWarning ? 'warning' : 'error',
    code: code ?? number ?? /^(?:error|warning)\[(\w+)\]/.exec(message)?.[1],
    message: message.replace(/^(?:(?:error|warning)(?:\[\w+\])?: |[x×!⚠✘] +)/i, ''),
  };
}

function sameLine(line: string): Groups | undefined {
  for (const form of SAME_LINE) {
    const groups = form.exec(line)?.groups;
    if (groups) return /^(?:in \S+|\w*Error)$/.test(groups.message ?? '') ? undefined : groups;
  }
  const unresolved = UNRESOLVED.exec(line)?.groups;
  return (
    unresolved && {
      ...unresolved,
      message: line.replace(/^(?:Error: |\[[\w:-]+\]:? )+/, '').replace(/ from ["'].*/, ''),
    }
  );
}

/** An exception with its trace: under it in JavaScript and Go, above it in Python. */
function thrownAt(lines: string[], index: number): Finding | undefined {
  const nearby = (step: number): string[] => {
    const side =
      step > 0 ? lines.slice(index + 1, index + 60) : lines.slice(Math.max(0, index - 60), index).toReversed();
    const end = side.findIndex((line) => THROWN.test(line) || line.startsWith('Traceback'));
    return end < 0 ? side : side.slice(0, end);
  };
  const above = nearby(-1).filter((line) => /^File "|: in \S+$/.test(line));
  const frames = (above.length > 0 ? above : nearby(1)).flatMap((line) => frameIn(line) ?? []);
  return frames.length > 0 ? { message: (lines[index] ?? '').replace(/^E +/, ''), frames } : undefined;
}

function jestFailureAt(lines: string[], index: number): Finding {
  const [message = ''] = lines
    .slice(index + 1, index + 80)
    .join('\n')
    .split(/^(?:● |FAIL |PASS |Test Suites:)/m);
  return testFinding({ test: lines[index]?.slice(2), message });
}

function findingsAt(lines: string[], index: number): Finding[] {
  const line = lines[index] ?? '';
  const same = sameLine(line);
  if (same) return same.level === 'note' ? [] : [findingOf(same)];
  const below = BELOW.exec(line)?.groups;
  if (below) {
    const before = lines.slice(Math.max(0, index - 3), index).filter(Boolean);
    const message = before.findLast((one) => HEADLINE.test(one)) ?? before.at(-1);
    return message && !/^(?:note|help)\b/.test(message) ? [findingOf({ ...below, message })] : [];
  }
  if (line.startsWith('● ') && !line.startsWith('● Console')) return [jestFailureAt(lines, index)];
  if (SUMMARY.test(line)) return [];
  if (THROWN.test(line)) return [thrownAt(lines, index) ?? []].flat();
  const above = ABOVE.exec(line)?.groups;
  if (!above) return [];
  const rows: Finding[] = [];
  for (let next = index + 1, row; (row = STYLISH.exec(lines[next] ?? '')?.groups); next++) {
    rows.push(findingOf({ ...row, file: above.file }));
  }
  if (rows.length > 0) return rows;
  const after = lines.slice(index + 1, index + LOOK_AROUND).filter((one) => one && !CODE_FRAME.test(one));
  const message = after.slice(0, 2).find((one) => /^× |error|not found|warning|failed/i.test(one) && !ABOVE.test(one));
  const isCertain = above.line !== undefined || above.level !== undefined || line.startsWith('./');
  return message && isCertain ? [findingOf({ ...above, message })] : [];
}

/** npm prefixes nothing, but names a member's folder under the output of its failed script. */
function memberFolders(lines: string[]): (string | undefined)[] {
  let folder: string | undefined;
  return lines
    .toReversed()
    .map((line) => {
      if (/^> (?:\S+@\S+ )?[\w:-]+$/.test(line)) folder = undefined;
      return (folder = /^npm (?:error|ERR!) +(?:at )?location:? (.+)/.exec(line)?.[1] ?? folder);
    })
    .toReversed();
}

/** Whatever looks like a problem at a place. Some of it is not: keep only what points at a real file. */
export function findingsInText(output: string): Finding[] {
  const raw = stripVTControlCharacters(output)
    .split('\n')
    .slice(-MOST_LINES)
    .map((line) => line.slice(0, LONGEST_LINE));
  const lines = raw.map((line) => line.replace(TASK_PREFIX, '').trim());
  const members = memberFolders(lines);
  return lines.flatMap((_, index) => {
    const folder = TASK_PREFIX.exec(raw[index] ?? '')?.[1] ?? members[index];
    const inFolder = (finding: Finding): Finding =>
      folder && finding.file && !/^(?:\/|\w+:)/.test(finding.file)
        ? { ...finding, file: `${folder}/${finding.file}` }
        : finding;
    return findingsAt(lines, index).map(inFolder);
  });
}

const CHATTER = /^(?:> |\$ |npm (?:error|ERR!|warn|notice)|at |ELIFECYCLE|Node\.js v|[{}[\]]|⎯+$)/;

/** The part of a failed command's output most likely to say why: from its first error on, else its end. */
export function outputExtract(output: string, most = 8): string | undefined {
  const all = output.split('\n').filter((line) => line.trim());
  const telling = all.filter((line) => !CHATTER.test(line.trim()));
  const lines = telling.length > 0 ? telling : all.filter((line) => !/^[>{[]/.test(line));
  const first = lines.findIndex((line) => /error\b|\bfailed\b|\bcannot\b/i.test(line));
  const start = first < 0 ? lines.length - most : Math.min(first, lines.length - most);
  const shown = lines.slice(Math.max(0, start)).slice(0, most);
  return shown.map((line) => clip(line.trimEnd(), 240)).join('\n') || undefined;
}
