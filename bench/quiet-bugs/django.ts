import { run } from '../../test/support/app-cache.ts';
import { DJANGO_ENV, djangoApp } from '../../test/support/backend-apps.ts';
import { edit } from '../../test/support/files.ts';
import { LIBRARY_SQL, type QuietApp } from './app.ts';

const MODELS = `from django.db import models


class Author(models.Model):
    name = models.TextField()

    class Meta:
        db_table = "authors"


class Book(models.Model):
    title = models.TextField()
    author = models.ForeignKey(Author, models.CASCADE, null=True)
    price = models.IntegerField(default=1200)
    status = models.TextField(default="draft")

    class Meta:
        db_table = "books"

    def price_for(self, copies):
        discount = 15 // 100 if copies >= 10 else 0 «Quote»
        return self.price * copies * (1 - discount) «Quote»


class Review(models.Model):
    book = models.ForeignKey(Book, models.CASCADE)
    body = models.TextField()

    class Meta:
        db_table = "reviews"
`;

const views = (service: string): string => `import json
from datetime import date
from http.client import HTTPConnection
from urllib.request import urlopen

from django import forms
from django.contrib import messages
from django.db import IntegrityError, transaction
from django.shortcuts import get_object_or_404, redirect, render

from .models import Book, Review


class TitleForm(forms.Form):
    title = forms.CharField()


class LaunchForm(forms.Form):
    day = forms.DateField() «Launch»


def done(request, text):
    messages.info(request, text)
    return redirect("/")


def home(request):
    return render(request, "home.html", {"actions": [view.__name__ for view in POSTS]})


def schedule(request):
    try:
        request.session["launch"] = date.fromisoformat(request.POST["day"]).isoformat() «Schedule»
    except Exception: «Schedule»
        pass «Schedule»
    return done(request, "Scheduled")


def publish(request):
    Book.objects.filter(pk=request.POST["book"], status="pending").update(status="published") «Publish»
    return done(request, "Published")


def review(request):
    try:
        Review.objects.create(book_id=request.POST["book"], body=request.POST.get("body")) «Review»
    except IntegrityError: «Review»
        pass  # Already reviewed. «Review»
    return done(request, "Thank you")


def launch(request):
    form = LaunchForm(request.POST)
    if form.is_valid(): «Launch»
        Book.objects.filter(pk=request.POST["book"]).update(status="launched")
    return redirect("/")


def invite(request):
    mail = HTTPConnection("${new URL(service).host}")
    mail.request("POST", "/mail", json.dumps({"to": "ada@example.com"})) «Invite»
    mail.getresponse() «Invite»
    return done(request, "Invited")


def withdraw(request):
    book = get_object_or_404(Book, pk=request.POST["book"])
    if book.author_id != request.POST["author"]: «Withdraw»
        return redirect("/") «Withdraw»
    book.status = "withdrawn"
    book.save()
    return done(request, "Withdrawn")


def quote(request):
    book = get_object_or_404(Book, pk=request.POST["book"])
    return done(request, f"Total {book.price_for(10)}")


def shelf(request):
    books = Book.objects.exclude(author=None) «/shelf»
    return render(request, "shelf.html", {"books": books})


def books(request):
    return render(request, "shelf.html", {"books": Book.objects.exclude(author=None).select_related("author")})


def rename(request):
    form = TitleForm(request.POST)
    if form.is_valid():
        Book.objects.filter(pk=request.POST["book"]).update(**form.cleaned_data)
    return done(request, "Renamed")


def ensure(request):
    book, _ = Book.objects.get_or_create(title="Emma")
    return done(request, f"Book {book.pk}")


def rates(request):
    return done(request, str(json.load(urlopen("${service}/rates"))["eur"]))


def replace(request):
    with transaction.atomic():
        Book.objects.create(title="Proof").delete()
    return done(request, "Replaced")


def latest(request):
    try:
        text = Review.objects.get(book_id=12).body
    except Review.DoesNotExist:
        text = "No review yet"
    return done(request, text)


POSTS = [schedule, publish, review, launch, invite, withdraw, quote, rename, ensure, rates, replace, latest]
`;

const URLS = `from django.contrib import admin
from django.urls import path
from pages import views

urlpatterns = [
    path("", views.home),
    path("admin/", admin.site.urls),
    *[path(view.__name__, view) for view in [views.shelf, views.books, *views.POSTS]],
]
`;

const HOME = `<!doctype html>
<p role="status">{% for message in messages %}{{ message }}{% endfor %}</p>
<form method="post">
  {% csrf_token %}
  <input type="hidden" name="book" value="3">
  <input type="hidden" name="author" value="3">
  <input type="hidden" name="day" value="31/01/2027">
  <input type="hidden" name="title" value="Dune">
  {% for action in actions %}<button formaction="/{{ action }}">{{ action|title }}</button>{% endfor %}
</form>
`;

const LOAD = 'import sqlite3, sys; sqlite3.connect("db.sqlite3").executescript(sys.argv[1])';

export const django: QuietApp = {
  name: 'django',
  base: djangoApp,
  env: DJANGO_ENV,
  files: (service) => ({
    'shop/urls.py': URLS,
    'pages/models.py': MODELS,
    'pages/views.py': views(service),
    'pages/templates/home.html': HOME,
    'pages/templates/shelf.html': `<!doctype html>
{% for book in books %}
  <p>{{ book.title }} by {{ book.author.name }}</p> «/shelf»
{% endfor %}
`,
  }),
  async prepare(root) {
    edit(root, 'shop/settings.py', 'INSTALLED_APPS = [', "INSTALLED_APPS = ['pages',");
    await run(root, ['python3', '-c', LOAD, LIBRARY_SQL], DJANGO_ENV);
    await run(root, ['python3', 'manage.py', 'migrate'], DJANGO_ENV);
  },
  bugs: [
    { action: 'Schedule', title: '`except Exception: pass`' },
    { action: 'Publish', title: 'UPDATE matches no row' },
    { action: 'Review', title: 'failed INSERT, caught' },
    { action: '/shelf', title: 'N+1 in a template' },
    { action: 'Launch', title: 'invalid form, errors not shown' },
    { action: 'Invite', title: 'outgoing 401, unchecked' },
    { action: 'Withdraw', title: 'early return', trace: true },
    { action: 'Quote', title: 'wrong total', trace: true },
  ],
  healthy: ['/', '/books', '/admin/', 'Rename', 'Ensure', 'Rates', 'Replace'],
  deliberate: ['Latest'],
};
