import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ToolError } from '../../src/core/errors.ts';
import { applyHunks } from '../../src/source/edits/apply-hunks.ts';
import { parsePatch } from '../../src/source/edits/parse-patch.ts';
import { maskKeyLines } from '../../src/source/files/masking.ts';

const HEAD = '--- a/f\n+++ b/f\n';

function apply(text: string, patch: string) {
  return parsePatch(patch).reduce(
    (now, { hunks }) => applyHunks({ name: 'f', text: now, mask: (shown) => shown }, hunks),
    text,
  );
}

/** Runs the work, and lets only a ToolError pass. */
function survives(work: () => unknown) {
  try {
    work();
    return 'done';
  } catch (error) {
    if (error instanceof ToolError) return 'refused';
    throw error;
  }
}

test.each([
  ['wrong counts and line numbers', `${HEAD}@@ -70,9 +70,1 @@\n a\n-b\n+B\n c\n`],
  ['counts that are too small', `${HEAD}@@ -1 +1 @@\n a\n-b\n+B\n`],
  ['counts that are too large', `${HEAD}@@ -1,4 +1,5 @@\n a\n-b\n+B\n c`],
  ['counted context that is left out', `${HEAD}@@ -1,3 +1,3 @@\n a\n-b\n+B\n`],
  ['no line numbers', `${HEAD}@@ ... @@\n a\n-b\n+B`],
  ['no hunk header', `${HEAD} a\n-b\n+B\n`],
  ['a fence with prose around it', `Here:\n\`\`\`diff\n${HEAD}@@\n-b\n+B\n\`\`\`\n- renames b\n`],
  ['prose after it', `${HEAD}@@\n-b\n+B\n\nThat renames it.\n  Done.\n`],
  ['context that lost its space', `${HEAD}@@\na\n-b\n+B\n c\n\n-d\n+d\n`],
  ['trailing spaces in its context', `${HEAD}@@\n a  \n-b\n+B\n`],
  ['hunks out of order that share context', `${HEAD}@@\n c\n \n-d\n+d\n@@\n-b\n+B\n c\n`],
  ['CRLF throughout', `${HEAD}@@\n a\n-b\n+B\n`.replaceAll('\n', '\r\n')],
  ['an envelope', '*** Begin Patch\n*** Update File: f\n@@\n a\n-b\n+B\n*** End Patch\n'],
  ['a mail signature', `Subject: x\n---\n f | 2 +-\n\n${HEAD}@@ -2 +2 @@\n-b\n+B\n-- \n2.39.5\n\n`],
])('a diff with %s applies', (_, patch) => {
  expect(apply('a\nb\nc\n\nd\n', patch)).toBe('a\nB\nc\n\nd\n');
});

test.each([
  ['CRLF', 'a\r\nb\r\n', 'a\r\nB\r\nC\r\n'],
  ['mixed endings', 'z\na\r\nb\r\ny\n', 'z\na\r\nB\r\nC\r\ny\n'],
  ['a BOM', '\xef\xbb\xbfa\nb\n', '\xef\xbb\xbfa\nB\nC\n'],
  ['no final newline', 'a\r\nb', 'a\r\nB\r\nC'],
])('a plain diff keeps the ways of a file with %s', (_, before, after) => {
  expect(apply(before, `${HEAD}@@\n a\n-b\n+B\n+C\n`)).toBe(after);
});

test('line numbers choose among equal places only where the counts are right', () => {
  expect(apply('x\nx\nx\n', `${HEAD}@@ -2 +2 @@\n-x\n+y\n`)).toBe('x\ny\nx\n');
  expect(() => apply('x\nx\nx\n', `${HEAD}@@ -2,4 +2,4 @@\n-x\n+y\n`)).toThrow(
    'hunk 1 (@@ -2,4 +2,4 @@) matches more than one place (lines 1, 2, 3)',
  );
});

test.each([
  ['@@\n-a\n+A\n@@\n b\n-see\n+C\n', /hunk 2 does not match[^]*line 3: "see"[^]*3 \| c/],
  ['@@\n+new\n', /no context/],
  ['@@ -1,3 +1,3 @@\n-a\n[cut: 20 more characters; read_more]', /cut short/],
  ['@@\n-a\n+A\n@@\n-a\n+B\n', /as an earlier hunk does/],
  ['@@\n a\n+b\n', /already in the file/],
  ['@@\n-a\n+A\n...\n-c\n+C\n', /does not match/],
])('%j is refused', (hunks, message) => {
  expect(() => apply('a\nb\nc\n', HEAD + hunks)).toThrow(message);
});

