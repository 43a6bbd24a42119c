import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { connect, type Server } from '../../support/client.ts';
import { edit, freePort, placeOf } from '../../support/projects.ts';
import { copyOf } from '../../support/real-apps.ts';
import { expectBuildErrors } from '../../support/replies.ts';
import { craApp } from '../contract/installs.ts';

const FILES = {
  'public/index.html': '<!doctype html><title>Cart</title><div id="root"></div>',
  'src/index.js': `import { createRoot } from 'react-dom/client';
import App from './App';

createRoot(document.getElementById('root')).render(<App />);
`,
  'src/App.css': 'h1 {\n  color: navy;\n}\n',
  'src/cart.js': 'export const cart = { items: [] };\n',
  'src/App.js': `import './App.css';
import { cart } from './cart';

export default function App() {
  const total = () => cart.lines.length;
  return <button onClick={total}>Total</button>;
}
`,
};

let root: string;
let server: Server;

beforeAll(async () => {
  root = copyOf(await craApp(), FILES);
  server = await connect({ root });
  await server.call('start_dev_server', { port: await freePort(), timeoutMs: 300_000 });
});

afterAll(() => server?.close());

test.each([
  ['a missing module', 'src/App.js', './cart', './basket', "Can't resolve './basket'"],
  ['a missing export', 'src/App.js', '{ cart }', '{ basket as cart }', "export 'basket'"],
  ['a lint error', 'src/App.js', 'cart.lines', 'cart.lines + carts', 'no-undef'],
  ['a broken style sheet', 'src/App.css', 'h1 {', 'h1 { {', 'Unclosed block'],
])('%s is a build error at its line, until it is repaired', async (_fault, file, good, bad, message) => {
  const repair = edit(root, file, good, bad);
  onTestFinished(repair);
  const place = placeOf(root, file, bad);
  await expectBuildErrors(server).toMatchObject([{ file, message: expect.stringContaining(message) }]);
  const { text } = await server.call('browser_navigate', { url: '/' });
  expect(text).toContain(`BUILD BROKEN\n${place}`);
  expect(text).not.toContain('not mapped');
  repair();
  await expectBuildErrors(server).toEqual([]);
});
