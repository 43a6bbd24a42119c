import { build } from 'esbuild';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { connect, type Server } from '../../support/client.ts';
import { makeProject, writeFiles } from '../../support/projects.ts';
import { prepared } from '../../support/real-apps.ts';
import { OTHERS, PACKAGES, SORTABLE } from './widgets.ts';

const root = makeProject({ 'index.html': '', 'tea.txt': 'green' });
let server: Server;

beforeAll(async () => {
  const installed = await prepared('widgets', [{ 'package.json': {} }, ['npm', 'install', ...PACKAGES]]);
  const pages = Object.entries({ ...SORTABLE, ...OTHERS });
  for (const [name, code] of pages) {
    const styles = code.includes(".css'") ? `<link rel="stylesheet" href="built/${name}.css">` : '';
    const html = `<!doctype html>${styles}<div id="app"></div><script src="built/${name}.js"></script>`;
    writeFiles(root, { [`${name}.jsx`]: code, [`${name}.html`]: html });
  }
  await build({
    entryPoints: pages.map(([name]) => `${root}/${name}.jsx`),
    outdir: `${root}/built`,
    nodePaths: [`${installed}/node_modules`],
    bundle: true,
    minify: true,
    sourcemap: true,
    jsx: 'automatic',
  });
  server = await connect({ root });
  await server.call('start_dev_server');
});
afterAll(() => server?.close());

const text = async (name: string, args: object) => (await server.attempt(name, args)).text;
const open = (name: string) => text('browser_navigate', { url: `/${name}.html` });
const step = (action: string, selector?: string, value?: string) =>
  text('browser_act', { steps: [{ action, selector, value }] });

test.each(Object.keys(SORTABLE))('a list of %s is sorted by a drag, and the reply has the new order', async (name) => {
  await open(name);
  expect(await step('drag', '#Apple', '#Cherry')).toContain('"Banana,Cherry,Apple,Date"');
  expect(await step('drag', '#Date', '#Banana')).toContain('"Date,Banana,Cherry,Apple"');
});

test.each(['Drop or click', 'Only drop'])('react-dropzone takes a file: %s', async (zone) => {
  await open('dropzone');
  expect(await step('upload', `text=${zone}`, 'tea.txt')).toContain('status now "tea.txt"');
});

test('a virtual list says how far it goes, and a far row is reached by scrolling', async () => {
  const [, pane] = /pane \(scrolled 0 of 399,800 px down\) (e\d+)/.exec(await open('virtual')) ?? [];
  expect(await step('scroll', pane, '200000')).toContain('Row 5000');
  expect(await step('click', 'button "Row 5001"')).toContain('status now "Got 5001"');
});

test('date pickers take a typed date or a click on a day', async () => {
  expect(await open('dates')).toMatch(/"Until" = "2030-05-01" \[readonly\] \(click it to choose\)/);
  expect(await step('click', 'button "May 9th"')).toContain('Thu May 09 2030');
  expect(await step('fill', 'label=From', '05/20/2030')).toContain('Mon May 20 2030');
  expect(await step('click', 'label=Choose Tuesday, May 21st')).toContain('Tue May 21 2030');
  await step('click', 'label=Until');
  expect(await step('click', 'label=May 15, 2030')).toContain('= "2030-05-15"');
});
