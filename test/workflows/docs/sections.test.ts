import fc from 'fast-check';
import { expect, test } from 'vitest';
import { answer } from '../../../src/workflows/docs/answer.ts';
import { excerptOf } from '../../../src/workflows/docs/excerpt.ts';
import { declarationSections } from '../../../src/workflows/docs/formats/declarations.ts';
import { markdownSections } from '../../../src/workflows/docs/formats/markdown.ts';
import { rstSections } from '../../../src/workflows/docs/formats/rst.ts';
import { keyTerms } from '../../../src/workflows/docs/terms.ts';

const trails = (sections) => sections.map(({ trail }) => trail.join(' > '));

test('Markdown is cut at headings, but not at comments in code', () => {
  const text =
    '---\r\ntitle: Tea\r\n---\r\nBrewing\r\n---\r\n```sh\r\n# boil\r\n```\r\n### `steep()` {.method}\r\n[a](b) `[c](d)`';
  const sections = markdownSections('a.md', text);
  expect(trails(sections)).toEqual(['Tea', 'Tea > Brewing', 'Tea > Brewing > steep()']);
  expect(sections[2]).toMatchObject({ line: 10, text: 'a `[c](d)`' });
});

test('an example that is repeated in JavaScript is given once', () => {
  const [{ text }] = markdownSections('a.md', '```ts switcher\ntyped\n```\n\n```js switcher\nplain\n```\nafter');
  expect(text.split('\n').filter(Boolean)).toEqual(['```ts switcher', 'typed', '```', 'after']);
});

test('reStructuredText is cut at headings and at API entries', () => {
  const text = '###\nTea\n###\n\nPots\n====\n\n.. php:function:: pour($cup)\n\n    Fills it.\n\nCups\n====\n';
  expect(trails(rstSections('a.rst', text))).toEqual(['Tea', 'Tea > Pots', 'Tea > Pots > pour()', 'Tea > Cups']);
});

test('a PHP method is its comment and signature, without its body', () => {
  const text =
    '<?php\nclass Pot\n{\n    /** Fills a cup. */\n    public function pour(int $ml)\n    {\n        spill();\n    }\n}';
  expect(declarationSections('Pot.php', text)[1]).toMatchObject({
    trail: ['Pot', 'pour'],
    line: 4,
    text: '/** Fills a cup. */\npublic function pour(int $ml)',
  });
});

test('a doc comment without stars belongs to its member', () => {
  const text = 'type Options = {\n\t/**\n\tconst example = 1\n\t*/\n\treadonly timeout?: number;\n};';
  expect(trails(declarationSections('a.d.ts', text))).toEqual(['Options', 'Options > timeout']);
});

test.each([
  ['validating', 'validation'],
  ['queries', 'query'],
  ['routes', 'routing'],
  ['logging', 'log'],
  ['set_cookie', 'setCookie'],
])('%s meets %s', (one, other) => expect(keyTerms(one)).toEqual(keyTerms(other)));

test('the section named by the question beats those that only repeat its words', async () => {
  const text = '# Pots\n## Cold Brewing Times\nCold brewing, cold brewing.\n## Cold Brewing\nWait.\n## Lids\nOn top.';
  const question = { query: 'cold brew', limit: 1, maxChars: 10_000 };
  const { results } = await answer(markdownSections('a.md', text), question, ({ file }, line) => `${file}:${line}`);
  expect(results).toEqual([{ title: 'Pots > Cold Brewing', source: 'a.md:5', text: 'Wait.' }]);
});

test('an excerpt keeps to its size and holds the matching line, wherever that is', () => {
  const filler = fc.array(fc.constantFrom('', 'plain words', 'x'.repeat(70), '```'), { maxLength: 80, size: 'max' });
  const property = fc.property(filler, filler, (before, after) => {
    const { text } = excerptOf([...before, 'the kettle', ...after].join('\n'), keyTerms('kettle'), 300);
    expect(text).toContain('the kettle');
    expect(text.length).toBeLessThan(320);
  });
  fc.assert(property, { seed: 7 });
});
