import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { readDjangoTest } from '../../../src/frameworks/django/tests.ts';
import { readMinitest } from '../../../src/frameworks/rails/tests.ts';
import { readRspec } from '../../../src/workflows/checks/checkers/languages/rspec.ts';
import { readBiome } from '../../../src/workflows/checks/checkers/javascript/biome.ts';
import { readEslint } from '../../../src/workflows/checks/checkers/javascript/eslint.ts';
import { readJest } from '../../../src/workflows/checks/checkers/javascript/jest.ts';
import { readOwnReport } from '../../../src/workflows/checks/checkers/javascript/own-report.ts';
import { readOxlint } from '../../../src/workflows/checks/checkers/javascript/oxlint.ts';
import { readPlaywright } from '../../../src/workflows/checks/checkers/javascript/playwright.ts';
import { readPrettier } from '../../../src/workflows/checks/checkers/javascript/prettier.ts';
import { readTsc } from '../../../src/workflows/checks/checkers/javascript/typescript.ts';
import { readCargo } from '../../../src/workflows/checks/checkers/languages/cargo-report.ts';
import { readGoTest } from '../../../src/workflows/checks/checkers/languages/go-test-report.ts';
import { readMypy } from '../../../src/workflows/checks/checkers/languages/mypy.ts';
import { pytestFinding } from '../../../src/workflows/checks/checkers/languages/pytest.ts';
import { readRuff } from '../../../src/workflows/checks/checkers/languages/ruff.ts';
import { readTestTotals } from '../../../src/workflows/checks/checkers/script.ts';
import { parseScript } from '../../../src/workflows/checks/planning/script-text.ts';
import { readJUnit } from '../../../src/workflows/checks/reading/junit.ts';
import { findingsInText, outputExtract } from '../../../src/workflows/checks/reading/plain-output.ts';
import { testFinding } from '../../../src/workflows/checks/reading/test-failure.ts';

const asJUnit = (body: string) => `<testsuite><testcase name="a"><failure>${body}</failure></testcase></testsuite>`;
const asGoEvent = (Output: string) => JSON.stringify({ Action: 'fail', Package: 'm', Test: 'T', Output });

async function readByAll(text: string) {
  const outcome = { ok: false, output: text, stdout: text, report: text };
  const readers = [
    readBiome,
    readEslint,
    readJest,
    readOwnReport,
    readOxlint,
    readPlaywright,
    readPrettier,
    readTsc,
    readMypy,
    readRuff,
    readTestTotals,
    readDjangoTest,
    readMinitest,
    readRspec,
  ];
  const results = [
    ...readers.map((read) => read(outcome)),
    readJest({ report: JSON.stringify({ testResults: [{ status: 'failed', message: text }] }) }),
    readCargo(text, '/app'),
    readGoTest(`${text}\n${asGoEvent(text)}`, 'm'),
    await readJUnit(text),
    await readJUnit(asJUnit(text), pytestFinding),
    { findings: [...findingsInText(text), testFinding({ message: text })] },
  ];
  outputExtract(text);
  parseScript(text);
  return results.flatMap(({ findings }) => findings);
}

const PIECES = [
  ...'\n|\r\n| |    |:|(|)|[|]|{|}|"|\'|/|.|1|12:3|a.ts|a.py|x_test.go|file://|\u001B[31m|\uD83D|%|&#x110000;|&amp;|<|<![CDATA['.split(
    '|',
  ),
  ...'at |Error: |error TS1: |: error: |E   |File "|", line 3|--> |╭─[|● |Expected: |Received: |assert | == |panic: |got |want '.split(
    '|',
  ),
  ...'panicked at |---- t stdout ----\n|  left: |::error title=a,file=|,line=1,endLine=1,col=1,endColumn=1::|[warn] | passed|<testsuite>|</testsuite>'.split(
    '|',
  ),
];
const KEYS =
  'failures testResults assertionResults status message messages stack suites specs tests results errors stats location diagnostics labels span spans reason Action Package Test Output title name';

describe('parsers of tool output', () => {
  const pieces = fc.array(fc.constantFrom(...PIECES), { maxLength: 40 }).map((parts) => parts.join(''));
  const { json } = fc.letrec((tie) => ({
    json: fc.oneof(
      { maxDepth: 5 },
      fc.constantFrom(null, 1, true, 'failed', 'unexpected', 'fail', 'compiler-message', 'constructor'),
      fc.array(tie('json'), { maxLength: 2 }),
      fc.dictionary(fc.constantFrom(...KEYS.split(' ')), tie('json'), { maxKeys: 10 }),
    ),
  }));

  test('take any text and any JSON', async () => {
    const input = fc.oneof(
      pieces,
      fc.string({ unit: 'binary' }),
      json.map((value) => JSON.stringify(value)),
    );
    const property = fc.asyncProperty(input, async (text) => {
      for (const { message } of await readByAll(text)) expect(message).toBeTypeOf('string');
    });
    await fc.assert(property, { seed: 3, numRuns: 1500 });
  });

  // A pattern that backtracks would run into the test's deadline.
  test('get through long repetitions', async () => {
    const unit = fc.array(fc.constantFrom(...PIECES), { minLength: 1, maxLength: 3 }).map((parts) => parts.join(''));
    const property = fc.asyncProperty(pieces, unit, async (start, repeated) => {
      expect(await readByAll(start + repeated.repeat(100_000 / repeated.length))).not.toHaveLength(0);
    });
    await fc.assert(property, { seed: 3, numRuns: 60 });
  });
});

test('a JUnit report is counted through nested suites, and one cut short is not counted', async () => {
  const xml = `<testsuites><testsuite><testsuite>
    <testcase name="a"/><testcase name="b"><skipped/></testcase>
    <testcase name="c &lt; d" classname="App.TaxTest"><error><![CDATA[1 &lt; 2\n\n/app/Tax.php:7]]></error></testcase>
  </testsuite></testsuite></testsuites>`;
  expect(await readJUnit(xml)).toMatchObject({
    tests: { passed: 1, failed: 1, skipped: 1 },
    findings: [{ test: 'TaxTest > c < d', message: '1 &lt; 2', frames: [{ location: '/app/Tax.php', line: 7 }] }],
  });
  expect((await readJUnit(xml.slice(0, 70))).tests).toBeUndefined();
});

test('a script is taken apart only where no shell is needed to understand it', () => {
  expect(parseScript('cross-env A="b c" npx eslint "src/**/*.ts" *.js && tsc')).toEqual([
    { program: 'eslint', args: ['src/**/*.ts', '*.js'], env: { A: 'b c' }, globs: ['*.js'] },
    { program: 'tsc', args: [], env: {}, globs: [] },
  ]);
  for (const text of ['jest || true', 'jest | tee log', 'jest $FLAGS', 'jest "$FLAGS"', 'jest > log']) {
    expect(parseScript(text)).toBeUndefined();
  }
});
