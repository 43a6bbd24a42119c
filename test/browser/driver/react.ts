import { beforeAll, describe, expect, test } from 'vitest';
import { bundleApp } from '../../support/user-browser.ts';

const FORM = `import { useState } from 'react';
import { createRoot } from 'react-dom/client';

function Combobox({ value, onChange }) {
  const [query, setQuery] = useState();
  const options = ['Assam', 'Sencha', 'Silver Needle'].filter((tea) => tea.toLowerCase().includes(query?.toLowerCase()));
  const choose = (tea) => { onChange(tea); setQuery(undefined); };
  return <>
    <input role="combobox" aria-label="Tea" aria-controls="teas" aria-expanded={query !== undefined} value={query ?? value}
      onChange={(event) => setQuery(event.target.value)} onKeyDown={({ key }) => key === 'Enter' && choose(options[0])} />
    {query !== undefined && <ul id="teas" role="listbox">
      {options.map((tea) => <li key={tea} role="option" onClick={() => choose(tea)}>{tea}</li>)}
    </ul>}
  </>;
}

function Form() {
  const [order, setOrder] = useState({ code: '', gift: false, tea: '' });
  const set = (change) => setOrder({ ...order, ...change });
  return <>
    <input aria-label="Code" value={order.code} onChange={(event) => set({ code: event.target.value.toUpperCase() })} />
    <label><input type="checkbox" checked={order.gift} onChange={(event) => set({ gift: event.target.checked })} />Gift</label>
    <Combobox value={order.tea} onChange={(tea) => set({ tea })} />
    <p id="out">{JSON.stringify(order)}</p>
  </>;
}
createRoot(document.querySelector('main')).render(<Form />);`;

export function describeReactForms(tab) {
  describe('controlled React inputs', () => {
    const order = async () => JSON.parse(await tab.out());
    beforeAll(async () => {
      tab.site.script('/form.js', await bundleApp(FORM));
      await tab.visit('<main></main><script src="/form.js"></script>');
    });

    test('take what is filled, typed and clicked', async () => {
      expect(await tab.driver.call('fill', 'label=Code', 'tea')).toMatchObject({ value: 'TEA', accepted: false });
      await tab.driver.type(undefined, '1x0');
      await tab.driver.press(undefined, 'ArrowLeft');
      await tab.driver.press(undefined, 'Backspace');
      await tab.click('text=Gift');
      expect(await order()).toMatchObject({ code: 'TEA10', gift: true });
    });

    test('an ARIA combobox is filled, and is worked by keyboard', async () => {
      expect(await tab.driver.call('fill', 'combobox "Tea"', 'Sencha')).toMatchObject({ accepted: true });
      expect((await order()).tea).toBe('Sencha');
      await tab.driver.press('checkbox "Gift"', 'Space');
      await tab.driver.press(undefined, 'Tab');
      await tab.driver.type(undefined, 'silv\n');
      await tab.settle();
      expect(await order()).toMatchObject({ gift: false, tea: 'Silver Needle' });
    });
  });
}
