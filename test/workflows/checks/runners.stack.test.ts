import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { connect, type Server } from '../../support/client.ts';
import { makeProject, readText, writeFiles, type Files } from '../../support/projects.ts';
import { copyOf } from '../../support/real-apps.ts';
import { JAVASCRIPT_RUNNERS } from './javascript-runners.ts';
import { javascriptTools } from './javascript-tools.ts';
import { LANGUAGE_RUNNERS } from './language-runners.ts';

describe.each([...JAVASCRIPT_RUNNERS, ...LANGUAGE_RUNNERS])('$name', (runner) => {
  const { kind, passing, failing, finds } = runner;
  let root: string;
  let server: Server;
  beforeAll(async () => {
    root = JAVASCRIPT_RUNNERS.includes(runner) ? copyOf(await javascriptTools(), passing) : makeProject(passing);
    server = await connect({ root });
  });
  afterAll(() => server.close());

  function check(files: Files, tool = 'run_project_checks', args: object = { checks: [kind] }) {
    writeFiles(root, { ...passing, ...files });
    return server.call(tool, args);
  }

  test('passes', async () => {
    const { text, data } = await check({});
    expect(text).toMatch(/^PASS/);
    expect(data).toMatchObject({ diagnostics: [], tests: { passed: kind === 'test' ? 2 : 0 } });
  });

  test('fails at the right line, and writes nothing', async () => {
    const { text, data } = await check(failing);
    expect(text).toMatch(/^FAIL, 1 problem/);
    expect(data.diagnostics).toMatchObject([{ severity: 'error', ...finds }]);
    expect(data.tests).toMatchObject(kind === 'test' ? { passed: 1, failed: 1 } : { failed: 0 });
    for (const [name, content] of Object.entries(failing)) expect(readText(root, name)).toBe(content);
  });

  test.each(runner.filter ? [runner.filter] : [])(
    'takes the filter %s, and one that matches nothing is no pass',
    async (filter) => {
      const filtered = await check(failing, 'run_tests', { filter });
      expect(filtered.data).toMatchObject({ ok: true, tests: { passed: 1, failed: 0 } });
      expect((await check({}, 'run_tests', { filter: 'matches_nothing' })).text).toMatch(/^FAIL[^]*no test ran/);
    },
  );

  test.each(runner.fixable ? [`run_${kind}`] : [])('%s fixes when told to', async (tool) => {
    expect((await check(failing, tool, { fix: true, files: [finds.file] })).text).toMatch(/^PASS/);
    expect(readText(root, finds.file)).not.toBe(failing[finds.file]);
  });

  test('does not pass when it crashes', async () => {
    const { text } = await check(runner.crashing);
    expect(text).toMatch(/^FAIL/);
    expect(text).toMatch(runner.explains);
  });
});
