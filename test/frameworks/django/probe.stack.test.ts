import { readdirSync } from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { DJANGO_ENV, djangoApp } from '../../support/backend-apps.ts';
import { connect, REPOSITORY } from '../../support/client.ts';
import { edit, freePort, makeProject, placeOf, readText } from '../../support/projects.ts';
import { copyOf, run } from '../../support/real-apps.ts';
import { expectPairedErrors, send, startService, testMocks, testNotes, type Probed } from '../probed.ts';

const VIEWS = 'pages/views.py';
const files = (service: string) => ({
  'pages/models.py': `from django.db import models


class Author(models.Model):
    name = models.CharField(max_length=20, unique=True)


class Book(models.Model):
    title = models.CharField(max_length=20)
    author = models.ForeignKey(Author, models.CASCADE)
    readers = models.ManyToManyField(Author, related_name="read")
`,
  [VIEWS]: `import builtins
import logging
import os
import time
from http.client import HTTPConnection
from urllib.request import urlopen

from django import forms
from django.core.exceptions import PermissionDenied
from django.core.mail import send_mail
from django.db import IntegrityError
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.csrf import csrf_protect

from .models import Author, Book

logger = logging.getLogger(__name__)
touched = []


class Signup(forms.Form):
    email = forms.EmailField()


class Nosy:
    def __init__(self):
        self.size = 3

    @property
    def price(self):
        touched.append("price")

    def __getattr__(self, name):
        touched.append(name)

    def __repr__(self):
        return touched.append("repr") or "Nosy"


def seed(request):
    for number in range(6):
        Book.objects.create(title=f"Book {number}", author=Author.objects.create(name=f"Author {number}"))


def own(request):
    return f"{builtins.customized} {os.environ['PYTHONPATH']}"


def fail(request):
    time.sleep(0.02)
    raise ValueError(f"order {request.GET['n']} failed")


def shelf(request):
    return render(request, "shelf.html", {"books": Book.objects.all()})


def joined(request):
    return render(request, "shelf.html", {"books": Book.objects.select_related("author")})


def publish(request):
    Book.objects.filter(pk=request.POST["id"]).update(title="Out")


async def publish_later(request):
    await Book.objects.filter(pk=98).aupdate(title="Later")


def twin(request):
    try:
        Author.objects.create(name="Author 1")
    except IntegrityError:
        pass


def signup(request):
    if Signup(request.POST or request.GET).is_valid():
        logger.warning("welcome, %s", "Ada")
        send_mail("Welcome", "Hello", None, ["ada@example.com"])
        Book.objects.filter(pk=1).first()


def secret(request):
    raise PermissionDenied("staff only")


def book(request):
    get_object_or_404(Book, pk=99)


@csrf_protect
def guarded(request):
    return HttpResponse()


def charge(request):
    connection = HTTPConnection("${new URL(service).host}")
    connection.request("POST", "/declined")
    connection.getresponse()


def call(request):
    with urlopen("${service}" + request.GET["path"]) as reply:
        return f"{reply.status} {reply.read().decode()}"


def swallow(request):
    nosy, books, draft = Nosy(), Book.objects.all(), {"to": None, "password": "hunter2-hunter2"}
    try:
        draft["to"].strip(nosy.size, nosy.price, nosy.other, books, draft)
    except Exception:
        pass
    return f"touched {touched}, ran {books._result_cache is not None}"


def hide(request):
    try:
        return 1 / 0
    except ZeroDivisionError as error:
        return HttpResponse(str(error), status=500)


def guess(request):
    try:
        int("many")
    except KeyError: pass
    except ValueError: pass


def careful(request):
    try:
        next(iter([]))
    except StopIteration:
        pass
    try:
        int("few")
    except Exception as error:
        logger.warning("no number: %s", error)
    try:
        float("some")
    except ValueError as error:
        return str(error)


def whispered(request):
    try:
        request.basket
    except Exception as error:
        logger.warning("no basket")


def mutter():
    logger.warning("no coupon")


def relayed(request):
    try:
        request.coupon
    except Exception:
        request.failed = True
        mutter()


def forgotten(request):
    first = Book.objects.get(pk=1)
    first.title = "Forgotten"


def retitle(request):
    form = forms.modelform_factory(Book, fields=["author"])(request.POST, instance=Book.objects.get(pk=3))
    form.save()


def preview(request):
    shown = Book.objects.get(pk=1)
    shown.title = "Draft"


def compose(request):
    if request.POST.get("preview"):
        return preview(request)


class Sequel(forms.ModelForm):
    class Meta:
        model, fields = Book, ["title"]


def both(request):
    forms.modelform_factory(Book, fields=["author"])(request.POST, instance=Book.objects.get(pk=3)).save()
    Sequel(request.POST, instance=Book.objects.get(pk=4)).save()


def optional(request):
    return render(request, "optional.html", {"description": "A shop", "line1": "High Street", "book": Book.objects.get(pk=1)})


def card(request):
    return render(request, request.GET["view"], {"book": Book.objects.get(pk=1), "book_list": []})


def tidy(request):
    request.session["seen"] = True
    book = Book.objects.create(title="Proof", author_id=1)
    book.readers.clear()
    book.delete()


def busy(request):
    for text in ["x"] * 1000:
        try:
            int(text)
        except Exception:
            continue


def crash(request):
    book, copies = Book.objects.get(pk=1), "2"
    query = request.GET
    return book.title + copies / 2 + query["size"] + query.get("colour") + query.get("password")


def may_renew(renewals):
    if renewals != 0:
        return False
    return True


def renew(request):
    return str(may_renew(request.GET["renewals"]))
`,
  'pages/templates/shelf.html': '{% for book in books %}\n  <p>{{ book.author.name }}</p>\n{% endfor %}\n',
  'pages/templates/typo.html': '<h1>Book</h1>\n{{ book.titel }}',
  'pages/templates/optional.html':
    '{{ meta_description }}\n{{ line2 }}\n{% for one in users %}{% endfor %}\n{% for one in books %}{% endfor %}',
  'pages/templates/rows.html': '{% for one in books %}{% endfor %}',
  'pages/templates/sparse.html': '{{ heading }}{{ book.badge|default:"" }}{% if book.star %}{% endif %}',
  'shop/urls.py': `from asgiref.sync import async_to_sync, iscoroutinefunction
from django.http import HttpResponse
from django.urls import path
from functools import wraps
from pages import views


def answering(view):
    @wraps(view)
    def answer(request):
        result = view(request)
        return result if isinstance(result, HttpResponse) else HttpResponse(result or "ok")

    return answer


urlpatterns = [path("", lambda request: HttpResponse("<h1>Shop</h1>"))]
urlpatterns += [
    path(name, answering(async_to_sync(view) if iscoroutinefunction(view) else view))
    for name, view in vars(views).items()
    if getattr(view, "__module__", "") == views.__name__
]
`,
  'my path/sitecustomize.py': 'import builtins\n\nbuiltins.customized = "customized"\n',
  'asgi_client.py': `import asyncio
from shop.asgi import application


async def ask(number):
    sent, messages = [], asyncio.Queue()
    messages.put_nowait({"type": "http.request"})
    scope = {"type": "http", "method": "GET", "path": "/fail", "query_string": b"n=%d" % number, "headers": [(b"host", b"localhost")]}
    await application(scope, messages.get, lambda message: asyncio.sleep(0, sent.append(message)))
    print(number, dict(sent[0]["headers"]).get(b"Server-Timing", b"unnamed").decode())


async def main():
    await asyncio.gather(*map(ask, range(10)))


asyncio.run(main())
`,
});

