import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { afterwards } from './scratch.ts';

const FORM = `<nav><a href="/form">Profile</a> <a href="/table/10">Orders</a></nav>
<main><h1>Profile</h1>
<form><label>Name <input name="name"></label> <label>Email <input name="email"></label>
<label><input type="checkbox" name="news"> Newsletter</label> <button>Save</button></form>
<p role="status">Not saved</p></main>
<script>
  let saves = 0;
  document.querySelector('form').addEventListener('submit', (event) => {
    event.preventDefault();
    document.querySelector('[role=status]').textContent = 'Saved ' + ++saves;
  });
</script>`;

const FLOOD = `<h1>Flood</h1><script>for (let line = 0; line < 100000; line++) console.log('line', line);</script>`;

function table(rows: number): string {
  const row = (_: unknown, id: number): string =>
    `<tr><td>Order ${id}</td><td>customer${id}@example.com</td><td>$${(id * 37) % 500}.00</td><td><button>Edit ${id}</button></td></tr>`;
  const head = '<tr><th>Order</th><th>Customer</th><th>Total</th><th>Action</th></tr>';
  return `<h1>Orders</h1><table><thead>${head}</thead><tbody>${Array.from({ length: rows }, row).join('')}</tbody></table>`;
}

/** Serves /form, /table/ROWS and /flood, and gives the origin. */
export async function serveSite(): Promise<string> {
  const server = createServer(({ url = '' }, response) => {
    const [, name, rows] = url.split('/');
    const body = name === 'table' ? table(Number(rows)) : name === 'flood' ? FLOOD : FORM;
    response.setHeader('content-type', 'text/html; charset=utf-8');
    response.end(`<!doctype html><html lang="en"><title>Bench</title><link rel="icon" href="data:,">${body}</html>`);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  afterwards(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}
