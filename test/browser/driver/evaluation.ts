import { beforeAll, describe, expect, test } from 'vitest';

export function describeEvaluation(tab) {
  describe('evaluate', () => {
    beforeAll(() => tab.visit('<title>Tea</title><p class="note">Hello <b>you</b></p>'));

    test.each([
      ['document.title', '"Tea"'],
      ['{ a: 1, b: [true, null] }', '{"a":1,"b":[true,null]}'],
      ['async () => await Promise.resolve(2)', '2'],
      ['function () { return 3 }', '3'],
      ['const a = 2; a * 2 // twice', '4'],
      ['const a = await Promise.resolve(5);\n({ a })', '{"a":5}'],
      ['const a = await 3\na * 2;', '6'],
      ['if (document.title) return 7; return 0', '7'],
      ['undefined', 'undefined'],
      ['[10n, NaN, new Date(0), /a/g]', '[10n,NaN,"1970-01-01T00:00:00.000Z",/a/g]'],
      ['new Map([["a", new Set([1])]])', 'Map{"a"=>Set[1]}'],
      ['const a = { b: {} }; a.self = a; a.c = a.b; a', '{"b":{},"self":[circular],"c":{}}'],
      ['document.querySelectorAll("p")', '[<p class="note">Hello you</p>]'],
      ['new TypeError("kept")', 'TypeError: kept'],
    ])('%s', async (code, text) => expect(await tab.driver.evaluate(code, 1000)).toEqual({ text }));

    test.each([
      ['missing.x', /^ReferenceError: missing/],
      ['Promise.reject({ code: 4 })', /^{"code":4}$/],
      ['1 +', /^SyntaxError/],
    ])('%s throws', async (code, text) => {
      expect(await tab.driver.evaluate(code, 1000)).toEqual({ text: expect.stringMatching(text), thrown: true });
    });

    test('code that throws a SyntaxError of its own runs once', async () => {
      await tab.driver.evaluate('window.runs = (window.runs ?? 0) + 1; JSON.parse("{")', 1000);
      expect(await tab.value('runs')).toBe(1);
    });

    test('a million rows are cut to JSON that says how many are missing', async () => {
      const { text, omitted } = await tab.driver.evaluate('Array.from({ length: 1e6 }, (_, id) => ({ id }))', 500);
      expect(text.length).toBeLessThan(600);
      expect(omitted).toBe(`${(1e6 - JSON.parse(text).length).toLocaleString('en-US')} more items`);
    });

    test('so are a huge string and an endless iterator', async () => {
      expect((await tab.driver.evaluate('"x".repeat(5e6)', 100)).omitted).toBe('4,999,900 more characters');
      expect((await tab.driver.evaluate('(function* () { for (;;) yield 1 })()', 100)).omitted).toBe('some more items');
    });
  });
}
