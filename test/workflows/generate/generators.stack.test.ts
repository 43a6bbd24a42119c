import { afterAll, beforeAll, expect, test } from 'vitest';
import { connect, type Server } from '../../support/client.ts';
import { readText } from '../../support/projects.ts';
import { copyOf, viteApp } from '../../support/real-apps.ts';
import { APP_FILES, PACKAGES, SERVERS } from './apps.ts';
import { expectChecksPass, expectEndpoint, expectPage, PROPS, withDevServer } from './checks.ts';

let root: string;
let server: Server;

beforeAll(async () => {
  // The packages' peer ranges lag behind the starter's TypeScript, and npm loops on them.
  const installed = await viteApp('react-ts', ['--legacy-peer-deps', ...PACKAGES]);
  root = copyOf(installed, { ...APP_FILES, 'package.json': { private: true } });
  server = await connect({ root });
});
afterAll(() => server.close());

function generatorIn(name: string) {
  return (tool: string, args: object) => server.call(tool, { ...args, package: name });
}

test('TypeScript with CSS Modules, named exports, Prettier and route objects', async () => {
  const generate = generatorIn('modules');
  const props = [
    ...PROPS,
    { name: 'user', type: 'User' },
    { name: 'onSelect', type: '(user: User) => Promise<void>' },
    { name: 'children', type: 'ReactNode' },
    { name: 'className', type: 'string', optional: true },
  ];
  const { data } = await generate('generate_react_component', { name: 'user-card', props, test: true, story: true });
  expect(data.files).toEqual([
    ...['UserCard.tsx', 'index.ts', 'UserCard.test.tsx', 'UserCard.stories.tsx', 'UserCard.module.css'].map(
      (name) => `modules/src/components/UserCard/${name}`,
    ),
    'modules/src/components/index.ts',
  ]);
  await generate('generate_react_hook', { name: 'cart', test: true });
  await generate('add_react_route', { path: '/users/:id' });
  await generate('add_react_route', { path: '/card', component: 'UserCard' });

  await expectChecksPass(server, ['typecheck', 'lint', 'test', 'format'], { package: 'modules' });
  expect((await server.call('analyze_react_component', { path: 'modules/src' })).data.diagnostics).toEqual([]);
  await withDevServer(server, { package: 'modules' }, async (url) => {
    await expectPage(server, `${url}/users/7`, 'id: 7');
    await expectPage(server, `${url}/card`, 'User card');
    await expectStyled('main > div');
  });
});

async function expectStyled(selector: string) {
  const { text } = await server.call('browser_eval', {
    code: `getComputedStyle(document.querySelector('${selector}')).flexDirection`,
  });
  expect(text).toContain('column');
}

test('JavaScript with styled-components, default exports and <Routes>', async () => {
  const generate = generatorIn('styled');
  const props = [{ name: 'amount', type: 'number' }];
  const { text } = await generate('generate_component', { name: 'PriceTag', props, test: true, story: true });
  expect(text).toContain('"@testing-library/react"');
  expect(text).toContain('npm create storybook');
  await generate('add_react_route', { path: '/price', component: 'src/components/price-tag.jsx' });
  await generate('add_react_route', { path: '/docs/*slug' });
  expect(readText(root, 'styled/src/components/price-tag.jsx')).toContain("import styled from 'styled-components'\n");

  await expectChecksPass(server, ['lint', 'test'], { package: 'styled' });
  await withDevServer(server, { package: 'styled' }, async (url) => {
    await expectPage(server, `${url}/docs/a/b`, 'slug: a/b');
    await expectPage(server, `${url}/price`, 'Price tag');
    await expectStyled('#root > div');
  });
});

test("Tailwind with TanStack's file routes, whose tree is regenerated", async () => {
  const generate = generatorIn('fileRoutes');
  await generate('generate_react_component', { name: 'Badge' });
  await generate('add_react_route', { path: '/badge', component: 'Badge' });
  const { data } = await generate('add_react_route', { path: '/posts/$id' });
  expect(data.files).toContain('fileRoutes/src/routeTree.gen.ts');

  await expectChecksPass(server, ['typecheck'], { package: 'fileRoutes' });
  await withDevServer(server, { package: 'fileRoutes' }, async (url) => {
    await expectPage(server, `${url}/posts/7`, 'id: 7');
    await expectPage(server, `${url}/badge`, 'Badge');
    await expectStyled('#root > div');
  });
});

test.each(['codeRoutes', 'framework'])('a route in %s answers', async (name) => {
  const { data } = await generatorIn(name)('add_react_route', { path: '/posts/[id]' });
  expect(data.path).toBe('/posts/:id');
  await expectChecksPass(server, ['typecheck', 'lint'], { package: name });
  await withDevServer(server, { package: name }, (url) => expectPage(server, `${url}/posts/7`, 'id: 7'));
});

test.each(Object.keys(SERVERS))('an API route in %s answers', async (name) => {
  await generatorIn(name)('generate_api_route', { path: '/api/orders/:id', methods: ['get', 'POST'] });
  await generatorIn(name)('generate_api_route', { path: '/api/users/me' });
  const checks = 'tsconfig.json' in SERVERS[name] ? ['typecheck', 'lint'] : ['lint'];
  await expectChecksPass(server, checks, { package: name });
  await withDevServer(server, { package: name }, async (url) => {
    await expectEndpoint(`${url}/api/orders`);
    expect(await (await fetch(`${url}/api/users/me`)).json()).toEqual({ ok: true });
  });
});
