import { roleOf } from '../../core/file-roles.ts';
import { isObject, tryParseJson } from '../../core/json.ts';

export interface TextChange {
  path: string;
  /** Empty for a new file. */
  before: string;
  /** Empty for a deleted file. */
  after: string;
}

const TEST_CASE =
  /(?<![.\w$])(?:it|test)(?:\.\w+)*\s*[(`]|\b(?:def|function) test|\bfunc Test|#\[(?:\w+::)?[Tt]est\]|^\s*(?:it|test) ['"]/gm;
const ASSERTION =
  /\b(?:expect|assert\w*|refute\w*)\b[ \t]*[(!.]|^\s*(?:assert|refute)\w* |\bt\.(?:Error|Fatal)|\.should\b/gm;
const SKIP =
  /\.(?:skip(?:If)?|only|todo|fixme|fails|failing|runIf)\b|\b(?:x(?:it|test|describe)|f(?:it|describe))\s*[('"]|\b(?:skip|todo|only)['"]?\s*:|\b(?:skip(?:if|Test|Unless)?|xfail|expectedFailure|markTest(?:Skipped|Incomplete))\b|\bt\.Skip|#\[ignore|\/\/go:build/g;
const SUPPRESSION =
  /@ts-(?:ignore|nocheck|expect-error)|(?:es|ox|style)lint-disable|(?:biome|prettier)-ignore|\bnoqa\b|type: *ignore|mypy: *ignore|@phpstan-ignore|phpcs:(?:ignore|disable)|rubocop:disable|\bnolint\b|#!?\[allow\(/g;
const COMMENT = /^[ \t]*(?:\/\/|#(?!\[)).*|^[ \t]*\/\*[\s\S]*?\*\//gm;

/** Files that say what the checks look at, or how strictly. */
const CHECK_SETTINGS =
  /(?:^|\/)(?:(?:vitest|jest|playwright|eslint|oxlint|prettier)\.(?:config|workspace)\.\w+|[tj]sconfig[\w.-]*\.json|\.(?:eslint|oxlint|prettier|mocha|git)(?:rc[\w.]*|ignore)|biome\.jsonc?|(?:phpunit|phpstan|\.?phpcs|pint|\.php-cs-fixer)[\w.-]*|(?:pytest|mypy|tox)\.ini|\.?ruff\.toml|setup\.cfg|\.rspec|\.rubocop\.yml|Makefile)$/;
/** Files that hold such settings among others, and the part of each that does. */
const SETTINGS_WITHIN: [RegExp, (text: string) => unknown][] = [
  [/(?:^|\/)(?:package|composer)\.json$/, manifestSettings],
  [/(?:^|\/)vite\.config\.\w+$/, (text) => /\btest\s*:[\s\S]*/.exec(text)?.[0]],
  [
    /(?:^|\/)(?:pyproject|Cargo)\.toml$/,
    (text) => text.split(/^(?=\[)/m).filter((part) => /^\[+(?:tool|lints|test|lib)/.test(part)),
  ],
];

function manifestSettings(text: string): unknown {
  const manifest = tryParseJson(text.trim());
  return isObject(manifest) ? ['scripts', 'jest', 'eslintConfig', 'prettier'].map((key) => manifest[key]) : undefined;
}

function countOf(text: string, pattern: RegExp): number {
  return text.match(pattern)?.length ?? 0;
}

function changesSettings({ path, before, after }: TextChange): boolean {
  const part = SETTINGS_WITHIN.find(([name]) => name.test(path))?.[1];
  return part ? JSON.stringify(part(before)) !== JSON.stringify(part(after)) : CHECK_SETTINGS.test(path);
}

export function holdsTests({ path, before }: TextChange): boolean {
  return roleOf(path) === 'test' || /#\[cfg\(test\)\]|import\.meta\.vitest/.test(before);
}

/** How a change would quiet a check without mending the code, if it would: `skips a test in a.test.ts`. */
export function evasionIn(change: TextChange): string | undefined {
  const { path, before, after } = change;
  const growth = (pattern: RegExp): number => countOf(after, pattern) - countOf(before, pattern);
  const loses = (pattern: RegExp): boolean =>
    countOf(after.replace(COMMENT, ''), pattern) < countOf(before.replace(COMMENT, ''), pattern);
  if (holdsTests(change) && before !== '') {
    if (loses(TEST_CASE)) return `removes a test from ${path}`;
    if (growth(SKIP) > 0) return `skips a test in ${path}`;
    if (loses(ASSERTION)) return `removes an assertion from ${path}`;
  }
  if (growth(SUPPRESSION) > 0) return `silences a check with a comment in ${path}`;
  return changesSettings(change) ? `changes the checks' settings in ${path}` : undefined;
}
