import { expect, test } from 'vitest';
import { planServices } from '../../src/servers/service-plans.ts';
import { appAt } from '../support/app.ts';
import { makeProject } from '../support/projects.ts';

test.each([
  [{ dev: 'concurrently vite "node server.js"' }, ['vite+api']],
  [{ dev: 'vite', 'dev:api': 'node server.js' }, ['vite', 'api']],
])('the scripts %j start services that are named for what they run', async (scripts, names) => {
  const root = makeProject({
    'package.json': { scripts, dependencies: { express: '5' }, devDependencies: { vite: '8' } },
    'server.js': "require('express')().listen(3000);\n",
    'index.html': '<!doctype html>',
  });
  expect((await planServices(appAt(root), {})).map(({ name }) => name)).toEqual(names);
});
