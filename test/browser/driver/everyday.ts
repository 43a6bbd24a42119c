import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { makeProject } from '../../support/projects.ts';
import { CEILING_MS } from './tab.ts';

const file = join(makeProject({ 'tea.txt': 'green' }), 'tea.txt');
const KEYS = `<style>body { margin: 0 } button { width: 30px; height: 30px }</style>
  ${'abcdefghijklmnopqrstuvwx'
    .split('')
    .map((key) => `<button onclick="parent.postMessage('${key}', '*')">${key}</button>`)
    .join('')}`;
export const DISTORTIONS = ['transform: scale(0.5)', 'scale: 1.5; rotate: 90deg', 'zoom: 0.6'];

/** A page whose `#out` holds the keys that were clicked in its frame. */
export const keypadPage = (
  style: string,
  src: string,
) => `<p id="out"></p><div style="margin: 150px; width: 300px; ${style}">
  <iframe title="Keys" style="border: 7px solid; padding: 5px" src="${src}"></iframe></div>
  <script>onmessage = ({ data }) => (out.textContent += data)</script>`;
export const keypadOf = (site) => site.page(KEYS);

export function describeEverydayPages(tab) {
  const outline = async () => (await tab.driver.call('snapshot', { view: 'tree', budget: 3000 })).text;

  describe('everyday pages', () => {
    test.each(DISTORTIONS)('a click lands on its element in a frame with %s', async (style) => {
      await tab.visit(keypadPage(style, keypadOf(tab.site)));
      for (const key of 'aw') await tab.click(`button "${key}"`);
      await expect.poll(tab.out, { timeout: CEILING_MS }).toBe('aw');
    });

    test('a drag that starts only after a hold, and counts only once it has landed', async () => {
      await tab.visit(`<p id="card" style="width: 80px">Card</p><p id="bin" style="margin-top: 90px">Bin</p><p id="out"></p><script>
        let timer, isOn;
        card.onpointerdown = () => (timer = setTimeout(() => (isOn = true), 650));
        onpointermove = () => clearTimeout(timer);
        onpointerup = ({ target }) => {
          if (!isOn) return;
          card.ontransitionend = () => (out.textContent = 'in ' + target.id);
          Object.assign(card.style, { transition: 'translate 0.6s', translate: '0 90px' });
        };
      </script>`);
      await tab.driver.drag('#card', '#bin');
      await tab.settle();
      expect(await tab.out()).toBe('in bin');
    });

    test('an area that takes files only by drop is given one, and a page that only cancels drops is not', async () => {
      await tab.visit(`<div id="zone">Drop here</div><div id="plain">Not here</div><p id="out"></p><script>
        document.ondragover = document.ondrop = (event) => event.preventDefault();
        zone.ondrop = async ({ dataTransfer: { files: [one] } }) => (out.textContent = one.name + ' ' + (await one.text()));
      </script>`);
      await tab.driver.upload('#zone', [file]);
      await expect.poll(tab.out, { timeout: CEILING_MS }).toBe('tea.txt green');
      await expect(tab.driver.upload('#plain', [file])).rejects.toThrow(/no file chooser, and took no dropped file/);
    });

    test('a pane is named with how far it scrolls, and scrolls sideways', async () => {
      await tab.visit(
        `<div class="board" style="width: 200px; overflow: auto hidden"><p style="width: 1200px">Lanes</p></div>`,
      );
      const [, ref] = /^pane \(scrolled 0 of 1,000 px across\) (e\d+)/.exec(await outline()) ?? [];
      const scroll = (selector, amount) => tab.driver.call('scroll', selector, amount);
      expect(await scroll(ref, 'right')).toBe(`scrolled div.board ${ref} to 180 of 1000 px across`);
      expect(await scroll('p', 'left 30')).toContain('to 150 of');
      expect(await scroll(undefined, 'rightmost')).toContain('to 1000 of');
      await expect(scroll(ref, 'sideways')).rejects.toThrow(/up, down, left or right/);
    });

    test('a closed shadow root is marked, and a read-only field that opens a picker says so', async () => {
      await tab.visit(`<pay-box></pay-box><input aria-label="Day" readonly aria-haspopup="dialog"><input aria-label="Id" readonly>
        <script>document.querySelector('pay-box').attachShadow({ mode: 'closed' }).innerHTML = '<button>Pay</button>'</script>`);
      expect((await outline()).replace(/ e\d+/g, '').split('\n')).toEqual([
        'widget (pay-box, closed shadow root: only a screenshot shows its inside)',
        'textbox "Day" [readonly] (click it to choose)',
        'textbox "Id" [readonly]',
      ]);
      await expect(tab.driver.call('fill', 'label=Day', '2030-01-01')).rejects.toThrow(/opens a picker, click it/);
    });

    test.each([
      ['a frame that it asks for', 'field.oninput = () => requestAnimationFrame(done)'],
      ['a scroll', 'field.oninput = () => scrollTo(0, 50); onscroll = done'],
      ['a size that it changes', `new ResizeObserver(() => field.value && done()).observe(field)`],
      ['a transition', 'field.ontransitionrun = done'],
    ])('a fill that changes no markup is still followed through %s', async (kind, code) => {
      const style = `input:valid { width: 300px; ${kind === 'a transition' ? 'transition: width 9s' : ''} } input { width: 99px }`;
      await tab.visit(`<style>${style}</style><input id="field" required><p id="out" style="height: 3000px"></p>
        <script>const done = () => (out.textContent = 'done'); ${code}</script>`);
      await tab.driver.call('fill', 'input', 'tea');
      await tab.settle();
      expect(await tab.out()).toBe('done');
    });

    test.each([
      ['wait', () => tab.driver.call('waitFor', { text: 'Never', timeoutMs: 600_000 })],
      ['eval', () => tab.driver.evaluate('new Promise(() => {})', 100)],
    ])('a cancelled %s lets go of the page', async (_, begin) => {
      await tab.visit('<p id="out">Here</p>');
      const call = new AbortController();
      tab.driver.heed(call.signal);
      const waiting = begin().catch((error) => error);
      await tab.driver.call('about');
      call.abort(new Error('cancelled'));
      const { message } = await waiting;
      tab.driver.heed(undefined);
      expect(message).toBe('cancelled');
      expect(await tab.out()).toBe('Here');
    });
  });
}
