import { transformSync } from 'esbuild';
import { expect, test } from 'vitest';
import { parseStack } from '../../../src/errors/frames/javascript.ts';
import { freePort, placeOf, serveProject, makeProject } from '../../support/projects.ts';

const APP = `const books = [{ title: 'Emma' }];

async function find(id) {
  await null;
  if (!books[id]) return null;
  return books[id].title.toUpperCase();
}

const answer = async (request, response) => {
  const [first, second] = [await find(0), await find(7)];
  if (!second) return response.end(first);
  response.end(first + second);
};

require('http').createServer(answer).listen(process.env.PORT, () => console.log('listening on http://localhost:' + process.env.PORT));
`;

test('an async function that was compiled for ES2016 is traced as it was written', async () => {
  const { code } = transformSync(APP, { target: 'es2016', sourcemap: 'inline', sourcefile: 'app.js' });
  expect(code).toContain('function* (');
  const scripts = { dev: 'node --enable-source-maps built.cjs' };
  const root = makeProject({ 'package.json': { scripts }, 'app.js': APP, 'built.cjs': code });
  const server = await serveProject({}, { root });
  await server.call('start_dev_server', { port: await freePort() });
  const { text } = await server.call('http_request', { url: '/', trace: true });
  expect(text).toContain('find(id = 0) returned "EMMA" at :6');
  expect(text).toContain('find(id = 7) returned null at :5');
  expect(text).toContain(`left at ${placeOf(root, 'app.js', '!second')} > `);
  expect(text).not.toMatch(/Promise|anonymous|did not return/);
});

test.each([
  ['Generator.next (<anonymous>)', 'fulfilled (/app.ts:5:58)'],
  ['step (/app.ts:33:23)', 'Object.next (/app.ts:14:53)', 'rejected (/app.ts:6:65)'],
  ['Generator.next (<anonymous>)', '/app.ts:8:71', 'new Promise (<anonymous>)', '__awaiter (/app.ts:4:12)'],
])("the frames of TypeScript's helper are no callers: %s, %s", (...helper) => {
  const stack = ['/app.ts:32:24', ...helper, 'step (/app.ts:40:3)'].map((frame) => `    at ${frame}`).join('\n');
  expect(parseStack(`Error: no\n${stack}`).map(({ line }) => line)).toEqual([32, 40]);
});
