import { afterAll, beforeAll, expect, test } from 'vitest';
import { startHttp } from '../support/http.ts';
import { makeProject, readText } from '../support/projects.ts';
import { reply, startApp } from '../support/proxied.ts';

const root = makeProject({ 'a.txt': 'old\n' });
const tab = 'admin';
let app, http, one, other;

beforeAll(async () => {
  [app, http] = await Promise.all([startApp(), startHttp({ root, flags: ['--max-output-chars', '1000'] })]);
  app.routes['/'] = reply(`<h1>Shop</h1><script>if (document.cookie) throw new Error('broken for admins')</script>`);
  app.routes['/stock'] = reply('real');
  [one, other] = await Promise.all([http.connect(), http.connect()]);
  for (const client of [one, other]) await client.call('browser_navigate', { url: app.url, tab });
});
afterAll(async () => {
  await http.stop();
  app.close();
});

test("a tab's login, mocks and errors stay in its session, whatever it is named", async () => {
  await one.call('browser_eval', { tab, code: "document.cookie = 'user=admin'" });
  await one.call('browser_mock', { tab, urlPattern: '/stock', body: 'mocked' });
  expect((await one.call('browser_navigate', { url: app.url, tab })).text).toContain('broken for admins');
  const code = "fetch('/stock').then(async (response) => `${await response.text()}:${document.cookie}.`)";
  expect((await one.call('browser_eval', { tab, code })).text).toContain('mocked:user=admin.');
  expect((await other.call('browser_eval', { tab, code })).text).toContain('real:.');

  // The same page loads cleanly for the other, which proves no fix.
  expect((await other.call('browser_navigate', { url: app.url, tab })).text).not.toContain('broken');
  await one.call('browser_navigate', { url: `${app.url}/stock`, tab: 'private' });
  expect((await other.call('get_errors')).data).toMatchObject({ errors: [], observed: ['tab admin'] });
  expect((await one.call('get_errors')).data.errors).toMatchObject([{ state: 'new' }]);
  expect((await other.call('browser_tabs', { action: 'list' })).data.tabs).toMatchObject([{ name: tab }]);
});

test('the rest of a reply, a patch and a recorded run answer only to their session', async () => {
  const cut = await one.call('generate_patch', {
    edits: [{ path: 'a.txt', oldText: 'old', newText: 'new\n'.repeat(400) }],
  });
  const id = /read_more \{id: "(\w+)"/.exec(cut.text)[1];
  expect(await other.refusal('read_more', { id })).toContain('Nothing is kept');
  expect((await one.call('read_more', { id })).text).toContain('+new');

  const patch = { patchId: cut.data.patchId, dryRun: false };
  expect(await other.refusal('apply_patch', patch)).toContain('No patch');
  expect(readText(root, 'a.txt')).toBe('old\n');
  await one.call('apply_patch', patch);

  const { sessionId } = (await one.call('ui_start_session', { target: 'Shop' })).data;
  for (const tool of ['ui_end_session', 'ui_take_screenshot'])
    expect(await other.refusal(tool, { sessionId })).toContain('There is no run');
  await one.call('ui_navigate', { sessionId, url: app.url });
});
