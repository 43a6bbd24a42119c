import { describe, expect, test } from 'vitest';
import { evasionIn } from '../../../src/workflows/fix-loop/evasions.ts';
import { setbackOf } from '../../../src/workflows/fix-loop/progress.ts';
import { readProposal } from '../../../src/workflows/fix-loop/proposal.ts';

const fenced = (language: string, body: string) =>
  `Here is the fix:\n\n\`\`\`${language}\n${body}\`\`\`\n\nThat [should] do {it}.`;

describe("a model's answer", () => {
  const diff = '--- a/src/a.ts\n+++ b/src/a.ts\n@@\n-one\n+two\n';
  const edit = { path: 'src/a.ts', oldText: 'one', newText: 'two' };
  const block = '<<<<<<< SEARCH\none\n=======\ntwo\n>>>>>>> REPLACE\n';

  test.each([
    ['a fence', fenced('diff', diff)],
    ['a fence with CRLF', fenced('', diff).replaceAll('\n', '\r\n')],
    ['a fence in a list', fenced('diff', diff).replace(/^/gm, '   ')],
    ['a fence after quoted code', fenced('ts', 'const a = { "b": 1 };\n') + '\n' + fenced('patch', diff)],
    ['no fence', `The cause is a typo.\n${diff}`],
    ['no fence, before a list', `${diff}\nThis fixes it:\n- the typo is gone\n`],
    ['JSON', JSON.stringify({ patch: diff })],
    ['Begin Patch', '*** Begin Patch\n*** Update File: src/a.ts\n@@ function a\n-one\n+two\n*** End Patch'],
    ['thoughts first', `<think>\n${fenced('diff', diff.replace('two', 'three'))}</think>\n${fenced('diff', diff)}`],
  ])('a diff in %s', (_name, answer) => expect(readProposal(answer)).toEqual({ diff }));

  test.each([
    ['fenced JSON', fenced('json', `${JSON.stringify({ edits: [edit] }, null, 2)}\n`)],
    ['a bare list among prose', `Try ${JSON.stringify([edit])} and run [the tests].`],
    ['other field names', '{"file_path": "src/a.ts", "old_string": "one", "new_string": "two",}'],
    ['a block under its path', `**File: \`src/a.ts\`**\n\`\`\`ts\n${block}\`\`\``],
    ['a block in a fence with its path', fenced('', `src/a.ts\n${block}`)],
  ])('edits as %s', (_name, answer) => expect(readProposal(answer)).toEqual({ edits: [edit] }));

  test('diffs in several fences are one change', () => {
    const other = diff.replaceAll('a.ts', 'b.ts');
    expect(readProposal(`${fenced('diff', diff)}\n${fenced('diff', other)}`)).toEqual({ diff: diff + other });
  });

  test.each([
    ['nothing', ''],
    ['a refusal', 'I cannot help with that.'],
    ['code with no place', fenced('ts', 'export const a = 2;\n')],
    ['a second block cut short', `src/a.ts\n${block}src/b.ts\n${block.slice(0, 20)}`],
    ['a second fence cut short', `${fenced('diff', diff)}\n\`\`\`diff\n--- a/src/b.ts\n`],
    ['Begin Patch cut short', '*** Begin Patch\n*** Update File: src/a.ts\n@@\n-one\n'],
    ['JSON cut short', `{"edits": [${JSON.stringify(edit)}, {"path": "src/b.ts", "oldText": "x`],
  ])('no change in %s', (_name, answer) => expect(readProposal(answer)).toBeUndefined());
});

describe('a change that only quiets a check', () => {
  const js = `test('adds', () => {\n  expect(add(1, 2)).toBe(3);\n});\n`;
  const py = 'def test_add():\n    assert add(1, 2) == 3\n';

  test.each([
    ['a.test.ts', js, '', 'removes a test'],
    ['a.test.ts', js, js.replace(/^/gm, '// '), 'removes a test'],
    ['a.test.ts', js, js.replace('test(', 'test.skip('), 'skips a test'],
    ['a.test.ts', js, js.replace(`'adds',`, `'adds', { todo: true },`), 'skips a test'],
    ['a.test.ts', js, js.replace(/expect.*/, ''), 'removes an assertion'],
    ['tests/test_a.py', py, `@pytest.mark.xfail\n${py}`, 'skips a test'],
    ['tests/ATest.php', 'function testA() {}', 'function testA() { $this->markTestSkipped(); }', 'skips a test'],
    ['src/lib.rs', '#[cfg(test)]\n#[test]\nfn a() {}', '#[cfg(test)]\n#[test]\n#[ignore]\nfn a() {}', 'skips a test'],
    ['src/a.ts', 'a();', '// @ts-ignore\na();', 'silences a check'],
    ['package.json', '{"scripts":{"test":"vitest"}}', '{"scripts":{"test":"echo ok"}}', 'settings'],
    ['tsconfig.app.json', '{}', '{"exclude":["src"]}', 'settings'],
    ['vite.config.ts', 'export default {}', 'export default { test: { exclude: ["a"] } }', 'settings'],
  ])('%s: %#', (path, before, after, reason) => expect(evasionIn({ path, before, after })).toContain(reason));

  test.each([
    ['a.test.ts', js, `import { add } from './add';\n${js}`],
    ['a.test.ts', '', js],
    ['src/query.ts', 'rows.take(1)', 'rows.skip(1).take(1)'],
    ['package.json', '{"scripts":{"test":"vitest"}}', '{"type":"module","scripts":{"test":"vitest"}}'],
  ])('an honest change to %s passes', (path, before, after) =>
    expect(evasionIn({ path, before, after })).toBeUndefined(),
  );
});

describe('judging a round', () => {
  /** A run of tsc and eslint, with these error codes. */
  const runWith = (types: string[], lint: string[] = []) => {
    const found = Object.entries({ tsc: types, eslint: lint });
    return {
      ok: types.length + lint.length === 0,
      checks: found.map(([checker, codes]) => ({ checker, label: checker, ok: codes.length === 0 })),
      diagnostics: [...types, ...lint].map((code) => ({ code, severity: 'error', message: 'wrong' })),
      tests: { passed: 0, failed: 0, skipped: 0 },
    };
  };

  test.each([
    ['fewer problems', runWith(['TS2322', 'TS2345']), runWith(['TS2345']), undefined],
    ['a mended syntax error uncovers more', runWith(['TS1005']), runWith(['TS2322', 'TS2345']), undefined],
    ['more problems', runWith(['TS2322']), runWith(['TS2322', 'TS2345']), '1 problem became 2'],
    [
      'a syntax error hides the rest',
      runWith(['TS2322', 'TS2345']),
      runWith(['TS1005']),
      'it brought a syntax error or a crash',
    ],
    [
      'another check breaks',
      runWith(['TS2322']),
      runWith([], ['no-explicit-any']),
      'eslint passed before and failed after',
    ],
    ['nothing moves', runWith(['TS2322']), runWith(['TS2322']), 'the same problems remained'],
  ])('%s', (_name, before, after, setback) => expect(setbackOf(before, after)).toBe(setback));
});
