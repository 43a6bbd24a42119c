import { rmSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { brokerFlags } from '../../support/broker.ts';
import { nextApp } from '../../support/frameworks.ts';
import { laravelApp } from '../../support/php-apps.ts';
import { edit, freePort, placeOf, serveProject } from '../../support/projects.ts';
import { copyOf, viteApp } from '../../support/real-apps.ts';

const PATIENCE = { timeout: 180_000 };

const COUNTER = `'use client';
import { useState } from 'react';

export default function Counter() {
  const [cups, setCups] = useState(0);
  const spill = () => JSON.parse('{' + cups);
  return (
    <main>
      <h1>Green tea</h1>
      <button onClick={() => setCups(cups + 1)}>Pour</button>
      <button onClick={spill}>Spill</button>
      <p>{cups} cups</p>
    </main>
  );
}
`;

/** Starts the app and a proxy for it, and opens the proxy's URL. */
async function behindProxy(root: string) {
  const server = await serveProject({}, { root, flags: (await brokerFlags()).flags });
  await server.call('start_dev_server', { port: await freePort(), timeoutMs: PATIENCE.timeout });
  const { url } = (await server.call('proxy', { action: 'start' })).data;
  await server.call('browser_navigate', { url });
  const waitFor = (text: string) => server.call('wait_for', { text, timeoutMs: PATIENCE.timeout });
  return { ...server, url, waitFor };
}

/** An edit reaches the page without a reload, which would lose the count; and an error is logged at its line. */
async function expectHotReload({ call, waitFor, root }: Awaited<ReturnType<typeof behindProxy>>, file: string) {
  await waitFor('Green tea');
  await expect
    .poll(async () => (await call('proxylog', { statusCodes: [101] })).data.matched, PATIENCE)
    .toBeGreaterThan(0);
  await call('browser_click', { selector: 'button "Pour"' });
  edit(root, file, 'Green tea', 'Black tea');
  await waitFor('Black tea');
  expect((await call('browser_snapshot')).text).toContain('1 cups');
  expect((await call('get_errors')).data.errors).toEqual([]);

  await call('browser_click', { selector: 'button "Spill"' });
  await expect
    .poll(async () => (await call('currentpage', { action: 'get' })).text, PATIENCE)
    .toContain(placeOf(root, file, 'JSON.parse'));
}

test("Vite's hot reload works through the proxy", async () => {
  const server = await behindProxy(copyOf(await viteApp(), { 'src/App.tsx': COUNTER }));
  await expectHotReload(server, 'src/App.tsx');
  expect((await server.call('currentpage')).data.sessions).toHaveLength(1);
});

test("Next's hot reload and a Server Action work through the proxy", async () => {
  const root = copyOf(await nextApp(), {
    'app/page.tsx': COUNTER,
    'app/order/page.tsx': `import { cookies } from 'next/headers';
import { redirect } from 'next/navigation';

async function order() {
  'use server';
  (await cookies()).set('tea', 'sencha');
  redirect('/order?done');
}

export default async function Order() {
  const tea = (await cookies()).get('tea')?.value ?? 'nothing';
  return <form action={order}><p>{'Ordered ' + tea}</p><button>Order</button></form>;
}
`,
  });
  const server = await behindProxy(root);
  const { call, url, waitFor } = server;
  await expectHotReload(server, 'app/page.tsx');

  await call('browser_navigate', { url: `${url}/order` });
  await call('browser_click', { selector: 'button "Order"' });
  await waitFor('Ordered sencha');
  expect((await call('browser_snapshot')).data.url).toContain(`${url}/order?done`);
});

test("Laravel's links, CSRF check and redirects stay behind the proxy", async () => {
  const root = copyOf(await laravelApp(), {
    'resources/views/welcome.blade.php': `<!doctype html><p>{{ session('status') }}</p>
<form method="post" action="{{ route('order') }}">@csrf<button>Order</button></form>`,
    'routes/web.php': `<?php
Route::view('/', 'welcome')->name('home');
Route::post('/order', fn () => to_route('home')->with('status', 'Ordered'))->name('order');`,
  });
  rmSync(path.join(root, 'package.json'));
  const { call, waitFor } = await behindProxy(root);
  await call('browser_click', { selector: 'button "Order"' });
  await waitFor('Ordered');
  expect((await call('proxylog', { types: ['http'], urlPattern: '^/(order)?$' })).data.entries).toMatchObject([
    { method: 'GET', status: 200 },
    { method: 'POST', status: 302 },
    { method: 'GET', status: 200 },
  ]);
});
