import { statSync, utimesSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { DJANGO_ENV, djangoApp } from '../../support/backend-apps.ts';
import { connect, type Server } from '../../support/client.ts';
import { edit, freePort, placeOf, readText, serveProject, writeFiles } from '../../support/projects.ts';
import { copyOf, run } from '../../support/real-apps.ts';
import { expectWorkingResource, FIELDS, routeLines } from '../resources.ts';

const VIEWS = `from django.http import HttpResponse
from django.views.decorators.http import require_POST


def total(cart):
    return cart["total"]


def checkout(request):
    return HttpResponse(f"<h1>Total {total({})}</h1>")


@require_POST
def pay(request, rest):
    return HttpResponse()
`;
const URLS = `from django.contrib import admin
from django.urls import include, path, re_path
from django.views.generic import RedirectView
from pages import views

urlpatterns = [
    path('admin/', admin.site.urls),
    path('shop/', include([path('checkout/', views.checkout), re_path(r'^pay/(?P<rest>.+)$', views.pay)])),
    path('old/<int:id>/', RedirectView.as_view(url='/')),
]
`;
const suite = (body: string) =>
  `from django.test import TestCase\n\n\nclass Tax(TestCase):\n    def test_fine(self):\n        pass\n\n    def test_total(self):\n        ${body}\n`;

let root: string;
let server: Server;
beforeAll(async () => {
  root = copyOf(await djangoApp(), { 'pages/views.py': VIEWS, 'shop/urls.py': URLS });
  server = await connect({ root, env: DJANGO_ENV });
});
afterAll(() => server.close());

const start = async () => (await server.call('start_dev_server', { port: await freePort() })).data.url;

test('is detected, and installed into an environment of its own', async () => {
  // Django cannot be downloaded here, so the environment is one that sees the Python that has it.
  await run(root, ['python3', '-m', 'venv', '--system-site-packages', '.venv'], DJANGO_ENV);
  const [found] = (await server.call('detect_framework')).data.packages;
  expect(found).toMatchObject({ stacks: ['django', 'python'], packageManager: 'pip', versions: { django: '>=6.0' } });
  expect((await server.call('run_install')).text).toContain('Requirement already satisfied');
  expect(await server.refusal('add_dependency', { packages: ['whitenoise'] })).toContain('Edit requirements.txt');
  expect(await server.refusal('add_dependency', { packages: ['--index-url=x'] })).toContain('not a Python requirement');
});

test('routes come from its resolver', async () => {
  expect(routeLines(await server.call('route_map'))).toEqual([
    `GET /admin/ page ${placeOf(root, 'shop/urls.py', "'admin/'")}`,
    `GET,POST,PUT,PATCH,DELETE /old/:id/ page ${placeOf(root, 'shop/urls.py', "'old/")}`,
    `ALL /shop/checkout/ page ${placeOf(root, 'pages/views.py', 'def checkout')}`,
    `POST /shop/pay/*rest api ${placeOf(root, 'pages/views.py', '@require_POST')}`,
  ]);
});

test('a syntax error is at its line, whether the app is read or started', async () => {
  const undo = edit(root, 'pages/views.py', 'def total(cart):', 'def total(cart)');
  expect((await server.call('route_map')).text).toMatch(/SyntaxError[^]*pages\/views.py:5/);
  expect(await server.refusal('start_dev_server', { port: await freePort() })).toMatch(
    /SyntaxError.*\n +pages\/views.py:5/,
  );
  undo();
});

test("one navigation gives a view's exception at its line, and the next one runs the edited code", async () => {
  await start();
  const { text } = await server.attempt('browser_navigate', { url: '/shop/checkout/' });
  expect(text).toMatch(
    /in this request: KeyError: 'total'\n +pages\/views.py:6 total\n.*cart\["total"\] +with cart = \{\}\n +from pages\/views.py:10 checkout/,
  );

  const undo = edit(root, 'pages/views.py', 'cart["total"]', 'cart.get("total", 7');
  expect((await server.attempt('browser_navigate', { url: '/shop/checkout/' })).text).toMatch(
    /SyntaxError[^]*pages\/views.py:6|pages\/views.py:6.*SyntaxError/,
  );
  undo();
  const mended = edit(root, 'pages/views.py', 'cart["total"]', 'cart.get("total", 6)');
  expect((await server.call('browser_navigate', { url: '/shop/checkout/' })).text).toContain('Total 6');

  edit(root, 'pages/views.py', '"total", 6)', '"total", 6');
  expect((await server.attempt('browser_navigate', { url: '/shop/checkout/' })).text).toContain('SyntaxError');
  // With its old time, the edit is one that Django misses, as it does one that comes before its first look.
  const { mtime } = statSync(`${root}/pages/views.py`);
  mended();
  edit(root, 'pages/views.py', 'cart["total"]', 'cart.get("total", 7)');
  utimesSync(`${root}/pages/views.py`, mtime, new Date(mtime.getTime() - 1));
  expect((await server.call('browser_navigate', { url: '/shop/checkout/' })).text).toContain('Total 7');
  expect((await server.call('get_errors')).data.errors.filter(({ state }) => state !== 'fixed')).toEqual([]);
  await server.call('stop_process');
});

test("a template's error is at its line, also where only the address is an allowed host", async () => {
  const project = copyOf(await djangoApp(), {
    'templates/about.html': '<h1>About</h1>\n<a href="{% url "gone" %}">Back</a>\n',
    'shop/urls.py': `from django.shortcuts import render\nfrom django.urls import path\n\nurlpatterns = [path('', lambda request: render(request, 'about.html'))]\n`,
  });
  edit(project, 'shop/settings.py', "'DIRS': []", "'DIRS': [BASE_DIR / 'templates']");
  edit(project, 'shop/settings.py', 'ALLOWED_HOSTS = []', "ALLOWED_HOSTS = ['127.0.0.1']");
  const other = await serveProject({}, { root: project, env: DJANGO_ENV });
  const { text } = await other.call('start_dev_server', { port: await freePort() });
  expect(text).toMatch(/127\.0\.0\.1[^]*NoReverseMatch.*\n +templates\/about.html:2\n.*\n +from shop\/urls.py:4/);
  expect(text).not.toContain('DisallowedHost');
});

test('tests pass, fail and crash', async () => {
  const runWith = (body: string, args = {}) => {
    writeFiles(root, { 'pages/tests.py': suite(body) });
    return server.call('run_tests', args);
  };
  expect((await runWith('pass', { files: ['pages/tests.py'] })).data).toMatchObject({ ok: true, tests: { passed: 2 } });
  expect((await runWith('self.assertEqual(200 + 10, 220)')).data).toMatchObject({
    tests: { passed: 1, failed: 1 },
    diagnostics: [{ file: 'pages/tests.py', line: 9, test: 'Tax.test_total', expected: '220', actual: '210' }],
  });
  expect((await runWith('self.fail()', { filter: 'fine' })).data).toMatchObject({ ok: true, tests: { passed: 1 } });
  expect((await runWith('def (')).text).toMatch(/^FAIL[^]*pages\/tests.py:9.*SyntaxError/);
  const undo = edit(root, 'shop/settings.py', 'DEBUG = True', 'DEBUG = gone');
  expect((await runWith('pass')).text).toContain(`${placeOf(root, 'shop/settings.py', 'DEBUG = gone')} NameError`);
  undo();
});

test('generated resources are served, in a new app and in one that exists', async () => {
  const generate = (args: object) => server.call('generate_django_resource', args);
  const request = { name: 'BlogPost', fields: FIELDS };
  expect((await generate({ ...request, dryRun: true })).text).toMatch(/^Dry run/);
  expect((await generate(request)).data).toMatchObject({ applied: true, path: '/blog-posts/' });
  expect((await generate(request)).text).toMatch(/^Nothing changed/);
  expect(readText(root, 'shop/settings.py')).toContain("    'blog_posts',\n]");
  expect((await generate({ name: 'Comment' })).data.files).toEqual(
    ['models', 'views', 'admin', 'urls'].map((name) => `blog_posts/${name}.py`),
  );
  expect((await generate({ name: 'Note', app: 'pages', wireRoutes: false })).text).toContain(
    "path('', include('pages.urls'))",
  );
  expect(readText(root, 'shop/urls.py')).not.toContain('pages.urls');
  expect((await generate({ name: 'Note', app: 'pages' })).data.files).toEqual(['shop/urls.py']);

  expect(readText(root, 'blog_posts/admin.py')).toContain('from .models import BlogPost, Comment\n');

  await run(root, ['python3', 'manage.py', 'makemigrations'], DJANGO_ENV);
  await run(root, ['python3', 'manage.py', 'migrate'], DJANGO_ENV);
  await run(root, ['ruff', 'check', '--no-cache', '--select', 'F', 'blog_posts', 'pages/views.py', 'shop']);
  const url = await start();
  await expectWorkingResource(`${url}/blog-posts/`);
  for (const path of ['/comments/', '/notes/']) expect(await (await fetch(url + path)).json()).toEqual([]);
  expect((await fetch(`${url}/notes/`, { method: 'POST', body: '{"name":"a"}' })).status).toBe(415);
});

test.each([
  [{ name: 'BlogPost' }, 'BlogPost already exists in blog_posts/models.py'],
  [{ name: 'Tag', fields: [{ name: 'class', type: 'string' }] }, 'its own use for "class"'],
  [{ name: 'Tag', app: '../tags' }, 'cannot give a new one that name'],
  [{ name: 'Tag', app: 'json' }, 'cannot give a new one that name'],
  [{ name: 'Tag"; import os' }, 'cannot be a class name'],
])('the generator refuses %j', async (args, cause) => {
  expect(await server.refusal('generate_django_resource', args)).toContain(cause);
});

test('settings that are split, on one line and in CRLF are extended', async () => {
  const project = copyOf(await djangoApp());
  const base = readText(project, 'shop/settings.py').replace(/^INSTALLED_APPS = \[[^\]]*\]/m, (list) =>
    list.replaceAll('\n', ''),
  );
  const files = { 'shop/base.py': base.replaceAll('\n', '\r\n'), 'shop/settings.py': 'from .base import *\n' };
  const other = await serveProject(files, { root: project, env: DJANGO_ENV });
  await other.call('generate_django_resource', { name: 'Tag' });
  expect(readText(project, 'shop/base.py')).not.toMatch(/[^\r]\n/);
  expect(routeLines(await other.call('route_map'))).toContain(
    `GET,POST /tags/ api ${placeOf(project, 'tags/views.py', '@method')}`,
  );
});
