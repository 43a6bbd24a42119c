import { describe, expect, test } from 'vitest';

const total = (events) => events.reduce((sum, { count }) => sum + count, 0);
const topFrame = ({ stack }) => stack.split('\n')[0];

export function describeCapture(tab) {
  describe('capture', () => {
    test('formats console messages and merges repeats', async () => {
      await tab.visit(`<script>
        console.info('%s has %d%c items', 'cart', 3.7, 'color: red', { a: [1] });
        for (let i = 0; i < 5000; i++) console.log('again');
        console.assert(true, 'fine');
        console.assert(false, 'not %s', 'fine');
        console.log({ get noisy() { console.log('inner'); throw 1; } });
      </script>`);
      expect(tab.of('console').map(({ level, text, count }) => [level, text, count])).toEqual([
        ['info', 'cart has 3 items {"a":[1]}', 1],
        ['log', 'again', 5000],
        ['error', 'Assertion failed: not fine', 1],
        ['log', '{"noisy":[unreadable]}', 1],
      ]);
    });

    test("errors carry the app's stack, deep, and none of our frames", async () => {
      const app = tab.site.script(
        '/errors.js',
        `console.warn('careful');
        function down(n) { if (n === 0) null.x; down(n - 1); }
        setTimeout(function outermost() { down(20); });
        Promise.reject(new RangeError('too far'));
        setTimeout(() => { throw 'plain'; });`,
      );
      await tab.visit('<script src="/errors.js"></script>');
      const find = (text) => tab.of('exception').find(({ message }) => message.startsWith(text));
      expect(topFrame(tab.of('console')[0])).toContain(`${app}:1:`);
      expect(topFrame(find('TypeError'))).toContain(`${app}:2:`);
      expect(find('TypeError').stack.split('\n').at(-1)).toContain('outermost');
      expect(find('RangeError: too far').kind).toBe('rejection');
      expect(find('plain').stack).toContain(`${app}:5:`);
    });

    test('a syntax error has its place', async () => {
      const app = tab.site.script('/broken.js', '\nconst = 1;');
      await tab.visit('<script type="module" src="/broken.js"></script>');
      expect(tab.of('exception')).toMatchObject([
        { message: expect.stringMatching(/^SyntaxError/), stack: expect.stringContaining(`${app}:2:`) },
      ]);
    });

    test('floods are counted, and drown no error', async () => {
      await tab.visit(`<script>
        for (let i = 0; i < 100000; i++) console.log('row', i);
        for (let i = 0; i < 20000; i++) console.error('bad row ' + i);
        console.error('the one that matters');
        for (let i = 0; i < 20000; i++) console.error('bad row ' + i);
        console.log('done');
        throw new Error('at the end');
      </script>`);
      const texts = tab.of('console').map(({ text }) => text);
      expect(texts.length).toBeLessThan(400);
      expect(texts).toEqual(expect.arrayContaining(['row 0', 'bad row 0', 'the one that matters', 'done']));
      expect(total(tab.of('console')) + total(tab.of('dropped'))).toBe(140_002);
      expect(tab.of('exception')).toMatchObject([{ message: 'Error: at the end' }]);
    });

    test('what goes wrong just before a navigation is not lost', async () => {
      const next = tab.site.page('<p>Next</p>');
      await tab.clickRunning(`console.error('last words'); location = '${next}'; null.x;`);
      expect(tab.driver.url()).toBe(next);
      expect(tab.of('console')).toMatchObject([{ text: 'last words' }]);
    });

    test('a failed fetch has both bodies and its caller, though the app reads nothing', async () => {
      tab.site.json('/orders', { error: 'no zip' }, { status: 500, headers: { 'cache-control': 'no-store' } });
      await tab.clickRunning(`await fetch('/orders', { method: 'post', headers: { 'X-Cart': '7' }, body: '{"a":1}' })`);
      const request = tab.request('/orders');
      expect(request).toMatchObject({
        method: 'POST',
        resource: 'fetch',
        status: 500,
        requestHeaders: { 'x-cart': '7' },
        responseHeaders: { 'content-type': 'application/json' },
        requestBody: '{"a":1}',
        responseBody: '{"error":"no zip"}',
        durationMs: expect.any(Number),
      });
      expect(request.cancelled).toBeUndefined();
      expect(topFrame(request)).toContain('onGo');
      expect(tab.of('console')).toEqual([]);
    });

    test('so has an XHR, and large bodies are cut', async () => {
      tab.site.serve('/big', 'x'.repeat(500_000), { type: 'text/plain', status: 422 });
      await tab.clickRunning(
        `const xhr = new XMLHttpRequest(); xhr.open('PUT', '/big'); xhr.send('y'.repeat(100000));`,
      );
      const request = tab.request('/big');
      expect(request.responseBody).toMatch(/^x{16000}…$/);
      expect(request.requestBody).toMatch(/^y{16000}…$/);
      expect(topFrame(request)).toContain('onGo');
    });

    test('an aborted request is cancelled, and the app sees the same rejection as ever', async () => {
      tab.site.route('/aborted', () => {});
      await tab.clickRunning(
        `await fetch('/aborted', { signal: AbortSignal.timeout(50) }).catch((error) => out.textContent = error.name)`,
      );
      expect(await tab.out()).toBe('TimeoutError');
      expect(tab.request('/aborted')).toMatchObject({ cancelled: true });
      expect(tab.of('exception')).toEqual([]);
    });
  });
}