let app: Probed;
beforeAll(async () => {
  const service = await startService();
  const root = copyOf(await djangoApp(), files(service.origin));
  const settings = `EMAIL_BACKEND = 'django.core.mail.backends.locmem.EmailBackend'\nINSTALLED_APPS = ['pages',`;
  edit(root, 'shop/settings.py', 'INSTALLED_APPS = [', settings);
  edit(root, 'shop/settings.py', "'django.middleware.csrf.CsrfViewMiddleware',", '');
  for (const step of ['makemigrations', 'migrate']) await run(root, ['python3', 'manage.py', step], DJANGO_ENV);
  const server = await connect({ root, env: { ...DJANGO_ENV, PYTHONPATH: path.join(root, 'my path') } });
  const { url } = (await server.call('start_dev_server', { port: await freePort() })).data;
  app = { root, server, url, service };
  await send(app, 'POST /seed');
});
afterAll(() => Promise.all([app.server.close(), app.service.close()]));

testNotes(
  () => app,
  [
    ['GET /shelf', 'sql', /^N\+1: .* 6 times/, 'pages/templates/shelf.html', 'book.author.name'],
    ['POST /publish id=99', 'sql', /^UPDATE pages_book .*\['Out', 99\] matched no row/, VIEWS, 'title="Out"'],
    ['POST /publish_later', 'sql', /matched no row/, VIEWS, 'aupdate'],
    ['POST /twin', 'sql', /^INSERT .* failed: UNIQUE/, VIEWS, 'name="Author 1"'],
    ['POST /signup email=ada', 'refused', /^validation refused email \(Enter a valid/, VIEWS, 'is_valid'],
    ['POST /secret', 'refused', /PermissionDenied: staff only/, VIEWS, 'raise PermissionDenied'],
    ['POST /forgotten', 'refused', /^set title of this Book, which/, VIEWS, '"Forgotten"'],
    ['POST /retitle author=3&title=New', 'refused', /^BookForm discarded title/, VIEWS, 'form.save'],
    ['GET /card?view=typo.html', 'refused', /no attribute titel, but has title/, 'pages/templates/typo.html', 'titel'],
    ['GET /card?view=rows.html', 'refused', /no books, but has book_list/, 'pages/templates/rows.html', 'books'],
    ['GET /book', 'refused', /^not found: No Book matches/, VIEWS, 'pk=99'],
    ['POST /guarded', 'refused', /^CSRF .*cookie not set/, VIEWS, 'def guarded'],
    ['POST /charge', 'outgoing', /POST .*\/declined answered 402/, VIEWS, 'connection.request'],
    ['GET /guess', 'swallowed', /^ValueError: invalid literal/, VIEWS, 'int("many")'],
    ['GET /hide', 'swallowed', /^ZeroDivisionError/, VIEWS, '1 / 0'],
  ],
  [
    'GET /joined',
    'GET /card?view=sparse.html',
    'POST /retitle author=3',
    'POST /preview title=Draft',
    'POST /compose title=Draft&preview=1',
    'POST /both author=3&title=Sequel',
    'GET /optional',
    'POST /publish id=2',
    'GET /signup',
    'GET /guess',
    'GET /careful',
    'POST /tidy',
    'GET /call?path=/',
  ],
);
testMocks(() => app);

test.each([
  ['/whispered', 'request.basket'],
  ['/relayed', 'request.coupon'],
])('the fault of %s is told at its line however quietly it is logged', async (url, code) => {
  const { data, text } = await send(app, `GET ${url}`);
  expect(text).toContain(placeOf(app.root, VIEWS, code));
  expect(data.notes).toEqual([]);
});

test('a swallowed error has its values, for which no code of the app runs', async () => {
  const { text, data } = await send(app, 'GET /swallow');
  expect(text).toContain(`caught and not reported at ${placeOf(app.root, VIEWS, 'except Exception:')}: AttributeError`);
  expect(data.notes[0].values).toEqual({
    'draft["to"]': 'None',
    'nosy.size': '3',
    nosy: 'Nosy(size=3)',
    books: '<QuerySet of Book, not run>',
    draft: "{'to': None, 'password': [REDACTED]}",
  });
  expect(text).toContain('touched [], ran False');
});

test('an exception has the values of its line, and is told once', async () => {
  const { data } = await send(app, 'GET /crash?size=9&password=x');
  const values = {
    'book.title': "'Book 0'",
    copies: "'2'",
    'query["size"]': "'9'",
    'query.get("colour")': 'None',
    'query.get("password")': '[REDACTED]',
  };
  expect(data.failedRequests).toMatchObject([{ serverError: { joinedBy: 'id', file: VIEWS, values } }]);
  expect(data.errors).toEqual([]);
});

test("a request's story has its handler, log lines, mail and rows", async () => {
  const { data } = await send(app, 'POST /signup email=ada@example.com');
  const { text } = await app.server.call('browser_network', { id: data.id });
  expect(text).toContain(placeOf(app.root, VIEWS, 'def signup'));
  expect(text).toMatch(/warn: welcome, Ada[^]*sent mail "Welcome" to ada@example.com[^]*SELECT .*\[1\], 1 row/);
});

test('a loop that keeps catching is let go, and watched again in the next request', async () => {
  expect((await send(app, 'GET /busy')).text).toMatch(/not observed: what views.py:\d+ catches after 200 times/);
  expect((await send(app, 'GET /busy')).data.notes).toMatchObject([{ kind: 'swallowed' }]);
});

test('a trace has arguments, results and the line at which each function left', async () => {
  const { text } = await app.server.call('browser_navigate', { url: '/renew?renewals=0', trace: true });
  expect(text).toMatch(/may_renew\(renewals = '0'\) returned False/);
  expect(text).toContain('if renewals != 0');
});

test('50 requests that fail together each get their own error', () => expectPairedErrors(app));

test("the user's own sitecustomize and PYTHONPATH go on working", async () => {
  expect((await send(app, 'GET /own')).text).toMatch(/customized .*my path$/m);
});

test('under ASGI each request has its own story, and other programs get no probe', async () => {
  const folder = makeProject();
  const env = {
    ...DJANGO_ENV,
    WEB_DEV_MCP_PROBE: folder,
    PYTHONPATH: path.join(REPOSITORY, 'dist/scripts/python_probe'),
  };
  await run(app.root, ['python3', 'manage.py', 'check'], env);
  expect(readdirSync(folder)).toEqual([]);

  const answers = (await run(app.root, ['python3', 'asgi_client.py'], env)).split('\n');
  const records = readText(folder, 'records.jsonl')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const told = records.flatMap(({ id, events = [] }) =>
    events.map(({ message }) => `${/\d+/.exec(message)[0]} wdm;desc=${id}`),
  );
  expect(answers).toHaveLength(10);
  const inOrder = (all: string[]) => all.toSorted((a, b) => a.localeCompare(b));
  expect(inOrder(told)).toEqual(inOrder(answers));
});

test('the app goes on serving when the folder of its probe is gone', async () => {
  const env = {
    ...DJANGO_ENV,
    WEB_DEV_MCP_PROBE: path.join(app.root, 'gone'),
    PYTHONPATH: path.join(REPOSITORY, 'dist/scripts/python_probe'),
  };
  const answers = await run(app.root, ['python3', 'asgi_client.py'], env);
  expect(answers.match(/^\d unnamed$/gm)).toHaveLength(10);
});
