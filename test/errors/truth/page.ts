import assert from 'node:assert/strict';
import { createServer } from 'node:http';
import { connect } from '../../support/client.ts';
import { freePort } from '../../support/files.ts';
import { launchUserBrowser } from '../../support/user-browser.ts';
import type { Scene, Setting } from './setting.ts';

const page = (body: string) => `<!doctype html><html lang="en"><title>Site</title>\n${body}\n`;
const SLEEP = 'const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));';

const files = {
  'index.html': page('<h1>Home</h1>'),
  'toasts.html': page(`<style>.snack { display: none } .on .snack { display: block }
      @keyframes life { 0%, 100% { opacity: 0 } 1%, 99% { opacity: 1 } }</style>
    <p role="status"></p><p class="snack">Copied</p><ul><li>Tea</li></ul>
    <button id="added">Save</button><button id="classed">Copy</button><button id="worded">Send</button>
    <button id="both">Remove</button><button id="redrawn">Refresh</button><button id="lasting">Stay</button>
    <script>${SLEEP}
      const $ = (css) => document.querySelector(css);
      const frames = async () => { await sleep(100); await new Promise(requestAnimationFrame); await sleep(100); };
      async function toast(text, style = 'position: fixed') {
        const box = document.body.appendChild(Object.assign(document.createElement('div'), { textContent: text, style }));
        if (style.includes('animation')) return;
        await frames();
        box.remove();
      }
      added.onclick = () => toast('Could not save');
      classed.onclick = async () => { document.body.className = 'on'; await frames(); document.body.className = ''; };
      worded.onclick = async () => { $('p').textContent = 'Sent'; await frames(); $('p').textContent = ''; };
      both.onclick = () => { $('li').remove(); toast('Not synced'); };
      redrawn.onclick = async () => { $('ul').innerHTML = '<li>Tea</li>'; await frames(); $('ul').innerHTML = '<li>Tea</li>'; };
      lasting.onclick = () => toast('Here to stay', 'animation: life 600s');
    </script>`),
  'dialogs.html':
    page(`<style>@keyframes fade { to { opacity: 0 } } @keyframes slide { to { translate: 100vw } }</style>
    <button id="opener">Edit</button>
    <script>
      document.querySelector('#opener').onclick = () => {
        document.body.insertAdjacentHTML('beforeend', '<div><div role="dialog" aria-label="Edit tea"><button>Close</button></div></div>');
        const dialog = document.querySelector('[role=dialog]');
        dialog.onclick = () => {
          const exit = new URLSearchParams(location.search).get('exit');
          // As a library does that mounts a copy for the exit.
          const leaving = location.hash ? dialog.cloneNode(true) : dialog;
          if (location.hash) { dialog.replaceWith(leaving); leaving.append('Bye'); }
          if (exit.startsWith('slide')) leaving.dataset.state = 'closed';
          leaving.style.animation = exit + ' linear forwards';
          leaving.onanimationend = () => leaving.parentNode.remove();
        };
      };
    </script>`),
  'form.html': page(`<form onsubmit="event.preventDefault(); out.textContent = 'Thanks'">
      <label>Email <input id="email" type="email" required></label><label>Age <input type="number" min="18" value="3"></label>
      <button>Join</button><button formnovalidate>Draft</button>
    </form><p id="out"></p>
    <button onclick="document.forms[0].requestSubmit()">Outside</button>
    <button onclick="document.forms[0].checkValidity()">Check</button>
    <button onclick="document.forms[0].reportValidity()">Report</button>`),
  'lists.html': page(`<ul></ul><button id="keyed">Tick</button><button id="indexed">Drop</button>
    <script>
      const [list] = document.getElementsByTagName('ul');
      const row = ([name, isDone]) => \`<li><input type="checkbox" aria-label="\${name}" \${isDone ? 'checked' : ''}> \${name}\${isDone ? '<b>!</b>' : ''}</li>\`;
      list.innerHTML = [['Tea'], ['Milk', true], ['Rice']].map(row).join('');
      keyed.onclick = () => (list.innerHTML = list.innerHTML.replace('"Rice"', '"Rice" checked'));
      // As a framework does whose keys are the indexes: each element takes its neighbour's item, and the last one goes.
      indexed.onclick = () => {
        const [first, second, last] = list.children;
        for (const [item, name] of [[first, 'Milk'], [second, 'Rice']]) {
          Object.assign(item.firstChild, { ariaLabel: name, checked: name === 'Milk' });
          item.childNodes[1].data = ' ' + name;
        }
        second.lastChild.remove();
        first.insertAdjacentHTML('beforeend', '<b>!</b>');
        last.remove();
      };
    </script>`),
  'router.html': page(`<main><h1>Home</h1></main>
    <a href="/timed">Timed</a><a href="/sliced">Sliced</a><a href="/guarded">Guarded</a><a href="?page=2">Second</a>
    <button id="early">Early</button><button id="later">Later</button>
    <script>${SLEEP}
      const show = (path) => { history.pushState(null, '', path); document.querySelector('main').innerHTML = '<h1>Arrived</h1>'; };
      const slices = (ms) => new Promise((done) => {
        const [{ port1, port2 }, end] = [new MessageChannel(), Date.now() + ms];
        port1.onmessage = () => (Date.now() < end ? port2.postMessage(0) : done());
        port2.postMessage(0);
      });
      const routes = {
        Timed: (path) => sleep(1800).then(() => show(path)),
        Sliced: (path) => slices(2000).then(() => show(path)),
        Guarded() {},
        Second: (path) => history.pushState(null, '', path),
      };
      for (const link of document.links) link.onclick = (event) => (event.preventDefault(), void routes[link.text](link.href));
      early.onclick = () => { history.pushState(null, '', '/early'); sleep(800).then(() => show('/early')); };
      later.onclick = () => sleep(14_000).then(() => show('/later'));
    </script>`),
  'late.html': page(`<div id="app"></div><script>setTimeout(() => (app.innerHTML = '<h1>Shop</h1>'), 900)</script>`),
  'waiting.html': page(`<div id="app"></div>
    <script>setTimeout(() => fetch(location.hash.slice(1)).then(() => (app.innerHTML = '<h1>Shop</h1>')), 600)</script>`),
  'empty.html': page('<div id="app"></div><script>app.textContent = ""</script>'),
  'slow.html': page('<main id="app"></main><script src="slow.js"></script>'),
  'slow.js': `function render(ms) {
  for (const end = Date.now() + ms; Date.now() < end; );
  app.innerHTML = '<h1>Report</h1>';
}
render(Number(location.search.slice(1)));
`,
  // It ends when the test says so, however slow the machine.
  'finite.html': page('<main id="app"><button>Draw</button></main><script src="finite.js"></script>'),
  'finite.js': `function render() {
  const isLetGo = () => { const xhr = new XMLHttpRequest(); xhr.open('GET', location.hash.slice(1), false); xhr.send(); return xhr.status === 200; };
  do { for (const end = Date.now() + 300; Date.now() < end; ); } while (!isLetGo());
  app.innerHTML = '<h1>Report</h1>';
}
if (location.search) render();
else document.querySelector('button').onclick = render;
`,
  'lively.html': page(
    `<h1>Lively</h1><script>setInterval(() => { for (const end = Date.now() + 40; Date.now() < end; ); })</script>`,
  ),
};

