import { viteApp } from '../../test/support/app-cache.ts';
import { freePort } from '../../test/support/files.ts';
import { addSqlite, LIBRARY_SQL, type QuietApp } from './app.ts';

const APP = `import { useState } from 'react';

const CALLS = {
  Rename: ['PUT', '/books/3/title', { title: 'Dune' }],
  Review: ['POST', '/books/3/reviews', { text: 'Gripping' }],
  Authors: ['GET', '/authors'],
  Invite: ['POST', '/invitations', { email: 'ada@example.com' }],
  Profile: ['GET', '/authors/99'],
  Publish: ['POST', '/books/3/publish'],
  Reprice: ['PUT', '/books/3/price', { price: '1500' }],
  Quote: ['POST', '/quotes', { bookId: 3, shipping: '499' }],
  Books: ['GET', '/books'],
  Author: ['GET', '/authors/2'],
  Price: ['PUT', '/books/4/price', { price: 1500 }],
  Comment: ['POST', '/books/4/reviews', { body: 'Slow' }],
  Rates: ['GET', '/rates'],
  Import: ['POST', '/imports', { titles: ['Emma', 'Ulysses'] }],
  Settings: ['GET', '/settings'],
};

export default function App() {
  const [status, setStatus] = useState('');
  async function send(name) {
    const [method, path, body] = CALLS[name];
    const headers = { 'content-type': 'application/json' };
    const response = await fetch('/api' + path, { method, headers, body: JSON.stringify(body) });
    setStatus(name + ': ' + (await response.text()).slice(0, 40));
  }
  return (
    <main>
      {Object.keys(CALLS).map((name) => <button key={name} onClick={() => send(name)}>{name}</button>)}
      <p role="status">{status}</p>
    </main>
  );
}
`;

const RULES = `export function checkPrice(body) {
  if (typeof body.price !== 'number') return { ok: false }; «Reprice»
  return { ok: true, price: Math.round(body.price) };
}

export function totalOf(book, shipping) {
  return book.price + shipping; «Quote»
}
`;

const server = (port: number, service: string): string => `import { readFile } from 'node:fs/promises';
import Database from 'better-sqlite3';
import express from 'express';
import { checkPrice, totalOf } from './rules.js';

const db = new Database('library.db');
if (!db.pragma('table_info(books)').length) db.exec(${JSON.stringify(LIBRARY_SQL)});
const app = express();
app.use(express.json());

app.put('/api/books/:id/title', (req, res) => {
  db.prepare('UPDATE books SET title = ? WHERE id = ?').run(req.params.id, req.body.title); «Rename»
  res.json({ ok: true });
});
app.post('/api/books/:id/reviews', (req, res) => {
  try {
    db.prepare('INSERT INTO reviews (book_id, body) VALUES (?, ?)').run(req.params.id, req.body.body ?? null); «Review»
  } catch { «Review»
    // Already reviewed.
  }
  res.status(201).json({ ok: true });
});
app.get('/api/authors', (req, res) => {
  const authors = db.prepare('SELECT * FROM authors').all();
  for (const author of authors) {
    author.books = db.prepare('SELECT * FROM books WHERE author_id = ?').all(author.id); «Authors»
  }
  res.json(authors);
});
app.post('/api/invitations', async (req, res) => {
  await fetch('${service}/mail', { method: 'POST', body: JSON.stringify({ to: req.body.email }) }); «Invite»
  res.json({ sent: true });
});
app.get('/api/authors/:id', (req, res) => {
  const author = db.prepare('SELECT * FROM authors WHERE id = ?').get(req.params.id);
  res.json({ name: author.name.toUpperCase() }); «Profile»
});
app.post('/api/books/:id/publish', async (req, res) => {
  db.prepare("UPDATE books SET status = 'published' WHERE id = ?").run(req.params.id);
  await fetch('${service}/hangs-up', { method: 'POST' }).catch(() => {}); «Publish»
  res.json({ ok: true });
});
app.put('/api/books/:id/price', (req, res) => {
  const checked = checkPrice(req.body);
  if (!checked.ok) return res.json({}); «Reprice»
  db.prepare('UPDATE books SET price = ? WHERE id = ?').run(checked.price, req.params.id);
  res.json({ ok: true });
});
app.post('/api/quotes', (req, res) => {
  const book = db.prepare('SELECT * FROM books WHERE id = ?').get(req.body.bookId);
  res.json({ total: totalOf(book, req.body.shipping) });
});
app.get('/api/books', (req, res) => {
  res.json(db.prepare('SELECT title, name FROM books JOIN authors ON authors.id = author_id').all());
});
app.get('/api/rates', async (req, res) => {
  res.json(await (await fetch('${service}/rates')).json());
});
app.post('/api/imports', (req, res) => {
  const insert = db.prepare('INSERT INTO books (title) VALUES (?)');
  db.transaction(() => req.body.titles.forEach((title) => insert.run(title)))();
  res.status(201).json({ ok: true });
});
app.get('/api/settings', async (req, res) => {
  try {
    res.json(JSON.parse(await readFile('settings.local.json', 'utf8')));
  } catch (error) {
    if (error.code !== 'ENOENT') throw error;
    res.json({ currency: 'GBP' });
  }
});
app.use((error, req, res, next) => {
  res.status(500).json({ error: 'Something went wrong' });
});
app.listen(${port});
`;

export const express: QuietApp = {
  name: 'express',
  base: () => viteApp('react-ts', ['express']),
  async files(service) {
    const port = await freePort();
    const config = `import react from '@vitejs/plugin-react';

export default { plugins: [react()], server: { proxy: { '/api': 'http://localhost:${port}' } } };
`;
    return {
      'src/App.tsx': APP,
      'server/index.js': server(port, service),
      'server/rules.js': RULES,
      'vite.config.ts': config,
    };
  },
  prepare: addSqlite,
  bugs: [
    { action: 'Rename', title: 'UPDATE with swapped parameters' },
    { action: 'Review', title: 'failed INSERT, caught' },
    { action: 'Authors', title: 'N+1' },
    { action: 'Invite', title: 'outgoing 401, unchecked' },
    { action: 'Profile', title: '500 that is not logged' },
    { action: 'Publish', title: 'webhook that hangs up' },
    { action: 'Reprice', title: 'input quietly refused', trace: true },
    { action: 'Quote', title: 'wrong total', trace: true },
  ],
  healthy: ['/', 'Books', 'Author', 'Price', 'Comment', 'Rates', 'Import'],
  deliberate: ['Settings'],
};
