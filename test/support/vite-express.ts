import { freePort } from './projects.ts';
import { copyOf, viteApp } from './real-apps.ts';

const APP = `import { useState } from 'react';
import { total } from './lib/total';

function Receipt({ order }: { order: any }) {
  return <p>{order.lines.length} lines</p>;
}

export default function App() {
  const [status, setStatus] = useState('Idle');
  const [order, setOrder] = useState<object>();

  async function reject() {
    await Promise.resolve();
    throw new RangeError('no stock left');
  }

  async function post(path: string) {
    const response = await fetch(path, { method: 'POST', headers: { 'content-type': 'application/json' }, body: '{"zip":"12345"}' });
    setStatus(response.ok ? 'Saved' : 'Failed');
  }

  return (
    <main>
      <h1>Orders</h1>
      <p role="status">{status}</p>
      <button onClick={() => setStatus(String(total(undefined)))}>Throw</button>
      <button onClick={reject}>Reject</button>
      <button onClick={() => setOrder({})}>Render</button>
      <button onClick={() => post('/api/orders')}>Order</button>
      <button onClick={() => post('/api/slow')}>Slow</button>
      <button onClick={() => setTimeout(() => JSON.parse('{late'), 1500)}>Later</button>
      {order && <Receipt order={order} />}
    </main>
  );
}
`;

const TOTAL = `interface Cart {
  items: number[];
}

export function total(cart: Cart | any): number {
  return cart.items.length;
}
`;

const api = (port: number) => `import express from 'express';

const app = express().use(express.json());
app.post('/api/orders', (request, response) => {
  response.json({ zip: request.body.address.zip });
});
app.post('/api/slow', async () => {
  await new Promise((resolve) => setTimeout(resolve, 300));
  throw new Error('the warehouse timed out');
});
app.listen(${port}, () => console.log('listening on port ${port}'));
`;

const config = (port: number, apiPort: number) => `import react from '@vitejs/plugin-react';
import { defineConfig } from 'vite';

export default defineConfig({
  plugins: [react()],
  server: { port: ${port}, proxy: { '/api': 'http://localhost:${apiPort}' } },
});
`;

/** An app fresh from create-vite, with buggy buttons and an Express API behind it that no script starts. */
export async function viteExpressApp() {
  const [port, apiPort] = [await freePort(), await freePort()];
  const root = copyOf(await viteApp('react-ts', ['express']), {
    'src/App.tsx': APP,
    'src/lib/total.ts': TOTAL,
    'server/index.js': api(apiPort),
    'vite.config.ts': config(port, apiPort),
  });
  return { root, port, apiPort };
}