type Caller = Pick<Scene, 'attempt' | 'url'>;

const say = async ({ attempt }: Caller, tool: string, args = {}) => (await attempt(tool, args)).text;
const open = (scene: Caller, path: string) => say(scene, 'browser_navigate', { url: new URL(path, scene.url).href });
const click = (scene: Caller, name: string) => say(scene, 'browser_click', { selector: `text=${name}` });
const act = (scene: Caller, ...steps: object[]) => say(scene, 'browser_act', { steps });
const waitFor = (scene: Caller, value: string) => act(scene, { action: 'wait', value, timeoutMs: 60_000 });

/** A server that holds its replies back, or refuses, until it is told to answer. */
async function withGate(mode: 'holds' | 'refuses', use: (url: string, letGo: () => void) => Promise<void>) {
  let isOpen = false;
  const held: (() => void)[] = [];
  const server = createServer((_request, response) => {
    const headers = { 'access-control-allow-origin': '*', 'content-type': 'text/html', 'cache-control': 'no-store' };
    const answer = () => void response.writeHead(isOpen ? 200 : 202, headers).end('<h1>Compiled</h1>');
    if (isOpen || mode === 'refuses') answer();
    else held.push(answer);
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  try {
    await use(`http://127.0.0.1:${server.address().port}/gate`, () => {
      isOpen = true;
      for (const answer of held) answer();
    });
  } finally {
    server.closeAllConnections();
    server.close();
  }
}

async function assertPassing(scene: Caller, button: string, expected: RegExp) {
  await open(scene, '/toasts.html');
  assert.match(await click(scene, button), expected);
}

const BLOCKED = /not submitted, the form is invalid: textbox "Email" e\d+: Please fill.*; spinbutton "Age" e\d+: .*18/;

async function assertBlockedSubmits(scene: Caller) {
  await open(scene, '/form.html');
  assert.match(await click(scene, 'Join'), BLOCKED);
  assert.match(await act(scene, { action: 'press', selector: 'label=Email', value: 'Enter' }), BLOCKED);
  assert.match(await click(scene, 'Outside'), BLOCKED);
}

async function assertLeftToFinish(scene: Scene, begin: (gate: string) => Promise<string>) {
  await withGate('refuses', async (gate, letGo) => {
    const reply = await begin(gate);
    assert.match(reply, /still going on: a script, busy for \d+ s at finite\.js:[23]/);
    assert.doesNotMatch(reply, /blank|was stopped|no errors|no change seen/);
    assert.match(await say(scene, 'browser_get_console_logs'), /a script, busy/);
    letGo();
    const waited = await waitFor(scene, 'Report');
    assert.match(waited, /"Report" is shown/);
    assert.doesNotMatch(waited, /stopped|busy/);
  });
}

export const settings: Setting[] = [
  {
    name: 'what the page shows',
    files,
    situations: {
      'a toast that came and went is told': (scene) => assertPassing(scene, 'Save', /came and went: "Could not save"/),
      'so is one that a class revealed': (scene) => assertPassing(scene, 'Copy', /came and went: "Copied"/),
      'and a status that was cleared again': (scene) => assertPassing(scene, 'Send', /came and went: status "Sent"/),
      'and one beside a lasting change': (scene) =>
        assertPassing(scene, 'Remove', /came and went: "Not synced"\ngone: listitem "Tea"/),
      'a list that is drawn twice has not come and gone': (scene) => assertPassing(scene, 'Refresh', /no change seen$/),
      'a toast whose animation will hide it later has appeared': (scene) =>
        assertPassing(scene, 'Stay', /appeared: "Here to stay"/),

      async 'a list that is drawn with other elements is told by its items'(scene) {
        await open(scene, '/lists.html');
        assert.match(await click(scene, 'Tick'), /^clicked button "Tick": checkbox "Rice" now checked$/);
        await open(scene, '/lists.html');
        assert.match(await click(scene, 'Drop'), /^clicked button "Drop": gone: listitem "Tea"$/);
      },

      async 'a slow change of route is waited for'(scene) {
        for (const name of ['Timed', 'Sliced', 'Early']) {
          await open(scene, '/router.html');
          assert.match(await click(scene, name), new RegExp(`now at \\S+/${name.toLowerCase()} [^]*heading "Arrived"`));
        }
      },
      async 'one that has not come, or has changed only the address, is told as that'(scene) {
        await open(scene, '/router.html');
        assert.match(
          await click(scene, 'Guarded'),
          /a script took over the link, and has not gone to \/guarded so far/,
        );
        assert.match(await click(scene, 'Second'), /only the address changed, to "\/router\.html\?page=2"$/);
        assert.match(await click(scene, 'Later'), /no change seen: a timer that it set has yet to run/);
      },

      async 'a dialog that fades or slides out is gone, not unchanged'(scene) {
        for (const exit of ['fade .3s', 'slide .3s']) {
          await open(scene, `/dialogs.html?exit=${exit}`);
          assert.match(await click(scene, 'Edit'), /appeared: dialog "Edit tea"/);
          assert.match(await click(scene, 'Close'), /gone: dialog "Edit tea"/);
        }
      },
      async 'a dialog that is still closing has not appeared'(scene) {
        for (const exit of ['fade 60s', 'slide 60s', 'fade 61s#copy']) {
          await open(scene, `/dialogs.html?exit=${exit}`);
          const steps = ['Edit', 'Close'].map((name) => ({ action: 'click', selector: `button "${name}"` }));
          const reply = await act(scene, ...steps);
          assert.match(reply, /came and is closing: dialog/);
          assert.doesNotMatch(reply, /appeared/);
        }
      },

      'a submit that validation blocks names its fields: by click, Enter and requestSubmit': assertBlockedSubmits,
      async "and so in a user's own tab"(scene) {
        const broker = { 'ws-port': await freePort(), 'broker-dir': `${scene.root}/.broker`, 'broker-idle-ms': 2000 };
        const flags = Object.entries(broker).flatMap(([name, value]) => [`--${name}`, String(value)]);
        const server = await connect({ root: scene.root, flags });
        const browser = await launchUserBrowser();
        try {
          const { url } = (await server.call('proxy', { action: 'start', targetUrl: scene.url })).data;
          await server.call('claim_tab', { intent: 'Join', tabId: (await browser.openTab(url)).tabId });
          await assertBlockedSubmits({ ...server, url });
        } finally {
          await browser.close();
          await server.close();
        }
      },
      async "an app's own check, or a submit that skips validation, is no blocked submit"(scene) {
        await open(scene, '/form.html');
        assert.match(await click(scene, 'Check'), /no change seen$/);
        assert.match(await click(scene, 'Report'), /"Report": the browser says what is invalid: textbox "Email"/);
        assert.match(await click(scene, 'Draft'), /^clicked button "Draft": text now "Thanks"$/);
      },

      async 'an app that starts late is waited for'(scene) {
        assert.match(await open(scene, '/late.html'), /heading "Shop"/);
      },
      'an app that still waits for its server is not blank, and passes no audit': (scene) =>
        withGate('holds', async (gate, letGo) => {
          for (const reply of [await open(scene, `/waiting.html#${gate}`), await say(scene, 'browser_snapshot')]) {
            assert.match(reply, /nothing is shown yet: the page is waiting for GET \S+\/gate/);
            assert.doesNotMatch(reply, /blank|no errors/);
          }
          assert.match(await say(scene, 'browser_audit', { kinds: ['layout'] }), /^FAIL.*shown nothing yet/);
          letGo();
          assert.match(await waitFor(scene, 'Shop'), /is shown/);
        }),
      async 'a page that draws nothing is blank'(scene) {
        assert.match(await open(scene, '/empty.html'), /the page is blank/);
      },

      async 'a slow render on load is busy at its line, is left to finish, and then passes the audit'(scene) {
        await assertLeftToFinish(scene, (gate) => open(scene, `/finite.html?now#${gate}`));
        assert.match(await say(scene, 'browser_audit', { kinds: ['layout'] }), /^PASS/);
      },
      'so is one that a click sets off': (scene) =>
        assertLeftToFinish(scene, (gate) => open(scene, `/finite.html#${gate}`).then(() => click(scene, 'Draw'))),
      async 'a script that does not end is stopped for a later call, which says so, and no audit passes'(scene) {
        assert.match(await open(scene, '/slow.html?1e9'), /a script, busy for \d+ s at slow\.js:2/);
        const audit = () => say(scene, 'browser_audit', { kinds: ['layout'] });
        const [first, second] = [await audit(), await audit()];
        assert.match(first, /this call needs the page, so a script .* was stopped at slow\.js:2/);
        for (const reply of [first, second]) assert.match(reply, /^FAIL, not a whole audit/m);
        assert.doesNotMatch(first + second, /PASS/);
        await open(scene, '/slow.html?0');
        assert.match(await audit(), /^PASS/);
      },
      'a server that is compiling the next page is not blamed on a script': (scene) =>
        withGate('holds', async (gate, letGo) => {
          await open(scene, '/lively.html');
          // Long enough for the old page to use the processor time that would mark one script as busy.
          setTimeout(letGo, 8000);
          const replies = await open(scene, gate);
          assert.match(replies, /heading "Compiled"/);
          assert.doesNotMatch(replies, /script/);
        }),
    },
  },
];
