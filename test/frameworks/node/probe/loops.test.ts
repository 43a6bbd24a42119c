import { expect, test } from 'vitest';
import { freePort, makeProject, placeOf, serveProject } from '../../../support/projects.ts';

const LOOPS = {
  listed: 'for (const tag of [1])',
  unpacked: 'for (const { tag } of [{}])',
  keyed: 'for (const key in { tag: 1 })',
  awaited: 'for await (const tag of [1])',
  counted: 'for (let at = 0; at < 1; at++)',
};

const routeOf = ([name, head]: string[]) => `routes.${name} = async () => {
  ${head} {
    try {
      await Promise.resolve().then(() => { throw new Error('${name} failed'); });
    } catch {} // ${name}
  }
};`;

const APP = `const routes = {};
${Object.entries(LOOPS).map(routeOf).join('\n')}
require('http').createServer(async (request, response) => {
  await routes[request.url.slice(1)]?.();
  response.end('done');
}).listen(process.env.PORT, () => console.log('listening on http://localhost:' + process.env.PORT));
`;

test("an empty catch that ends a loop's last turn is told", async () => {
  const root = makeProject({ 'package.json': { scripts: { dev: 'node app.cjs' } }, 'app.cjs': APP });
  const server = await serveProject({}, { root });
  await server.call('start_dev_server', { port: await freePort() });
  for (const name of Object.keys(LOOPS))
    expect((await server.call('http_request', { url: `/${name}` })).text).toContain(
      `caught and not reported at ${placeOf(root, 'app.cjs', `// ${name}`)}: Error: ${name} failed`,
    );
});
