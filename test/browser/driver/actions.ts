import { describe, expect, test } from 'vitest';
import { ToolError } from '../../../src/core/errors.ts';
import { CEILING_MS } from './tab.ts';

export function describeActions(tab) {
  describe('actions', () => {
    test('clicks, double-clicks, right-clicks and hovers, below the fold too', async () => {
      await tab.visit(`<div style="height:3000px"></div><button>Go</button><script>
        seen = new Set();
        for (const type of ['mouseover', 'click', 'dblclick', 'contextmenu'])
          document.querySelector('button').addEventListener(type, (event) => { event.preventDefault(); seen.add(type); });
      </script>`);
      expect(await tab.driver.hover('button')).toEqual({ ref: expect.any(String), label: 'button "Go"' });
      await tab.driver.click('button "Go"', { double: true });
      await tab.driver.click('button "Go"', { button: 'right' });
      expect(await tab.value('[...seen]')).toEqual(['mouseover', 'click', 'dblclick', 'contextmenu']);
    });

    test('types, presses chords, and submits with Enter', async () => {
      const done = tab.site.serve('/done', '<title>Done</title>');
      await tab.visit('<form action="/done"><input name="q"></form>');
      await tab.driver.type('input', 'old');
      await tab.driver.press(undefined, 'ControlOrMeta+a');
      await expect(tab.driver.press(undefined, 'Control+Nope')).rejects.toThrow(/Unknown key/);
      await tab.driver.type(undefined, 'té');
      await tab.driver.press('input', 'Enter');
      await tab.settle();
      expect(await tab.driver.call('about')).toEqual({ url: `${done}?q=t%C3%A9`, title: 'Done' });
    });

    test('drags and drops', async () => {
      await tab.visit(`<p id="card" draggable="true" ondragstart="event.dataTransfer.setData('text', 'tea')">Card</p>
        <p id="out" ondragover="event.preventDefault()" ondrop="this.textContent = event.dataTransfer.getData('text')">Bin</p>`);
      await tab.driver.drag('#card', '#out');
      await tab.settle();
      expect(await tab.out()).toBe('tea');
    });

    test('a selector that matches nothing is a clean error', async () => {
      await tab.visit('<button>Go</button>');
      const error = await tab.driver.click('button "Stop"', {}).catch((thrown) => thrown);
      expect(error).toBeInstanceOf(ToolError);
      expect(error.message).toContain('Stop');
      expect(error.message).not.toMatch(/PageError|\n\s+at /);
    });

    test('an element that a busy page is about to show is waited for', async () => {
      await tab.visit(`<button onclick="setTimeout(() => this.outerHTML = '<a href=#next>Next</a>', 200)">Go</button>`);
      await tab.driver.click('button', {});
      expect((await tab.driver.click('a', {})).label).toBe('link "Next"');
    });

    test('a ref of an earlier document never names an element of a later one', async () => {
      await tab.visit('<button>Keep</button>');
      const { ref } = await tab.driver.call('locate', 'button');
      await tab.visit('<button>Delete</button>');
      expect((await tab.driver.call('locate', 'button')).ref).not.toBe(ref);
      await expect(tab.driver.click(ref, {})).rejects.toThrow(/stale/);
    });

    test('goes back, forward and reloads, through documents and history entries', async () => {
      const first = await tab.visit('<p>One</p>');
      const second = await tab.visit(`<button onclick="history.pushState(0, '', '?tab=2')">Go</button>`);
      await tab.click();
      expect(tab.of('navigation').at(-1)).toMatchObject({ url: `${second.url}?tab=2`, newDocument: false });
      const urls = [];
      for (const direction of ['back', 'back', 'forward', 'reload', 'hard-reload']) {
        await tab.driver.travel(direction);
        await tab.settle();
        urls.push(tab.driver.url());
      }
      expect(urls).toEqual([second.url, first.url, second.url, second.url, second.url]);
    });

    test('waiting for text outlasts a navigation', async () => {
      const next = tab.site.page('<p>Arrived</p>');
      await tab.visit(`<button onclick="setTimeout(() => location = '${next}', 100)">Go</button>`);
      await tab.driver.click('button', {});
      await tab.driver.call('waitFor', { text: 'Arrived', timeoutMs: CEILING_MS });
      expect(tab.driver.url()).toBe(next);
    });

    test.each(['file:///no/such/file', 'javascript:1', 'data:text/html,hi', 'nonsense'])('refuses to open %s', (url) =>
      expect(tab.driver.navigate(url, CEILING_MS)).rejects.toThrow(/Only http and https/),
    );

    test('dialogs are answered as told, and reported', async () => {
      await tab.clickRunning(`out.textContent = confirm('Sure?') + ' ' + prompt('Name?')`);
      expect(await tab.out()).toBe('false null');
      tab.driver.answerDialogs({ accept: true, text: 'Ada' });
      await tab.click();
      tab.driver.answerDialogs({ accept: false });
      expect(await tab.out()).toBe('true Ada');
      expect(tab.notices('dialog').map(({ text }) => text)).toEqual([
        'confirm "Sure?" dismissed',
        'prompt "Name?" dismissed',
        'confirm "Sure?" accepted',
        'prompt "Name?" accepted',
      ]);
    });
  });
}
