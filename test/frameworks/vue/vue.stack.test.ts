import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { connect, type Server } from '../../support/client.ts';
import { node24Environment, nuxtApp } from '../../support/frameworks.ts';
import { edit, freePort, placeOf, serveProject } from '../../support/projects.ts';
import { copyOf, viteApp } from '../../support/real-apps.ts';
import { expectBuildErrors, expectBugTold, type Bug } from '../../support/replies.ts';
import { NUXT_BUGS, SVELTE_BUGS, VUE_BUGS } from '../../support/vue-bugs.ts';
import { expectCallNotedAndMocked, expectRightPairings, startPartner, type Partner } from '../node/probe/support.ts';
import { expectSqlAtItsLines, importsOf, modulesOf } from '../node/probe/ways.ts';

const componentBugs = (folder: string) =>
  [
    ['an inline handler', 'inline', 'Go', "reading 'pop'", 'lines.pop'],
    ['an async handler, 300 ms on', 'async', 'Go', 'no stock left', 'throw new'],
    ['a watcher', 'watcher', 'Go', 'is not a function', 'toUpperCase'],
    ['a template', 'template', '', "reading 'nickname'", 'profile.nickname'],
    ['setup', 'setup', '', "reading 'theme'", 'look.theme'],
    ['onMounted', 'mounted', '', "reading 'focus'", '#absent'],
    ['an unknown component', 'unknown', '', 'Failed to resolve component: PriceTag', '<PriceTag'],
    ['a mistyped name', 'typo', '', 'Property "nmae"', 'nmae'],
  ].map(([name, page, button, message, code]): Bug => [
    name,
    `/${page}`,
    button,
    message,
    `${folder}/${page}.vue`,
    code,
  ]);

describe('Vue with Vite', () => {
  let root: string, server: Server;
  beforeAll(async () => {
    root = copyOf(await viteApp('vue-ts'), VUE_BUGS);
    server = await connect({ root });
    await server.call('start_dev_server', { port: await freePort() });
  });
  afterAll(() => server?.close());

  test.each(componentBugs('src/pages'))('%s is told once, at its line', (...bug) => expectBugTold(server, root, bug));

  test('a template that does not compile is found', async () => {
    edit(root, 'src/pages/unknown.vue', '{{ size }}', '{{ size + }}');
    await expectBuildErrors(server).toMatchObject([{ file: 'src/pages/unknown.vue', line: 6 }]);
  });
});

const FOR_THE_PROBE = {
  ...modulesOf(['node-sqlite']),
  'server/routes/sql/[way]/[work].ts': `${importsOf(['node-sqlite'], '../../../../ways')}
export default defineEventHandler(async ({ context: { params } }) => (await ways[params.way][params.work]()) && 'done');
`,
  'server/routes/work/[id].ts': `export default defineEventHandler(async ({ context: { params: { id } } }) => {
  if (id === 'charge') {
    return await $fetch(process.env.PARTNER + '/v1/charges', { method: 'POST', ignoreResponseError: true });
  }
  if (id === 'refuse') throw createError({ statusCode: 422, message: 'A name is needed' });
  await new Promise((resolve) => setTimeout(resolve, 100 - 2 * id));
  throw new Error('row ' + id + ' is broken');
});
`,
};

describe('Nuxt', () => {
  let root: string, server: Server, partner: Partner, started;
  beforeAll(async () => {
    root = copyOf(await nuxtApp(), { ...NUXT_BUGS, ...FOR_THE_PROBE });
    partner = await startPartner();
    server = await connect({ root, env: { ...(await node24Environment()), PARTNER: partner.origin } });
    started = await server.call('start_dev_server', { port: await freePort() });
  });
  afterAll(() => Promise.all([server?.close(), partner?.close()]));

  test('is ready only once its loading page has gone', () => {
    expect(started.data.services).toMatchObject([{ status: 200 }]);
  });

  test.each([
    ['an import', 'app/pages/mounted.vue', "from 'vue'", "from '~/absent'", 2],
    ['a server route', 'server/api/stock.ts', 'throw new', 'throw throw new', 2],
  ])('with no browser open, %s that does not compile is found', async (_name, file, from, to, line) => {
    const repair = edit(root, file, from, to);
    await expectBuildErrors(server).toMatchObject([{ file, line }]);
    repair();
    await expectBuildErrors(server).toEqual([]);
  });

  test.each<Bug>([
    ...componentBugs('app/pages'),
    ['a mismatch', '/clock', '', '"made on the server", client "made in the browser"', 'app/pages/clock.vue', '<p>'],
    ['window on the server', '/window', '', "reading 'innerWidth'", 'app/pages/window.vue', 'innerWidth'],
    ['a server route', '/order', 'Go', 'sent from app/pages/order.vue:3', 'server/api/orders.post.ts', 'shipping.city'],
    ['a route behind useFetch', '/stock', '', 'stock service is down', 'server/api/stock.ts', 'throw new'],
    ['middleware', '/admin', '', "reading 'isAdmin'", 'app/middleware/auth.ts', 'isAdmin'],
  ])('%s is told once, at its line', (...bug) => expectBugTold(server, root, bug));

  describe('the probe', () => {
    const route = 'server/routes/work/[id].ts';

    test("gives SQL at the user's line", () => expectSqlAtItsLines(server, root, 'node-sqlite'));

    test('notes and mocks a call', () =>
      expectCallNotedAndMocked(server, partner, '/work/charge', placeOf(root, route, '$fetch')));

    test('tells a refusal as a note', async () => {
      const { data, text } = await server.call('http_request', { url: '/work/refuse' });
      expect(text).toContain(`refused with 422: A name is needed, ${placeOf(root, route, 'createError')}`);
      expect(data.errors, text).toEqual([]);
    });

    test('pairs 50 requests that fail together with their own errors', async () => {
      await server.call('browser_navigate', { url: '/' });
      await expectRightPairings(server, root, '/work/', route, 'is broken');
    });
  });

  test('a Nuxt that someone else runs is attached to, and its replies give the lines', async () => {
    const other = await serveProject({}, { root });
    expect((await other.call('start_dev_server')).data.services).toMatchObject([{ origin: 'attached' }]);
    await other.call('browser_navigate', { url: '/order' });
    const clicked = await other.call('browser_click', { selector: 'button "Go"' });
    expect(clicked.text).toContain(`${placeOf(root, 'server/api/orders.post.ts', 'shipping.city')}:`);
    const opened = await other.call('browser_navigate', { url: '/setup' });
    expect(opened.text).toContain(`${placeOf(root, 'app/pages/setup.vue', 'look.theme')}:`);
  });
});

test('Svelte: a template’s exception is told at its line', async () => {
  const root = copyOf(await viteApp('svelte-ts'), SVELTE_BUGS);
  const server = await serveProject({}, { root });
  await server.call('start_dev_server', { port: await freePort() });
  await expectBugTold(server, root, ['', '/', 'Open', "reading 'nickname')\n", 'src/App.svelte', 'owner.nickname']);
});
