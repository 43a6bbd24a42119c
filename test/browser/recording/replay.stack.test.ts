import { createRequire } from 'node:module';
import path from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { findBrowser } from '../../../src/browser/playwright/find-browser.ts';
import { connect, type Server } from '../../support/client.ts';
import { edit, freePort, readText, writeFiles } from '../../support/projects.ts';
import { copyOf, run, viteApp } from '../../support/real-apps.ts';

const PLAYWRIGHT = createRequire(import.meta.url)('playwright-core/package.json').version;
const PASSWORD = `it's "s3cret"`;

const APP = `import { useState } from 'react';

export default function App() {
  const [teas, setTeas] = useState(['Assam', 'Sencha', 'Oolong']);
  const [city, setCity] = useState('');
  const [open, setOpen] = useState(false);
  const [heat, setHeat] = useState(0);
  const [seen, setSeen] = useState<string[]>([]);
  const see = (what: string) => setSeen([...seen, what]);
  const [status, setStatus] = useState('');
  async function join(form: FormData) {
    await fetch('/');
    const isRight = form.get('password') === ${JSON.stringify(PASSWORD)};
    const said = ['name', 'plan', 'size', 'terms'].map((key) => form.get(key));
    setStatus(isRight ? ['Welcome', ...said, (form.get('photo') as File).name, city].join(' ') : 'Wrong password');
  }
  const remove = (tea: string) => confirm('Sure?') && setTeas(teas.filter((other) => other !== tea));
  return (
    <main>
      <ul>{teas.map((tea) => <li key={tea}>{tea} <button onClick={() => remove(tea)}>Remove</button></li>)}</ul>
      <form action={join}>
        <label>Plan <select name="plan"><option value="f">Free</option><option value="p">Pro</option></select></label>
        <fieldset><legend>Size</legend>
          <label><input type="radio" name="size" value="s" /> Small</label><label><input type="radio" name="size" value="l" /> Large</label>
        </fieldset>
        <label><input type="checkbox" name="terms" style={{ display: 'none' }} /> I agree</label>
        <label>Photo <input type="file" name="photo" /></label>
        <div role="combobox" aria-label="City" aria-expanded={open} tabIndex={0} onClick={() => setOpen(true)}>{city || 'Choose'}</div>
        {open && <div role="listbox">{['Bernau', 'Bern'].map((each) =>
          <div role="option" key={each} onClick={() => { setCity(each); setOpen(false); }}>{each}</div>)}</div>}
        <label>Name <input name="name" /></label>
        <label>Password <input name="password" type="password" /></label>
        <button data-testid="join">Join</button>
      </form>
      <div role="slider" aria-label="Heat" aria-valuenow={heat} tabIndex={0} onKeyDown={() => setHeat(heat + 1)}>{heat}</div>
      <input aria-label="Note" onKeyDown={({ key }) => see(key)} />
      <button draggable data-testid="cup" onDoubleClick={() => see('twice')}>Cup</button>
      <p onDragOver={(event) => event.preventDefault()} onDrop={() => see('dropped')}>Tray</p>
      <pre style={{ height: 2000 }}>{[heat, ...seen].join()}</pre>
      <p role="status">{status}</p>
      <iframe title="Help" srcDoc={'<button onclick="parent.document.title = \\'Helped\\'">Help me</button>'} />
    </main>
  );
}
`;

let server: Server, root: string, spec: string, failures: string[];

/** Gives what Playwright Test printed, whether or not it passed. */
async function replay(env: object = { UI_PASSWORD: PASSWORD }) {
  return run(root, ['npx', 'playwright', 'test', '--reporter=line'], env).catch((error) => error.stdout);
}

