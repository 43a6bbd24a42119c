import { createRequire } from 'node:module';
import path from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { connect, userEnvironment, type Server } from '../../support/client.ts';
import { startCountingSite } from '../../support/counting-site.ts';
import { descendantsOf } from '../../support/processes.ts';
import { makeProject, readText } from '../../support/projects.ts';

const require = createRequire(import.meta.url);

const rules = Array.from(
  { length: 3000 },
  (_, n) => `/* rule number ${n} */\n.unused-${n}    {\n    margin: ${n * 7919}px;\n}\n`,
);
const root = makeProject({
  'index.html':
    '<!doctype html><title>Poor</title><link rel="stylesheet" href="big.css"><h1>Poor</h1><img class="hero" src="a.svg">',
  'good.html': `<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
    <title>Good</title><main><h1>Good</h1></main>`,
  'big.css': rules.join(''),
  'a.svg': '<svg xmlns="http://www.w3.org/2000/svg" width="50" height="50"><circle r="50"/></svg>',
});

let server: Server;
beforeAll(async () => {
  const installed = require.resolve('lighthouse/package.json');
  const PATH = [path.join(installed, '../../.bin'), userEnvironment().PATH].join(path.delimiter);
  server = await connect({ root, env: { PATH } });
  await server.call('start_dev_server');
});
afterAll(() => server?.close());

test('two audits at once each give their own scores, opportunities and failing audits', async () => {
  const [poor, good] = await Promise.all([
    server.call('lighthouse_audit', { url: '/' }),
    server.call('lighthouse_audit', { url: '/good.html', categories: ['accessibility'], device: 'desktop' }),
  ]);
  const { scores, opportunities, failingByCategory, reports } = poor.data;
  const own = JSON.parse(readText(root, reports.json)).categories;
  expect(Object.keys(scores)).toEqual(['performance', 'accessibility', 'best-practices', 'seo']);
  for (const [name, score] of Object.entries(scores)) expect(score).toBe(Math.round(own[name].score * 100));
  expect(failingByCategory.accessibility).toContainEqual(
    expect.objectContaining({ id: 'image-alt', items: ['body > img.hero'] }),
  );
  expect(opportunities.map(({ id }) => id)).toEqual(
    expect.arrayContaining(['unused-css-rules', 'image-alt', 'meta-description']),
  );
  expect(poor.text).toMatch(/LCP [\d.]+ s[^]*\/big\.css/);
  expect(good.data).toMatchObject({ scores: { accessibility: 100 }, failingByCategory: { accessibility: [] } });
  expect(JSON.parse(readText(root, good.data.reports.json)).configSettings.formFactor).toBe('desktop');
  // The second began only when the first had written its report.
  expect(
    path.basename(path.dirname(good.data.reports.json)) >
      JSON.parse(readText(root, reports.json)).fetchTime.replace(/\D/g, ''),
  ).toBe(true);
});

test('a page that does not load is an error and no score, and no browser is left', async () => {
  expect(await server.refusal('lighthouse_audit', { url: '/missing', categories: ['seo'] })).toMatch(
    /no scores[^]*404/,
  );
  expect(descendantsOf(server.pid).filter(({ command }) => /--remote-debugging/.test(command))).toEqual([]);
});

test('an audit loads its page once', async ({ onTestFinished }) => {
  const site = await startCountingSite();
  onTestFinished(site.close);
  await server.call('lighthouse_audit', { url: `${site.origin}/once`, categories: ['performance'] });
  expect(site.hits('/once')).toBe(1);
});
