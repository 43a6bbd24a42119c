import { encode } from 'gpt-tokenizer/encoding/o200k_base';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { fixture, startHarness, table } from './dom/harness.ts';

let dom;
beforeAll(async () => {
  dom = await startHarness();
});
afterAll(() => dom?.close());

const repeat = (count, make) => Array.from({ length: count }, (_, index) => make(index + 1)).join('');
const withoutRefs = (text) => text.replaceAll(/ e\d+\b/g, '');
const labelAt = async (selector) => (await dom.run('locate', selector)).label;

describe('snapshot', () => {
  test("agrees with Playwright's ariaSnapshot on roles and names, and every line selects its element", async () => {
    await dom.open(fixture('shop.html'));
    const roles =
      'button|link|heading|textbox|searchbox|spinbutton|combobox|radio|checkbox|slider|tab|tablist|navigation|region|form|table|group';
    const named = (text) => text.match(new RegExp(`\\b(${roles}) "[^"]*"`, 'g'));
    const ours = await dom.text();
    expect(named(ours)).toEqual(named(await dom.page.locator('body').ariaSnapshot()));
    expect(named(ours).length).toBeGreaterThan(30);
    for (const [line, label, ref] of ours.matchAll(/^ *(\w+ "[^"]*")[^:\n]* (e\d+)$/gm)) {
      expect(await dom.run('locate', label)).toEqual({ ref, label });
      expect((await dom.run('locate', line)).ref).toBe(ref);
    }
  });

  test('says each thing once, a row or card a line, and nothing hidden or secret', async () => {
    await dom.open(fixture('shop.html'));
    const text = withoutRefs(await dom.text());
    expect(text).toContain('row: Oolong | $15 | link "View" (/orders/1) button "Cancel order"');
    expect(text).toContain('- heading "Assam" [h3], "Strong and malty", "$9 250 g", button "Add" [disabled]');
    expect(text).toContain('textbox "Email" = "a@example.com" [required]');
    expect(text).toContain('clickable "Show more"');
    expect(text.match(/Delivery|Boxes|Recent/g)).toHaveLength(3);
    expect(text).not.toMatch(/hunter2|Hidden one|Invisible one|Decoration/);
    await dom.page.evaluate(() => (document.querySelector('[type=password]').type = 'text'));
    expect(await dom.text({ view: 'forms' })).not.toContain('hunter2');
    expect((await dom.snapshot({ query: 'hunter2' })).matches).toBe(0);
  });

  test('has an overview, forms, text and context view', async () => {
    await dom.open(fixture('shop.html'));
    const overview = await dom.text({ view: 'overview' });
    expect(overview).toContain('heading "Orders" [h2]');
    expect(overview).not.toMatch(/button|link|Picked/);
    const forms = await dom.text({ view: 'forms' });
    expect(forms).toContain('combobox "Country" = "United Kingdom" (options: United Kingdom | Japan)');
    expect(forms).toContain('button "Place order"');
    expect(forms).not.toMatch(/heading|link|"Add"/);
    expect(await dom.text({ view: 'text' })).toContain('Our teas\nPicked this spring. Read the story\n');
    expect(await dom.text({ view: 'context' })).toMatch(/title "Tea shop"\nlocale en-GB/);
  });

  test('enters frames of the same origin, lists the others, and leaves out overlays', async () => {
    await dom.open(`<iframe title="Own" src="/inner"></iframe><iframe title="Other" sandbox src="/inner"></iframe>
      <div data-webdev-ui><button>Ours</button></div><vite-error-overlay>Overlay</vite-error-overlay>`);
    const { text, closedFrames } = await dom.snapshot();
    expect(withoutRefs(text)).toMatch(/^iframe "Own"\n {2}button "Elsewhere"\niframe "Other" \(cross-origin .*\)$/);
    expect(closedFrames).toEqual([(await dom.run('locate', 'iframe "Other"')).ref]);
    expect(await labelAt('button')).toBe('button "Elsewhere"');
  });

  test('drops the clickable frame around a control, but not a clickable card', async () => {
    await dom.open(`<div tabindex="0"></div><div onclick=""><input aria-label="Name"></div>
      <div onclick=""><h3>Sencha</h3><button>Add</button></div>`);
    expect(withoutRefs(await dom.text())).toBe('textbox "Name"\nclickable\n  heading "Sencha" [h3]\n  button "Add"');
  });

  test('puts a modal dialog first, and selectors prefer it', async () => {
    await dom.open(`<button>Save</button><dialog aria-label="Edit"><button id="inner">Save</button></dialog>
      <script>document.querySelector('dialog').showModal()</script>`);
    expect(withoutRefs(await dom.text())).toBe(
      'dialog "Edit" [modal]\n  button "Save"\nbehind the dialog:\nbutton "Save"',
    );
    expect(await dom.run('locate', 'button "Save"')).toEqual(await dom.run('locate', '#inner'));
  });

  test('folds 10,000 rows, and finds any of them', async () => {
    await dom.open(table(10_000));
    const text = await dom.text();
    expect(encode(text).length).toBeLessThan(500);
    expect(text).toMatch(/… 9,990 more rows.*\n.*\n {2}link "Help"/);
    expect(await dom.text({ cursor: /cursor "(\w+)"/.exec(text)[1] })).toMatch(/^table.*\n.*Order 11 [^]*Order 40 /);
    const last = await dom.snapshot({ query: 'CUSTOMER10000@' });
    expect(last.matches).toBe(1);
    expect(last.text).toContain('| Order | Email | Actions');
    expect(await dom.run('locate', /button "Delete" (e\d+)/.exec(last.text)[1])).toEqual(
      await dom.run('locate', 'tbody > :last-child button'),
    );
    expect((await dom.snapshot({ query: 'delete' })).matches).toBe(10_000);
    expect(await labelAt('row "Order 9999"')).toContain('customer9999@');
    await expect(dom.run('locate', 'button "Delete"')).rejects.toThrow(/10,000 elements[^]*in row "Order 1 /);
  });

  test('folds cards but not a menu or a form, and counts only what shows', async () => {
    await dom.open(`<nav><ul>${repeat(30, (n) => `<li><a href="/${n}">Page ${n}</a>`)}</ul></nav>
      <form>${repeat(30, (n) => `<div><label>Field ${n} <input></label></div>`)}</form>
      <div>${repeat(60, (n) => `<div class="card" ${n > 50 ? 'hidden' : ''}><h3>Tea ${n}</h3><button>Add</button></div>`)}</div>`);
    const text = await dom.text();
    expect(text).toMatch(/Page 30[^]*Field 30[^]*Tea 10.*\n… 40 more items/);
  });

  test.each([
    ['tree', {}],
    ['text', { view: 'text' }],
    ['query', { query: 'item' }],
  ])('pages through a %s without loss or repeat', async (_, request) => {
    await dom.open(
      `<main>${repeat(20, (n) => `<section><h2>Part ${n}</h2><ul><li>Item ${n}a <b>is</b> here<li><a href="#">Item ${n}b</a></ul></section>`)}</main>`,
    );
    const seen = [];
    let cursor;
    do {
      const page = await dom.snapshot({ ...request, budget: 150, cursor });
      expect(page.text.length).toBeLessThanOrEqual(150);
      seen.push(...(page.text.match(/Item \d+[ab]/g) ?? []));
      cursor = page.cursor;
    } while (cursor);
    expect(seen.join()).toBe(repeat(20, (n) => `Item ${n}a,Item ${n}b,`).slice(0, -1));
    await expect(dom.snapshot({ ...request, cursor: 'c99999' })).rejects.toThrow('without a cursor');
  });

  test('a query finds values, placeholders, roles, and text that is split or far down a paragraph', async () => {
    await dom.open(`<ul><li><input aria-label="City" value="Kyoto" placeholder="Where to?"><li>Total: <b>$1.50</b><li><progress></progress></ul>
      <p>${'word '.repeat(500)}needle</p><p hidden>ghost</p>`);
    expect(await dom.text({ query: 'kyoto' })).toContain('textbox "City" = "Kyoto"');
    expect(await dom.text({ query: 'where to?' })).toContain('placeholder "Where to?"');
    expect(await dom.text({ query: 'total: $1.5' })).toContain('Total: $1.50');
    expect(await dom.text({ query: 'progressbar' })).toContain('progressbar');
    expect(await dom.text({ query: 'needle' })).toContain('word needle');
    expect(await dom.text({ query: 'ghost' })).toBe('nothing visible matches "ghost" (1 hidden)');
  });
});

test('a query reads neighbouring cells as separate words', async () => {
  await dom.open('<table><tr><td>99</td><td>50</td></tr><tr><td>9950</td><td>1</td></tr></table>');
  expect(await dom.snapshot({ query: '9950' })).toMatchObject({
    matches: 1,
    text: expect.stringContaining('9950 | 1'),
  });
  expect((await dom.snapshot({ query: '9950 | 1' })).matches).toBe(1);
});

describe('selectors', () => {
  test('rank exact over case over part, and visible over hidden', async () => {
    await dom.open(`<button>Save all</button><button>save</button><button hidden>Save</button><button data-testid="s"><b>Save</b></button>
      <button>Say "hi" e1</button><label>Zip code <input></label><div role="alert">Oops</div>`);
    const save = await dom.run('locate', 'testid=s');
    for (const selector of ['button "Save"', "button 'Save'", 'text=Save', 'button "Save" [disabled]', save.ref]) {
      expect(await dom.run('locate', selector), selector).toEqual(save);
    }
    expect(await labelAt('button "ALL"')).toBe('button "Save all"');
    expect(await labelAt(String.raw`button "Say \"hi\" e1"`)).toBe(String.raw`button "Say \"hi\" e1"`);
    expect(await labelAt('label=zip')).toBe('textbox "Zip code"');
    expect(await labelAt('alert')).toBe('alert "Oops"');
  });

  test('a miss names what is near', async () => {
    await dom.open(fixture('shop.html'));
    await expect(dom.run('locate', 'button "Place ordr"')).rejects.toThrow(/Nearest:\n {2}button "Place order" e\d+/);
    await expect(dom.run('locate', 'button "Plans"')).rejects.toThrow(/Nearest:\n {2}link "Plans"/);
    await expect(dom.run('locate', 'button "Add"')).rejects.toThrow(/2 elements[^]*Sencha[^]*Assam/);
    await expect(dom.run('locate', '>>')).rejects.toThrow('is not a selector');
    expect(await labelAt('main tea-rating button')).toBe('button "Rate us"');
  });

  test('a ref lasts as long as its element, and no longer', async () => {
    await dom.open('<button>One</button>');
    const { ref } = await dom.run('locate', 'button');
    await dom.page.evaluate(() => document.body.insertAdjacentHTML('afterbegin', '<button>Zero</button>'));
    expect(await dom.text()).toContain(`button "One" ${ref}`);
    await dom.page.evaluate(() => document.body.lastElementChild.remove());
    await expect(dom.run('locate', ref)).rejects.toThrow('its element has left the page');
    const used = await dom.run('lastRef');
    await dom.open('<button>Other</button>');
    await dom.run('startRefsAt', used);
    await dom.text();
    await expect(dom.run('locate', ref)).rejects.toThrow('has loaded anew');
  });
});

describe('aim', () => {
  const RECORD = '<script>onclick = (event) => (top.hit = event.composedPath()[0].textContent)</script>';
  const hitBy = async (selector) => {
    await dom.click(selector);
    return dom.page.evaluate(() => window.hit);
  };

  test('scrolls only when it must, and gets out from under a fixed bar', async () => {
    await dom.open(`${RECORD}<style>html { scroll-behavior: smooth }</style><div style="position: fixed; inset: 0 0 auto; height: 400px; background: red">Bar</div>
      <div style="height: 500px"></div><button>Near</button><div style="height: 2000px"></div><button>Far</button><div style="height: 2000px"></div>`);
    expect(await hitBy('button "Near"')).toBe('Near');
    expect(await dom.page.evaluate(() => scrollY)).toBe(0);
    expect(await hitBy('button "Far"')).toBe('Far');
  });

  test('reaches a wrapped link, a frame, a shadow root, a moving button and a styled checkbox', async () => {
    await dom.open(`${RECORD}<p style="width: 20ch; font: 16px/3 monospace">aaaaaaaaaaaaaaa <a href="#">two words</a> bbbbbbbb</p>
      <iframe style="margin: 30px; border: 9px solid; padding: 20px" srcdoc="${RECORD}<button style='margin-top: 400px'>Framed</button>"></iframe>
      <div id="host"><template shadowrootmode="open"><button>Shadowed</button></template></div>
      <label><input type="checkbox" hidden>I <a href="/terms">accept all of the terms</a> ok</label><button id="moving">Moving</button>`);
    expect(await hitBy('link "two words"')).toBe('two words');
    expect(await hitBy('button "Framed"')).toBe('Framed');
    expect(await hitBy('button "Shadowed"')).toBe('Shadowed');
    await dom.click('checkbox "I accept"');
    expect(await dom.text()).toContain('checkbox "I accept all of the terms ok" [checked]');
    await dom.page.evaluate(
      () => void document.querySelector('#moving').animate({ translate: '200px' }, { duration: 200, fill: 'forwards' }),
    );
    expect(await hitBy('#moving')).toBe('Moving');
  });

  test.each([
    ['<div id="menu" style="display: none"><button>Go</button></div>', /is hidden by display: none on div#menu e\d+/],
    ['<details><summary>More</summary><button>Go</button></details>', 'a closed <details>'],
    ['<fieldset disabled><legend>Pay</legend><button>Go</button></fieldset>', 'is disabled by group "Pay"'],
    [
      '<button>Go</button><div class="veil" style="position: fixed; inset: 0"><p>Cookies</p></div>',
      'is covered by div.veil "Cookies"',
    ],
    [
      '<button>Go</button><vite-error-overlay style="position: fixed; inset: 0"></vite-error-overlay>',
      'dev overlay (vite-error-overlay)',
    ],
    ['<button style="pointer-events: none">Go</button>', 'pointer-events: none'],
    ['<button style="position: fixed; left: -500px">Go</button>', 'outside the viewport'],
  ])('says why it cannot click in %s', async (html, reason) => {
    await dom.open(html);
    await expect(dom.run('aim', 'button "Go"')).rejects.toThrow(reason);
  });

  test('looks through our own interface, and may hover over a disabled button', async () => {
    await dom.open('<button disabled>Go</button><div data-webdev-ui style="position: fixed; inset: 0"></div>');
    expect((await dom.run('aim', 'button', { allowDisabled: true })).label).toBe('button "Go"');
  });
});

describe('fill', () => {
  beforeAll(() => dom.open(fixture('fields.html')));

  test.each([
    ['label=Name', 'Ada "L" <b>', 'Ada "L" <b>'],
    ['text=Name', 'By label', 'By label'],
    ['#wrapper', 'By wrapper', 'By wrapper'],
    ['label=Story', 'one\ntwo', 'one\ntwo'],
    ['label=Age', '36', '36'],
    ['label=Born', '1815-12-10', '1815-12-10'],
    ['label=Volume', '7', '7'],
    ['label=Tint', '#FF8800', '#ff8800'],
    ['label=Country', 'japan', 'Japan'],
    ['label=Country', 'uk', 'United Kingdom'],
    ['label=Teas', 'Assam, Sencha', 'Sencha, Assam'],
    ['label=Gift', 'on', 'true'],
    ['label=Gift', 'true', 'true'],
    ['label=Gift', 'false', 'false'],
    ['switch "Dark"', 'on', 'true'],
    ['group "Size"', 'Large', 'Large'],
    ['[name=size]', 's', 'Small'],
    ['radio "Large"', 'true', 'true'],
    ['label=Editor', 'Rich text', 'Rich text'],
    ['label=City', 'Kyo', 'Kyoto'],
    ['label=Secret', 'hunter2', undefined],
  ])('%s takes %j', async (selector, value, held) => {
    const filled = await dom.run('fill', selector, value);
    expect([filled.value, filled.accepted]).toEqual([held, true]);
  });

  test.each([
    ['label=Country', 'Peru', 'has no option "Peru". Options: "United Kingdom", "Japan", "Mars"'],
    ['label=Country', 'Mars', 'is disabled'],
    ['label=Born', '10/12/1815', 'takes a date as 2030-12-31'],
    ['label=Gift', 'maybe', 'takes true or false'],
    ['label=Id', '1', 'is read-only'],
    ['label=Off', '1', 'is disabled'],
    ['label=Photo', 'a.png', 'upload'],
    ['form', 'x', /holds \d+ fields/],
  ])('%s refuses %j', async (selector, value, reason) => {
    await expect(dom.run('fill', selector, value)).rejects.toThrow(reason);
  });

  test('reports what the app or the field made of the value', async () => {
    expect(await dom.run('fill', 'label=Code', 'abc')).toMatchObject({ value: 'ABC', accepted: false });
    expect(await dom.run('fill', 'label=Short', 'abcdef')).toMatchObject({ value: 'abc', accepted: false });
    expect(await dom.run('fill', 'label=Volume', '99')).toMatchObject({ value: '10', accepted: false });
  });

  test('moves the focus as a person would', async () => {
    await dom.run('focus', 'label=Story');
    await dom.page.evaluate(() => (window.events = []));
    await dom.run('fill', 'label=Name', 'Ada');
    expect(await dom.page.evaluate(() => window.events)).toEqual(['focusout', 'focusin', 'input', 'change']);
  });

  test('submit validates, then sends through the default button', async () => {
    await dom.open(`<form onsubmit="event.preventDefault(); document.title = event.submitter.value">
      <input aria-label="Email" type="email" name="elements" required><button value="sent">Go</button></form>`);
    expect((await dom.run('submit', 'label=Email')).invalid).toEqual([
      expect.stringMatching(/^textbox "Email" e\d+: ./),
    ]);
    expect(await dom.page.title()).toBe('');
    await dom.run('fill', 'label=Email', 'a@example.com');
    expect(await dom.run('submit', 'label=Email')).toEqual({ invalid: [] });
    expect(await dom.page.title()).toBe('sent');
  });
});

describe('scroll and waitFor', () => {
  test('scrolls the pane of an app whose document stands still', async () => {
    await dom.open('<main style="position: fixed; inset: 0; overflow: auto"><div style="height: 2600px"></div></main>');
    expect(await dom.run('scroll', undefined, '300')).toMatch(/^scrolled main e\d+ to 300 of 2000 px$/);
    expect(await dom.run('scroll', 'main', 'bottom')).toContain('the bottom');
    await expect(dom.run('scroll', undefined, 'sideways')).rejects.toThrow('Use top, bottom');
  });

  test('waits for text to come and go, and says what it saw instead', async () => {
    await dom.open('<p role="status">Saving</p><p hidden>Saved</p>');
    await expect(dom.run('waitFor', { text: 'Saved', timeoutMs: 0 })).rejects.toThrow('has not appeared');
    await expect(dom.run('waitFor', { selector: 'status', text: 'Saved', timeoutMs: 0 })).rejects.toThrow(
      'shows "Saving"',
    );
    await Promise.all([
      dom.run('waitFor', { selector: 'status', text: 'Saved', timeoutMs: 60_000 }),
      dom.run('waitFor', { text: 'Saving', gone: true, timeoutMs: 60_000 }),
      dom.page.evaluate(() => (document.querySelector('p').textContent = 'Saved')),
    ]);
  });
});

describe('changes', () => {
  const PAGE = `<style>.menu { display: none } .open .menu { display: block }</style><div id="app">
    <p role="status"></p><button id="count">Count is <span>0</span></button><p>Total: <b>1</b></p><input aria-label="Name">
    <ul><li>One</li><li>Two</li></ul><table><tr><td>Sencha</td><td>$12</td></tr></table>
    <p id="toast" style="opacity: 0">Saved</p><div class="menu"><a href="/a">Account</a></div><dialog aria-label="Cart"><button>Pay</button></dialog></div>
    <script>const $ = (css) => document.querySelector(css)</script>`;

  test.each([
    ["$('[role=status]').innerHTML = '<b>Failed</b>'", ['status now "Failed"']],
    ["$('#count span').firstChild.data = '1'", ['button now "Count is 1"']],
    ["$('b').textContent = '2'", ['text now "Total: 2"']],
    [
      "$('input').value = 'Ada'; $('#count').disabled = true",
      ['button "Count is 0" now disabled', 'textbox "Name" now = "Ada"'],
    ],
    ["$('dialog').showModal()", ['appeared: dialog "Cart" [modal]', '  button "Pay"']],
    ["document.body.className = 'open'", ['appeared: link "Account" (/a)']],
    ["$('#toast').style.opacity = 1", ['appeared: "Saved"']],
    ["$('ul').style.display = 'none'", ['gone: list "One Two"']],
    ["$('tr').remove(); document.title = 'Empty'", ['title now "Empty"', 'gone: row "Sencha $12"']],
    ["$('ul').append($('li'))", ['reordered: listitem "Two" is now first']],
    ["$('ul').innerHTML += '<li>Three</li>'", ['appeared: listitem "Three"']],
    ["$('ul').outerHTML = '<ul><li>One</li><li>Two</li><li>Three</li></ul>'", ['appeared: listitem "Three"']],
    ["$('#app').innerHTML = $('#app').innerHTML.replace('<li>Two</li>', '')", ['gone: listitem "Two"']],
    ["$('ul').innerHTML = '<li>Two</li><li>One</li>'", ['reordered: listitem "Two" is now first']],
    [
      "$('li').remove(); $('ul').insertAdjacentHTML('beforeend', '<li>One</li>')",
      ['reordered: listitem "Two" is now first'],
    ],
    ["$('li').append('…'); $('li').outerHTML = '<li>One</li>'", []],
    ["$('li').firstChild.data = 'Two'; $('li + li').remove()", ['gone: listitem "One"']],
    [
      "$('li').textContent = 'Zero'; $('li + li').textContent = 'One'; $('ul').insertAdjacentHTML('beforeend', '<li>Two</li>')",
      ['appeared: listitem "Zero"'],
    ],
    ["$('li').textContent = 'Uno'; $('li + li').remove()", ['listitem now "Uno"', 'gone: listitem "Two"']],
    ["$('#app').replaceChildren()", ['page is now blank']],
    ["$('#app').insertAdjacentHTML('beforeend', '<i>Loading</i>'); $('i').remove()", []],
    ["$('b').textContent = 'wait'; $('b').textContent = '1'; $('ul').className = 'new'", []],
    [
      "$('#app').insertAdjacentHTML('afterend', '<p data-webdev-ui>Ours</p><nextjs-portal>1 issue</nextjs-portal>')",
      [],
    ],
  ])('%s', async (script, expected) => {
    await dom.open(PAGE);
    expect((await dom.changesOf(() => dom.page.evaluate(script))).map(withoutRefs)).toEqual(expected);
  });

  test('does not repeat what fill reported, and has nothing without a watch', async () => {
    await dom.open(PAGE);
    expect(await dom.changesOf(() => dom.run('fill', 'input', 'Ada'))).toEqual([]);
    await dom.page.evaluate("$('input').oninput = () => ($('input').ariaInvalid = 'true')");
    expect(await dom.changesOf(() => dom.run('fill', 'input', '?'))).toEqual(['textbox "Name" now invalid']);
    expect(await dom.run('takeChanges', 500)).toEqual([]);
  });

  test('keeps to the budget on a huge change, alert first', async () => {
    await dom.open('<h1>Log</h1><ul></ul>');
    const script = `document.querySelector('ul').innerHTML = '<li>Line</li>'.repeat(6000);
      document.body.insertAdjacentHTML('beforeend', '<p role="alert">Too many</p>')`;
    const lines = await dom.changesOf(() => dom.page.evaluate(script), 400);
    expect(lines[0]).toBe('appeared: alert "Too many"');
    expect(lines.at(-1)).toMatch(/^… at least [\d,]+ more appeared$/);
    expect(lines.join('\n').length).toBeLessThanOrEqual(400);
  });

  test('sees a control change far down a long table', async () => {
    await dom.open(table(500));
    await dom.page.evaluate(
      () => (onclick = () => (document.querySelector('tbody > :last-child button').disabled = true)),
    );
    expect(await dom.changesOf(() => dom.click('tbody > :last-child input'))).toEqual([
      'checkbox "Select" now checked',
      'button "Delete" now disabled',
    ]);
  });
});
