import { existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { XMLParser, XMLValidator } from 'fast-xml-parser';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { connect, type Server } from '../../support/client.ts';
import { startHttp } from '../../support/http.ts';
import { descendantsOf } from '../../support/processes.ts';
import { makeProject, placeOf, readText, serveProject } from '../../support/projects.ts';
import { stateFolderOf } from '../../support/state.ts';

const HOSTILE = `</title><img src=x onerror="document.title='run'"> ]]> \${1} \u0007 "'`;

const root = makeProject({
  'index.html': `<!doctype html><title>Log in</title>
    <form onsubmit="fetch('/login?' + new URLSearchParams(new FormData(this)), { method: 'POST', body: this.code.value }); return false">
    <label>User <input name="user"></label><label>Code <input name="code" type="password"></label><button>Log in</button></form>
    <button onclick="setTimeout(() => document.title = 'Later', 1200)">Later</button>
    <button id="crash">Crash</button><script src="app.js"></script>`,
  'keys.html': `<!doctype html><title>Keys</title><label>API key * <input></label><input name="shop[secret]">
    <label>Notes <textarea></textarea></label><label>Token <input id="coin"></label>`,
  'app.js': `document.querySelector('#crash').onclick = () => {\n  throw new Error(${JSON.stringify(HOSTILE)});\n};\n`,
});

let server: Server, url: string;
beforeAll(async () => {
  server = await connect({ root });
  ({ url } = (await server.call('start_dev_server')).data);
});
afterAll(() => server?.close());

async function start(target = 'Log in', more = {}, on: Pick<Server, 'call'> = server) {
  const { sessionId } = (await on.call('ui_start_session', { target, ...more })).data;
  await on.call('ui_navigate', { url, sessionId });
  return sessionId;
}

async function end(args = {}) {
  const { data, text } = await server.call('ui_end_session', args);
  const [json, html, junit, playwright] = ['json', 'html', 'junit', 'playwright'].map((kind) =>
    readText(root, data.reports[kind]),
  );
  expect(XMLValidator.validate(junit)).toBe(true);
  const { testsuite } = new XMLParser({ ignoreAttributes: false, attributeNamePrefix: '' }).parse(junit).testsuites;
  return { ...data, text, run: JSON.parse(json), html, testsuite, playwright, all: json + html + junit + playwright };
}

const actionsOf = (run) => run.steps.flatMap((step) => step.actions);

describe('a recorded run', () => {
  test('groups ui and browser calls into steps, and a false check does not fail it', async () => {
    const tab = await start();
    await server.call('ui_step', { label: 'Wait for it' });
    const { elements } = (await server.call('ui_get_page_state')).data;
    await server.call('browser_click', { tab, selector: /"Later" (e\d+)/.exec(elements)[1] });
    await server.call('ui_wait_for', { condition: "document.title === 'Later'", timeoutMs: 60_000 });
    expect((await server.call('ui_check', { condition: 'document.forms.length > 1' })).text).toContain('length is 1');
    for (const condition of [
      'document.body',
      '() => 1',
      'await Promise.resolve(1) // so',
      'const a = 1; a',
      'return 1',
    ])
      expect((await server.call('ui_assert', { condition })).text).toBe('PASS');
    await server.call('ui_take_screenshot', { name: 'done' });

    const { status, text, run, html, testsuite, playwright } = await end();
    expect(status).toBe('passed');
    expect(text).toContain('2 actions, 6 of 6 assertions held, 0 of 1 check held; no browser or server errors seen');
    expect(run.steps.map((step) => step.label)).toEqual(['Log in', 'Wait for it']);
    expect(run.steps[1].actions[0].text).toBe('Clicked button "Later"');
    expect(testsuite).toMatchObject({ tests: '2', failures: '0' });
    expect(html).toContain('src="data:image/png;base64,');
    expect(html).not.toMatch(/<script|(?:src|href)="(?!data:)/);
    expect(playwright).toContain("page.getByRole('button', { name: 'Later' }).click()");
  });

  test.each([
    ['ui_assert', { condition: '() => Promise.resolve(0)' }, 'it gave 0'],
    ['ui_check', { condition: 'missing.value' }, 'ReferenceError'],
    ['ui_wait_for', { condition: 'window.never', timeoutMs: 100 }, 'it gave undefined'],
    ['ui_click', { selector: 'button "Nowhere"' }, 'Nothing matches'],
    ['ui_navigate', { url: 'ftp://localhost/' }, 'only http and https'],
  ])('is failed by %s %j', async (tool, args, reason) => {
    await start();
    expect((await server.attempt(tool, args)).text).toContain(reason);
    const { status, run, testsuite } = await end();
    expect(status).toBe('failed');
    expect(actionsOf(run).map((entry) => entry.status)).toEqual(['passed', 'failed']);
    expect(testsuite.testcase.failure.message).toContain(reason);
  });

  test('always tells of errors, fails on them if asked to, and keeps their text as text', async () => {
    const [lenient, strict] = [await start(), await start(HOSTILE, { failOnErrors: true })];
    expect(await server.refusal('ui_step', { label: 'Which?' })).toContain(strict);
    for (const sessionId of [lenient, strict]) await server.call('ui_click', { selector: '#crash', sessionId });
    expect((await end({ sessionId: lenient })).text).toMatch(/^PASS .*1 browser error/);
    const { status, html, testsuite } = await end();
    expect([status, testsuite.failures]).toEqual(['failed', '1']);

    await server.call('browser_navigate', { url });
    await server.call('browser_eval', { code: `document.write(${JSON.stringify(html)}); document.close()` });
    const shown = (await server.call('browser_snapshot', { view: 'text' })).text;
    expect(shown).toContain('</title><img src=x onerror=');
    expect(shown).toContain(placeOf(root, 'app.js', 'throw'));
    expect((await server.call('browser_eval', { code: 'document.querySelector("[onerror]")' })).text).toBe('null');
  });

  test('holds no password, however short and wherever it went', async () => {
    const tab = await start();
    await server.call('ui_fill', { selector: 'label=Code', value: 'k9 &z' });
    await server.call('ui_click', { selector: 'button "Log in"' });
    await server.call('ui_assert', { condition: "document.forms[0].code.value === 'k9 &z'" });
    await server.call('browser_act', {
      tab,
      steps: [{ action: 'type', selector: 'label=Code', value: 'typed secret' }],
    });
    await server.call('browser_eval', { tab, code: "document.querySelector('#crash').append(' as k9 &z')" });
    await server.call('ui_click', { selector: '#crash' });
    await server.attempt('ui_fill', { selector: '#misspelt', value: 'meant-for-a-password' });
    const { all, errors, variables, playwright } = await end();
    expect(errors[0].message).toContain('code=[REDACTED]');
    expect(all).not.toMatch(/k9 &|k9\+%26|typed secret|meant-for/);
    expect(variables).toEqual(['UI_PASSWORD', 'UI_PASSWORD_2', 'UI_VALUE']);
    expect(playwright).toContain("name: 'Crash as ' + process.env.UI_PASSWORD!");
    expect(playwright).toContain('.fill(process.env.UI_PASSWORD!)');
  });

  test('holds no key that was typed into a text field, known by the field or by its looks', async () => {
    const [named, short, random] = [['made', 'up', '4711'].join('-'), 'pin77', 'q7Zr2Lx9'.repeat(15)];
    const tab = await start();
    await server.call('ui_navigate', { url: new URL('keys.html', url).href });
    const replies = [
      await server.call('ui_fill', { selector: 'label=API key', value: named }),
      await server.call('browser_act', { tab, steps: [{ action: 'type', selector: '[name^=shop]', value: short }] }),
      await server.call('ui_fill', { selector: 'label=Notes', value: random }),
      await server.call('ui_fill', { selector: '#coin', value: 'Ethereum' }),
      await server.call('browser_snapshot', { tab }),
    ];
    const code =
      "[...document.querySelectorAll('input,textarea')].map((e) => getComputedStyle(e).webkitTextSecurity).join()";
    const looks = (await server.call('browser_eval', { tab, code })).text;
    const { all, variables, playwright } = await end();
    expect(all + JSON.stringify(replies)).not.toMatch(/up-4711|pin77|q7Zr2Lx9/);
    expect(looks).toContain('disc,disc,disc,none');
    expect(variables).toEqual(['UI_SECRET', 'UI_SECRET_2', 'UI_SECRET_3']);
    expect(playwright).toContain(".fill('Ethereum')");
  });

  test('whose tab was closed is abandoned, and still gives its reports', async () => {
    await server.call('browser_tabs', { action: 'close', tab: await start() });
    expect(await server.refusal('ui_click', { selector: '#crash' })).toContain('has ended');
    expect((await end()).text).toMatch(/^FAIL[^]*abandoned/);
  });

  test('whose browser dies has failed, and keeps what it had done', async () => {
    await start();
    const browser = descendantsOf(server.pid).find(({ command }) => /--remote-debugging-pipe/.test(command));
    process.kill(browser.pid, 'SIGKILL');
    await expect
      .poll(async () => (await server.call('browser_tabs', { action: 'list' })).text, { timeout: 60_000 })
      .toContain('gone');
    const { status, run, html } = await end();
    expect(status).toBe('failed');
    expect(actionsOf(run).map((entry) => entry.text)).toEqual([`Opened ${url}/`, 'Lost the page']);
    expect(html).toContain('the browser was killed');
  });
});

test('a run that is never ended has its reports on disk, before and after the server stops', async () => {
  const other = await serveProject();
  const reports = path.join(stateFolderOf(other.root), 'reports');
  const latest = () => JSON.parse(readText(reports, `${readdirSync(reports)[0]}/report.json`));
  await start('Left open', {}, other);
  await expect.poll(() => latest().abandoned, { timeout: 60_000 }).toContain('had not been ended');
  await other.call('ui_assert', { condition: 'true' });
  await other.close();
  await expect.poll(() => latest().abandoned, { timeout: 60_000 }).toContain('the server stopped');
  expect(latest().status).toBe('failed');
  expect(actionsOf(latest())).toHaveLength(2);
  for (const name of ['report.html', 'junit.xml', 'replay.Spec.ts'])
    expect(existsSync(path.join(reports, readdirSync(reports)[0], name))).toBe(true);
});

test("over HTTP a run is its client's own, and is abandoned and served when that client leaves", async () => {
  const http = await startHttp({ root: makeProject() });
  onTestFinished(async () => {
    await http.stop();
  });
  const [leaver, other] = [await http.connect(), await http.connect()];
  const { sessionId } = (await leaver.call('ui_start_session', { target: 'Left' })).data;
  expect(await other.refusal('ui_end_session')).toContain('No run is open');
  await leaver.close();
  const { reports } = (await other.call('ui_end_session', { sessionId })).data;
  const page = await fetch(http.origin + reports.html.slice(reports.html.lastIndexOf('/reports/')));
  expect(await page.text()).toContain('abandoned: its client left');
  await other.close();
});
