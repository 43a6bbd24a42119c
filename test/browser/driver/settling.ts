import { beforeAll, describe, expect, test } from 'vitest';
import { CEILING_MS } from './tab.ts';

export function describeSettling(tab) {
  describe('settling', () => {
    beforeAll(() => {
      const { site } = tab;
      site.json('/slow', { next: '/last' }, { delayMs: 150 });
      site.json('/last', 'done', { delayMs: 50 });
      site.json('/poll', 1, { delayMs: 40 });
      site.route('/never', () => {});
      site.route('/events', (_, response) =>
        response.writeHead(200, { 'content-type': 'text/event-stream' }).write('data: 1\n\n'),
      );
      site.route('/stream', (_, response) =>
        response.writeHead(200, { 'content-type': 'application/x-ndjson' }).write('1\n'),
      );
      site.route('/dribble', (_, response) => {
        response.writeHead(200, { 'content-type': 'application/json' }).write('"do');
        setTimeout(() => response.end('ne"'), 450);
      });
      site.script('/chunk.js', `out.textContent = await (await fetch('/last')).json()`, { delayMs: 150 });
    });

    test.each([
      [
        'a chain of requests',
        `const { next } = await (await fetch('/slow')).json(); out.textContent = await (await fetch(next)).json()`,
      ],
      ['a slow body', `out.textContent = await (await fetch('/dribble')).json()`],
      [
        'an XHR',
        `const xhr = new XMLHttpRequest(); xhr.open('GET', '/slow'); xhr.onload = () => out.textContent = 'done'; xhr.send()`,
      ],
      [
        'a debounce and its request',
        `setTimeout(async () => out.textContent = await (await fetch('/last')).json(), 300)`,
      ],
      ['one sleep after another', `await sleep(60); await sleep(60); out.textContent = 'done'`],
      ['a lazy chunk of a client-side route', `history.pushState(0, '', '/lazy'); import('/chunk.js')`],
      ['the next frame', `requestAnimationFrame(() => out.textContent = 'done')`],
      [
        'rendering in slices',
        `const { port1, port2 } = new MessageChannel(); let slices = 30;
        port1.onmessage = () => {
          for (const end = performance.now() + 5; performance.now() < end; );
          if (--slices) port2.postMessage(0); else out.textContent = 'done';
        };
        port2.postMessage(0)`,
      ],
    ])('waits for %s', async (_, handler) => {
      expect(await tab.clickRunning(handler)).toEqual({ pending: [] });
      expect(await tab.out()).toBe('done');
    });

    test('sees an error that comes through a slow request', async () => {
      tab.site.json('/user', null, { delayMs: 300 });
      await tab.clickRunning(`(await (await fetch('/user')).json()).name`);
      expect(tab.of('exception')).toMatchObject([{ message: expect.stringContaining("reading 'name'") }]);
    });

    test('waits for a slow navigation, and for what the new page loads', async () => {
      const next = tab.site.page('<p id="out"></p><script type="module" src="/chunk.js"></script>', { delayMs: 200 });
      await tab.visit(`<a href="${next}">Next</a>`);
      expect(await tab.click('a')).toEqual({ pending: [] });
      expect(await tab.out()).toBe('done');
    });

    test('waits for what a same-origin frame starts', async () => {
      const inner = tab.site.page(
        `<button onclick="fetch('/slow').then(() => parent.out.textContent = 'done')">In</button>`,
      );
      await tab.visit(`<p id="out"></p><iframe src="${inner}"></iframe>`);
      await tab.click('button "In"');
      expect(await tab.out()).toBe('done');
    });

    const endless = [
      ['polling on an interval', `setInterval(() => fetch('/poll'), 30)`],
      ['polling in a loop', `(async () => { for (;;) { await fetch('/poll?t=' + Date.now()); await sleep(20); } })()`],
      [
        'polling by XHR',
        `(function poll() { const x = new XMLHttpRequest(); x.open('GET', '/poll'); x.onload = poll; x.send(); })()`,
      ],
      ['a ticker', `(function tick() { out.textContent = Date.now(); setTimeout(tick, 30); })()`],
      [
        'an animation',
        `(function draw(time) { out.style.marginLeft = time % 99 + 'px'; requestAnimationFrame(draw); })()`,
      ],
      [
        'open streams',
        `new EventSource('/events'); fetch('/stream').then((reply) => reply.body.pipeTo(new WritableStream()))`,
      ],
      ['a long timer', `setTimeout(() => {}, 60000)`],
    ];

    test.each(endless)('is not held up by %s, begun on load or by the action', async (_, code) => {
      const started = performance.now();
      expect(await tab.clickRunning(code, code)).toEqual({ pending: [] });
      expect(performance.now() - started, 'reached the ceiling').toBeLessThan(CEILING_MS);
    });

    test('names a request that outlasts the ceiling, and does not wait for it again', async () => {
      await tab.visit(`<button onclick="fetch('/never')">Poll</button><a href="#top">Top</a>`);
      await tab.driver.click('button', {});
      expect(await tab.driver.settle(200)).toEqual({ pending: ['GET /never'] });
      expect(await tab.click('a')).toEqual({ pending: [] });
    });

    test('is not held up by a long poll that renews itself during the action', async () => {
      const waiting = [];
      tab.site.route('/long-poll', (_, response) => waiting.push(response));
      tab.site.route('/post', (_, response) => {
        waiting.shift().end('news');
        setTimeout(() => response.end(), 100);
      });
      await tab.visit(`<button onclick="fetch('/post')">Post</button>`);
      await tab.driver.evaluate(`void (async () => { for (;;) await (await fetch('/long-poll')).text(); })()`, 100);
      await tab.driver.settle(50);
      await expect.poll(() => waiting.length, { timeout: CEILING_MS }).toBe(1);
      expect(await tab.click()).toEqual({ pending: [] });
    });
  });
}
