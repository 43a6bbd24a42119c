"""Values that a request was given or has set, and that never reach the database."""

import linecache
import re

from django.db.models import Model
from django.forms.models import BaseModelForm

from . import stacks
from .hooks import quiet, wrap
from .story import current

MOST_ROWS = 20
LINES_AFTER_LOADING = 30
ASKING = re.compile(r"(?!save|store|create|add|update|delete|send|accept)(.*[-_])?(search|filter|preview|quote|estimate|calculate|lookup|suggest|autocomplete|simulate|validate)(?![a-z])")
TRIALS = ("preview", "dry_run")
PLAIN = (str, int, float, bool, type(None))


def _has_written(story, model):
    texts = (event["text"] for event in story.events if event["kind"] == "sql")
    return any(model._meta.db_table in text and not text.startswith("SELECT") for text in texts)


def _is_quiet(story):
    return story.status < 400 and not any(event["kind"] == "refused" for event in story.events)


def _is_to_change(story):
    """Not if its path or its button asks a question, or its form is answered with a page and not sent on."""
    request = story.request
    # Reading `POST` would use up a body that the app has left unread.
    sent = {**request.GET.dict(), **(request._post.dict() if "_post" in vars(request) else {})}
    is_trial = any(sent.get(name, "0") not in ("0", "false") for name in TRIALS) or sent.get("action") == "preview"
    is_shown = story.status == 200 and request.META.get("HTTP_ACCEPT", "").startswith("text/html")
    return not (is_trial or is_shown or ASKING.match(request.path.rstrip("/").rpartition("/")[2]))


def _assignment(frames, name):
    """Below the line that loaded the row, in the same function."""
    for frame in frames:
        for line in range(frame["line"], frame["line"] + LINES_AFTER_LOADING):
            text = linecache.getline(frame["location"], line)
            if re.match(rf"\s*[\w.]+\.{name}\s*[-+]?=[^=]", text):
                return {**frame, "line": line}
            if re.match(r"\s*(async +)?(def|class) ", text):
                break


@quiet
def _loaded(story, row):
    story.seen["rows"] = story.seen.get("rows", 0) + 1
    if story.seen["rows"] > MOST_ROWS:
        return
    stored, frames = dict(vars(row)), stacks.here()

    def tell():
        changed = [name for name, was in stored.items() if type(was) in PLAIN and type(vars(row).get(name)) in PLAIN and vars(row).get(name, was) != was]
        place = next(filter(None, (_assignment(frames, name) for name in changed)), None)
        if place and _is_quiet(story) and not _has_written(story, row) and _is_to_change(story):
            story.add({"kind": "refused", "message": f"set {', '.join(changed)} of this {type(row).__name__}, which the request did not save", "frames": [place]})

    story.at_end(tell)


@quiet
def _form_saved(story, form):
    row, frames = form.instance, stacks.here()
    left_out = [field for field in row._meta.concrete_fields if field.name not in form.fields and not field.primary_key]
    # One page may post to several forms.
    taken = story.seen.setdefault("form fields", set())
    taken.update(map(form.add_prefix, form.fields))
    sent = {field: (form.data[key], vars(row).get(field.attname)) for field in left_out if form.data.get(key := form.add_prefix(field.name))}

    def tell():
        lost = [field.name for field, (given, was) in sent.items() if vars(row).get(field.attname) == was and type(was) in PLAIN and str(was) != str(given)]
        # Where the view reads the field itself, the form need not.
        source = "".join(linecache.getlines(frames[0]["location"])[max(0, frames[0]["line"] - LINES_AFTER_LOADING) :][: 2 * LINES_AFTER_LOADING]) if frames else ""
        lost = [name for name in lost if form.add_prefix(name) not in taken and not re.search(rf"POST(\.get\(|\[)['\"]{name}['\"]", source)]
        if lost and story.status < 400:
            story.add({"kind": "refused", "message": f"{type(form).__name__} discarded {', '.join(lost)}: not among its fields", "frames": frames})

    if sent:
        story.at_end(tell)


def install():
    load = Model.from_db.__func__

    def from_db(cls, *args, **kwargs):
        row, story = load(cls, *args, **kwargs), current.get()
        if story and story.is_write:
            _loaded(story, row)
        return row

    Model.from_db = classmethod(from_db)

    @wrap(BaseModelForm)
    def save(original, self, *args, **kwargs):
        if story := current.get():
            _form_saved(story, self)
        return original(self, *args, **kwargs)