beforeAll(async () => {
  root = copyOf(await viteApp('react-ts', [`@playwright/test@${PLAYWRIGHT}`]), { 'src/App.tsx': APP, 'me.txt': 'me' });
  server = await connect({ root });
  await server.call('start_dev_server', { port: await freePort() });
  const { sessionId: tab } = (await server.call('ui_start_session', { target: "Ada's `sign-up`", failOnErrors: true }))
    .data;
  const { text } = await server.call('ui_navigate', { url: '/', width: 900, colorScheme: 'dark' });
  await server.call('ui_click', { selector: /Sencha.*"Remove" (e\d+)/.exec(text)[1], dialog: 'accept' });
  await server.call('ui_assert', {
    condition: "document.querySelector('ul').textContent === 'Assam RemoveOolong Remove'",
  });
  await server.call('ui_step', { label: 'Join' });
  const steps = [
    { action: 'upload', selector: 'label=Photo', value: 'me.txt' },
    { action: 'click', selector: 'button "Help me"' },
    { action: 'resize', value: '700x900' },
  ];
  await server.call('browser_act', { tab, steps });
  const values = {
    'label=Plan': 'pro',
    '[name=size]': 'Large',
    'text=I agree': 'yes',
    'label=City': 'Bern',
    'label=Name': 'Ada',
    'label=Password': PASSWORD,
  };
  const fields = Object.entries(values).map(([selector, value]) => ({ selector, value }));
  await server.call('browser_fill', { tab, fields, submit: true });
  await server.call('wait_for', { tab, selector: 'status', text: 'Welcome' });
  await server.call('ui_assert', {
    condition: "document.querySelector('[role=status]').textContent === 'Welcome Ada p l on me.txt Bern'",
  });
  await server.call('ui_assert', {
    condition:
      "() => document.title === 'Helped' && innerWidth === 700 && matchMedia('(prefers-color-scheme: dark)').matches",
  });
  await server.call('ui_step', { label: 'The other actions' });
  const others = [
    { action: 'reload' },
    { action: 'fill', selector: 'slider "Heat"', value: '3' },
    { action: 'type', selector: 'label=Note', value: 'ab' },
    { action: 'press', value: 'Escape' },
    { action: 'drag', selector: 'testid=cup', value: 'text=Tray' },
    { action: 'scroll', value: 'bottom' },
  ];
  await server.call('browser_click', { tab, selector: 'testid=cup', double: true });
  await server.call('ui_assert', { condition: "document.querySelector('pre').textContent === '0,twice'" });
  await server.call('browser_act', { tab, steps: others });
  await server.call('browser_eval', { tab, code: 'window.far = scrollY > 1000' });
  await server.call('ui_assert', {
    condition: "far && document.querySelector('pre').textContent === '3,a,b,Escape,dropped'",
  });
  const { data } = await server.call('ui_end_session');
  ({ failures } = data);
  spec = readText(root, data.reports.playwright);
  const config = {
    testDir: path.dirname(data.reports.playwright),
    use: { launchOptions: { executablePath: await findBrowser() } },
  };
  writeFiles(root, { 'playwright.config.js': `export default ${JSON.stringify(config)};`, 'src/replay.ts': spec });
});
afterAll(() => server?.close());

test('the exported test passes, by roles and labels', async () => {
  expect(failures).toEqual([]);
  expect(await replay()).toContain('1 passed');
  expect(spec).toContain("getByRole('textbox', { name: 'Password' })");
  expect(spec).not.toMatch(/\be\d+\b|s3cret|TestId|\.locator\('(?!iframe)/);
});

test("it compiles under the project's strict settings", async () => {
  const check = [
    'npx',
    'tsc',
    '--ignoreConfig',
    '--noEmit',
    '--strict',
    '--noUnusedLocals',
    '--skipLibCheck',
    '--types',
    'node',
    'src/replay.ts',
  ];
  expect(await run(root, check)).toBe('');
});

test('it names the variable that it lacks', async () => {
  expect(await replay({})).toContain('Set UI_PASSWORD');
});

test('it fails when the app gives a wrong result, or only logs an error', async () => {
  const undo = edit(root, 'src/App.tsx', 'other !== tea', 'other === tea');
  await server.call('get_errors');
  expect(await replay()).toMatch(/toBeTruthy[^]*1 failed/);
  undo();
  edit(root, 'src/App.tsx', "await fetch('/');", "console.error('no stock');");
  await server.call('get_errors');
  expect(await replay()).toMatch(/no stock[^]*1 failed/);
});
