import { afterAll, beforeAll, expect, test } from 'vitest';
import { connect, type Server } from '../../support/client.ts';
import { makeProject } from '../../support/projects.ts';

const PAGE = `<!doctype html><title>Drawer</title>
<style>@keyframes out { to { opacity: 0 } } .out { animation: out 20ms } #bar { width: 10px; transition: width 20ms }</style>
<button onclick="close_(stumble)">Stumble</button><button onclick="close_(work)">Work</button><button onclick="close_(Number)">Plain</button>
<p id="drawer">Drawer</p><p id="bar">Bar</p><script src="drawer.js"></script>`;

const SCRIPT = `const got = [];
for (const type of ['animationend', 'transitionend'])
  document.addEventListener(type, (event) => got.push(event.animationName ?? event.propertyName));
function stumble() {
${'  try { JSON.parse("{"); } catch {}\n'.repeat(12)}}
${Array.from({ length: 20 }, (_, at) => `function step${at}() { return [${at}].length; }`).join('\n')}
function work() {
  return [${Array.from({ length: 20 }, (_, at) => `step${at}()`).join()}];
}
function close_(then) {
  drawer.className = 'out';
  bar.style.width = '50px';
  new ResizeObserver(() => got.push('size')).observe(drawer);
  const dropped = new ResizeObserver(() => got.push('dropped'));
  dropped.observe(drawer);
  dropped.disconnect();
  // Or a loaded machine may let them end before the driver has heard of the first pause.
  for (const animation of document.getAnimations()) animation.pause();
  then();
  for (const animation of document.getAnimations()) animation.play();
  then();
}
`;

const root = makeProject({ 'index.html': PAGE, 'drawer.js': SCRIPT });
let server: Server;
beforeAll(async () => {
  server = await connect({ root });
  await server.call('start_dev_server');
});
afterAll(() => server.close());

test.each([
  ['Stumble', false],
  ['Work', true],
  ['Plain', false],
])('through the pauses of %s, a page gets each end of an animation and each first size, once', async (name, trace) => {
  await server.call('browser_navigate', { url: '/' });
  await server.call('browser_click', { selector: `button "${name}"`, trace });
  const frames =
    'new Promise((done) => { let left = 10; (function next() { left-- ? requestAnimationFrame(next) : done() })() })';
  const got = async () => (await server.call('browser_eval', { code: `${frames}.then(() => got.sort().join())` })).text;
  await expect.poll(got, { timeout: 10_000 }).toContain('out,size,width');
  expect(await got()).toMatch(/^"?out,size,width"?$/);
});
