import { cpSync } from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { connect, REPOSITORY, type Server } from '../../support/client.ts';
import { edit, freePort, placeOf } from '../../support/projects.ts';
import { copyOf, viteApp } from '../../support/real-apps.ts';

const CART = `import { z } from 'zod';

export interface Line {
  price: number;
  tax?: { rate: number };
}

export function taxOf(line: Line): number {
  try {
    return line.price * line.tax!.rate;
  } catch {
    return 0;
  }
}

export function ageOf(input: unknown) {
  try {
    const { age } = z.object({ age: z.number() }).parse(input);
    const adult = age >= 18;
    return [age, adult];
  } catch (error) {
    return [];
  }
}

export async function currentUser() {
  return { isAdmin: true };
}
`;

const APP = `import { Suspense, use, useState } from 'react';
import { ageOf, currentUser, taxOf } from './cart';

const later = new Promise<string>((resolve) => Object.assign(window, { arrive: resolve }));
const Later = () => <p>{use(later)}</p>;

export default function App() {
  const [status, setStatus] = useState('');
  const [wishes, setWishes] = useState(['Assam']);
  const [clicks, setClicks] = useState(0);

  function wish() {
    wishes.push('Oolong');
    setWishes(wishes);
  }
  function twice() {
    setClicks(clicks + 1);
    setClicks(clicks + 1); // again
  }
  function remove() {
    const user: any = currentUser();
    if (!user.isAdmin) return;
    setStatus('Removed');
  }
  function copy() {
    try {
      const user = currentUser();
      return setStatus(JSON.stringify(Object.keys({ ...user })));
    } catch {}
  }
  function wait() {
    setStatus('Waiting');
    setTimeout(() => (window as any).arrive('Here'), 150);
  }
  return (
    <main>
      <button onClick={() => setStatus('Tax ' + taxOf({ price: 4 }))}>Tax</button>
      <button onClick={() => setStatus('Age ' + ageOf({ age: '7' }))}>Age</button>
      <button onClick={wish}>Wish</button>
      <button onClick={twice}>Twice</button>
      <button onClick={remove}>Remove</button>
      <button onClick={copy}>Copy</button>
      <button onClick={wait}>Wait</button>
      <p role="status">{status}</p>
      <Suspense fallback="Loading">{status === 'Waiting' && <Later />}</Suspense>
    </main>
  );
}
`;

let server: Server;
let root: string;
const at = (code: string, file = 'src/cart.ts') => placeOf(root, file, code);
const click = async (name: string, trace?: true) =>
  (await server.call('browser_click', { selector: `button "${name}"`, trace })).text;

beforeAll(async () => {
  root = copyOf(await viteApp(), { 'src/App.tsx': APP, 'src/cart.ts': CART });
  cpSync(path.join(REPOSITORY, 'node_modules/zod'), path.join(root, 'node_modules/zod'), { recursive: true });
  server = await connect({ root });
  await server.call('start_dev_server', { port: await freePort() });
  await server.call('browser_navigate', { url: '/' });
});
afterAll(() => server.close());

test('what is swallowed stands at its source lines, also where a library threw it', async () => {
  const tax = await click('Tax');
  expect(tax).toContain(`caught and not reported at ${at('} catch {')}: TypeError`);
  expect(tax).toContain(`${at('line.tax!.rate')} > return line.price * line.tax!.rate;   with line.tax = undefined`);
  const age = await click('Age');
  expect(age).toMatch(new RegExp(`caught and not reported at ${at('catch (error)')}: [^]*expected number`));
  expect(age).toContain('input = {age: "7"}');
});

test('a component that waits gets no note, and its fallback is not taken for the whole page', async () => {
  expect(await click('Wait')).not.toMatch(/note|went: .*Tax/);
});

test.each([
  ['Wish', 'setWishes(wishes)', 'with wishes = ["Assam", "Oolong"]'],
  ['Twice', '// again', 'with clicks = 0'],
  ['Remove', '!user.isAdmin', 'with user = a Promise, not awaited'],
  ['Copy', '...user', 'with user = a Promise, not awaited'],
])('a trace explains %s', async (name, code, values) => {
  const rows = (await click(name, true)).split('\n');
  expect(rows.find((row) => row.includes(`left at ${at(code, 'src/App.tsx')} `))).toContain(values);
});

test('a watch outlasts a hot update, with a trace or without', async () => {
  await server.call('watch_line', { at: at('line.tax!.rate'), expressions: ['line.price'] });
  expect(await click('Tax', true)).toContain('ran with line.price = 4');
  edit(root, 'src/cart.ts', ': number {', ': number {\n  line.price = 5;');
  await expect.poll(() => click('Tax')).toContain(`watched ${at('line.tax!.rate')} ran with line.price = 5`);
});