test.each([
  ['a line of a counted hunk', `${HEAD}@@ -1,3 +1,3 @@\n a\n-b\n+const tot`],
  ['the last line of a counted hunk', `${HEAD}@@ -2 +2 @@\n-b\n+const tot`],
  ['a line of a hunk without numbers', `${HEAD}@@\n a\n-b\n+send(total, ta`],
  ['an addition to a hunk without numbers', `${HEAD}@@\n c\n+return tot`],
  ['a hunk, after its removals', `${HEAD}@@ -1,3 +1,3 @@\n a\n-b\n`],
  ['a hunk, before a note', `${HEAD}@@ -1,3 +1,5 @@\n a\n-b\n+B\n... (truncated)\n`],
  ['the header of a hunk', `${HEAD}@@\n-a\n+A\n@@ -3`],
  ['the first line of a hunk', `${HEAD}@@\n-a\n+A\n@@ -3 +3 @@\n`],
  ['the names of a new file', `${HEAD}@@\n-a\n+A\n--- /dev/null\n+++ b/g\n`],
  ['a fence', `\`\`\`diff\n${HEAD}@@\n-a\n+A\n`],
  ['an envelope', '*** Begin Patch\n*** Update File: f\n@@\n-a\n+A\n'],
])('a diff that is cut off in %s is refused', (_, patch) => {
  expect(() => apply('a\nb\nc\n', patch)).toThrow('cut short');
});

test('any jumble of diff lines is applied or refused, and never crashes', () => {
  const pieces = [
    ...'--- a/f|+++ b/f|--- /dev/null|+++ /dev/null|diff --git a/f b/f|diff --git "a/\\303|diff --git |--- |+++ "'.split(
      '|',
    ),
    ...'@@|@@ -1,2 +1,2 @@|@@ -0,0 +1 @@|@@ -999999999,0 +1 @@|@@ -1,99999999999 +1 @@|\\ No newline|```|-- |2.0'.split(
      '|',
    ),
    ...' a| b|-a|-b|+a|+c|-|+| ||\r|rename from f|rename to|new file mode 100755|GIT binary patch|*** Move to: g'.split(
      '|',
    ),
  ];
  const line = fc.oneof(
    { weight: 12, arbitrary: fc.constantFrom(...pieces) },
    { weight: 1, arbitrary: fc.string({ unit: 'binary' }) },
  );
  const outcomes = { done: 0, refused: 0 };
  const property = fc.property(
    fc.constantFrom('', HEAD),
    fc.array(line, { maxLength: 14 }),
    fc.constantFrom('', 'a', 'a\nb\n', 'a\r\na\r\n'),
    fc.boolean(),
    (head, lines, text, isFenced) => {
      const patch = head + lines.join('\n');
      outcomes[survives(() => apply(text, isFenced ? `~~~\n${patch}\n~~~` : patch))]++;
    },
  );
  fc.assert(property, { seed: 3, numRuns: 5000 });
  expect(outcomes.done).toBeGreaterThan(500);
  expect(outcomes.refused).toBeGreaterThan(500);
});

// At these sizes quadratic work takes minutes, so the test's deadline catches it.
const MANY = 60_000;
const numbered = (make: (index: number) => string) => Array.from({ length: MANY }, (_, index) => make(index)).join('');

test.each([
  [
    'hunks without numbers',
    () =>
      apply(
        numbered((n) => `${n}\n`),
        HEAD + numbered((n) => `@@\n-${n}\n+x\n`),
      ),
    'done',
  ],
  [
    'equal lines that nearly match',
    () => apply('x\ny\n'.repeat(MANY), `${HEAD}@@\n${' x\n y\n'.repeat(MANY / 2)}-y\n`),
    'refused',
  ],
  ['file headers', () => parsePatch(`diff --git a/f b/f\n${HEAD}`.repeat(MANY) + '@@\n+a\n'), 'done'],
  ['blank lines', () => parsePatch(`${HEAD}@@\n${'\n'.repeat(4 * MANY)}+a\n`), 'done'],
  [
    'characters in a header',
    () => parsePatch(`diff --git ${'" \\'.repeat(4 * MANY)}\n${HEAD}@@ ${' -1'.repeat(4 * MANY)}\n+a\n`),
    'done',
  ],
  [
    'characters that look like a key',
    () => maskKeyLines(`PRIVATE KEY\n${'aB+'.repeat(4 * MANY)}\n${' '.repeat(4 * MANY)}`),
    'done',
  ],
])('very many %s take linear time', (_, work, outcome) => {
  expect(survives(work)).toBe(outcome);
});
