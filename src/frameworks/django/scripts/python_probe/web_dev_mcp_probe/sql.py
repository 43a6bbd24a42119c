"""Every statement that goes through a cursor of Django's."""

import functools
import itertools
import os
import re
import time
from urllib.parse import quote

from django.db.backends.utils import CursorWrapper

from . import stacks, values
from .hooks import quiet, wrap
from .story import current, since, tell_once

MOST_PARAMS = 30
# By `file:function` of the code between the user's line and the statement.
OWN_WORK = re.compile(
    r"/django/(contrib/(sessions|contenttypes/models|sites|auth/(backends|middleware))|core/cache|db/migrations"
    r"|db/backends/\w+/(introspection|features)|db/models/fields/related_descriptors\.py:(_?clear|_remove_items|set)$)"
    r"|/(debug_toolbar|silk)/(?!.*(tracking|sql)\.py)"
)
# Looking up a form's choices, and what a deletion takes with it.
OWN_READS = re.compile(r"/django/(forms/|db/models/deletion\.py)")

_known = set()


@functools.lru_cache(maxsize=5000)
def _is_internal(file, function, is_read):
    place = f"{file.replace(os.sep, '/')}:{function}"
    return bool(OWN_WORK.search(place) or (is_read and OWN_READS.search(place)))


def _url_of(database):
    given = database.settings_dict
    if database.vendor == "sqlite":
        return None if database.is_in_memory_db() else f"sqlite:{os.path.abspath(given['NAME'])}"
    user, password, host, name = (quote(str(given[key] or ""), safe="") for key in ("USER", "PASSWORD", "HOST", "NAME"))
    port = f":{given['PORT']}" if given["PORT"] else ""
    return f"{database.vendor}://{user}:{password}@{host or 'localhost'}{port}/{name}"


@quiet
def _record(cursor, sql, params, many, began, error=None):
    story, ms, database = current.get(), since(began), cursor.db
    cursor._probed = None
    if database.alias not in _known:
        _known.add(database.alias)
        if url := _url_of(database):
            tell_once({"kind": "connection", "url": url})
    if not story or not story.has_room("sql"):
        return
    passed, text = [], str(sql)[:4000]
    event = {"kind": "sql", "text": text, "ms": ms, "frames": stacks.here(passed)}
    if not many and values.is_a(params, (list, tuple, dict)):
        given = (params[name] for name in re.findall(r"%\((\w+)\)s", text)) if values.is_a(params, dict) else params
        event["params"] = [values.show(one) for one in itertools.islice(given, MOST_PARAMS)]
    if any(_is_internal(code.co_filename, code.co_name, text.startswith("SELECT")) for code in passed):
        event["internal"] = True
    if error is not None:
        event["error"] = str(error)[:500]
    elif database.vendor == "sqlite" and cursor.cursor.description:
        # SQLite knows how many rows there are only once they have been fetched.
        cursor._probed = [event, 0]
    elif cursor.cursor.rowcount >= 0 and not getattr(cursor.cursor, "name", None):
        # Django asks MySQL for the rows that matched, not those that changed.
        event["rows"] = cursor.cursor.rowcount
    story.put(event)


def _counting(name):
    def fetch(self, *args, **kwargs):
        rows = self.__getattr__(name)(*args, **kwargs)
        if probed := self.__dict__.get("_probed"):
            probed[1] += rows is not None if name == "fetchone" else len(rows)
            if name == "fetchall" or not rows:
                probed[0]["rows"] = probed[1]
        return rows

    return fetch


def install():
    @wrap(CursorWrapper)
    def _execute_with_wrappers(original, self, sql, params, many, executor):
        began = time.perf_counter()
        try:
            result = original(self, sql, params, many, executor)
        except Exception as error:
            _record(self, sql, params, many, began, error)
            raise
        _record(self, sql, params, many, began)
        return result

    for name in ("fetchone", "fetchmany", "fetchall"):
        if not hasattr(CursorWrapper, name):
            setattr(CursorWrapper, name, _counting(name))
