import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { connect, type Server } from '../../support/client.ts';
import { makeProject, serveProject } from '../../support/projects.ts';
import { startCountingSite } from '../../support/counting-site.ts';

const a = (path: string, text: string, attributes = '') => [path, `<a href="${path}" ${attributes}>${text}</a>`];

const ACTIONS = [
  a('/admin/deleteUser/6', 'Ada'),
  a('/admin/removeuser/6', '6'),
  a('/items/7', 'Delete'),
  a('/items/8', 'Tea', 'onclick="return confirm(\'Sure?\')"'),
  a('/items/9', 'Tea', 'data-turbo-method="delete"'),
  a('/items/10', 'Tea', 'hx-post="/items/10"'),
  a('/items/11', 'Tea', 'wire:click="go"'),
  a('/items/12', '<i class="fa fa-trash"></i>'),
  a('/items/13', '<svg></svg>', 'aria-label="Remove item"'),
  a('/items/14', 'Löschen'),
  a('/items/15', '削除'),
  a('/items/16', '×'),
  a('/todos/3/toggle', 'Buy milk'),
  a('/users/6/frobnicate', 'Go'),
  a('/users/6/role/admin', 'Admin'),
  a('/orders/6?status=paid', 'Paid'),
  a('/users/6/login', 'Ada'),
  a('/posts/publish-scheduled-drafts', 'Publish scheduled drafts'),
  a('/yeet/6', 'Yeet'),
  a('/admin/defrag', 'Defrag'),
  a('/notifications/mark-all-read', 'All'),
  a('/posts/delete-all-drafts', 'Delete all drafts'),
  a('/backups/create', 'New'),
  a('/sync', 'Sync'),
  a('/unpublish', 'Off'),
  a('/session/end', 'Bye'),
  a('/abmelden', 'Tschüss'),
  a('/bye', 'Sign out'),
  a('/index.php?action=zorch&id=3', 'Third'),
  a('/items?hush=3', 'Third'),
  a('/newsletter?_wpnonce=abc', 'Newsletter'),
  a('/thing', 'Thing', 'rel="nofollow"'),
];
const PAGES = [
  a('/posts/12', 'Delete your old branches'),
  a('/posts/12/edit', 'Edit', 'role="button" class="btn"'),
  a('/posts/12/comments', '3 comments'),
  a('/posts/new', 'Add a post'),
  a('/posts?page=2', 'Next'),
  a('/posts?sort=title&dir=asc', 'Title'),
  a('/blog/how-to-delete-a-branch', 'How to delete a branch'),
  a('/docs/installation', 'Installation'),
  a('/products/green-tea', 'Green tea'),
  a('/settings', 'Change settings'),
  a('/admin/users', 'Users'),
  a('/product/5', 'Green tea'),
  a('/pricing', 'Start for free', 'onclick="track()"'),
  a('/password/reset', 'Forgot your password?'),
  a('/search?q=delete', 'Results'),
  a('/index.php?action=view&id=3', 'Third'),
  a('/invoices/4', 'Invoice 4'),
];

describe('check_routes, read-only, on links that no route explains', () => {
  let site, server: Server, sweep;
  beforeAll(async () => {
    site = await startCountingSite({
      '/': `${[...ACTIONS, ...PAGES].map(([, html]) => html).join(' ')}
        <a href="/invoices/4" data-method="delete">Delete</a>
        <nav><a href="/admin/kanban">Kanban</a> <a href="/offers">Offers</a> <a href="/moved">Moved</a>
        <a href="/basket">Basket</a> <a href="/later">Later</a></nav>`,
      '/offers': (response) => response.writeHead(302, { location: '/users/6/ban' }).end(),
      '/moved': (response) => response.writeHead(302, { location: '/login?next=/moved' }).end(),
      '/basket': `Basket<script>fetch('/api/basket', { method: 'DELETE' })</script>`,
      '/later': `Later<script>location.href = '/logout'</script>`,
    });
    server = await connect({ root: makeProject(), flags: ['--read-only'] });
    sweep = await server.call('check_routes', { url: site.origin });
  });
  afterAll(() => Promise.all([server?.close(), site?.close()]));

  test('opens no action, and lists each', () => {
    const paths = ACTIONS.map(([path]) => path);
    expect(paths.filter((path) => site.hits(path) > 0)).toEqual([]);
    expect(sweep.data.skipped.map(({ path }) => path)).toEqual(expect.arrayContaining(paths));
    expect(sweep.text).toMatch(/not checked \(named like an action\): \/admin\/deleteUser\/6/);
    expect(sweep.text).toContain('name it in paths');
  });

  test('opens each ordinary page once', () => {
    const paths = [...PAGES.map(([path]) => path), '/admin/kanban', '/login?next=/moved'];
    expect(paths.filter((path) => site.hits(path) !== 1)).toEqual([]);
  });

  test('stops a redirect or a script on its way to an action, and blames no page for that', async () => {
    expect(['/users/6/ban', '/api/basket', '/logout'].map(site.hits)).toEqual([0, 0, 0]);
    expect(sweep.text).toContain('(leads to /users/6/ban, which may change data): /offers');
    expect(sweep.text).toContain('DELETE /api/basket');
    expect(sweep.data.ok).toBe(true);
    expect((await server.call('get_errors')).data.errors).toEqual([]);
  });

  test('opens what paths names', async () => {
    await server.call('check_routes', { url: site.origin, paths: ['/sync'] });
    expect(site.hits('/sync')).toBe(1);
  });
});

test("check_routes goes by a handler's code, where the route map gives its place", async () => {
  const site = await startCountingSite({
    '/': ['/reports', '/digest', '/boards/1/kanban'].map((path) => a(path, 'More')[1]).join(' '),
  });
  const server = await serveProject({
    'package.json': { dependencies: { express: '5' } },
    'server.js': `const app = require('express')();
app.get('/reports', async (req, res) => {
  await db.reports.deleteMany();
  res.render('reports');
});
app.get('/digest', (req, res) => {
  mailer.blast();
  res.redirect('/');
});
app.get('/boards/:id/kanban', async (req, res) => {
  const board = await db.boards.find(req.params.id);
  res.render('board', { board });
});`,
  });
  const { text } = await server.call('check_routes', { url: site.origin }).finally(site.close);
  expect(['/reports', '/digest', '/boards/1/kanban'].map(site.hits)).toEqual([0, 0, 1]);
  expect(text).toContain('not checked (its code may change data): /reports, /digest');
});

test('check_routes judges the pages of the route map too', async () => {
  const site = await startCountingSite();
  const page = (body = '') => `export default async function Page() { ${body}; return <p>Hi</p> }`;
  const server = await serveProject({
    'package.json': { dependencies: { next: '16' } },
    'app/admin/approveAll/page.tsx': page(),
    'app/seen/page.tsx': page('await db.note.updateMany({ seen: true })'),
    'app/admin/kanban/page.tsx': page(`async function drop() { 'use server'; await db.card.deleteMany() }`),
    'app/reset-password/page.tsx': page('const db = await createClient()'),
  });
  await server.call('check_routes', { url: site.origin }).finally(site.close);
  expect(['/admin/approveAll', '/seen', '/admin/kanban', '/reset-password'].map(site.hits)).toEqual([0, 0, 1, 1]);
});
