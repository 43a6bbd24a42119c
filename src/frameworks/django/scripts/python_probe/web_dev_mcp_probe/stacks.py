"""Which code is the user's, and where in it something happened."""

import ast
import contextvars
import functools
import linecache
import os
import re
import sys
import traceback

import django
from asgiref.sync import SyncToAsync
from django.template.base import Node

FRAMES_KEPT = 4
DJANGO = os.path.dirname(django.__file__) + os.sep
SCRIPTS = os.path.dirname(os.path.dirname(os.path.dirname(__file__))) + os.sep
LIBRARIES = (DJANGO, SCRIPTS, os.path.dirname(os.__file__) + os.sep, "<")
INSTALLED = re.compile(r"[\\/](?:site-packages|dist-packages|node_modules)[\\/]")
# Beyond these lies only middleware that passes the request on.
HANDLERS = {os.path.join(DJANGO, "core", "handlers", name) for name in ("base.py", "exception.py")}
# Beyond this lies whoever lent the thread.
THREAD_HANDLER = SyncToAsync.thread_handler.__code__
RENDER_NODE = Node.render_annotated.__code__

# The user's frames that await what another thread is doing, as with `await Book.objects.aget()`.
awaiting = contextvars.ContextVar("web_dev_mcp_awaiting", default=())


@functools.lru_cache(maxsize=20_000)
def is_own(file):
    return not (file.startswith(LIBRARIES) or INSTALLED.search(file))


@functools.lru_cache(maxsize=50)
def tree_of(file):
    return ast.parse("".join(linecache.getlines(file)))


def frame_at(file, line, name="<"):
    return {"location": file, "line": line, **({"function": name} if name.isidentifier() else {})}


def own_frames(steps, passed=None):
    """Of (frame, line) pairs, nearest first. `passed` gets the libraries' code on the way to the first of the user's."""
    found = []
    for frame, line in steps:
        code = frame.f_code
        file = code.co_filename
        if code is RENDER_NODE:
            node = frame.f_locals["self"]
            file = str(getattr(getattr(node, "origin", None), "name", "<"))
            # The tags around a node say no more than the node does.
            if is_own(file) and os.path.isabs(file) and not (found and found[-1]["location"] == file):
                found.append(frame_at(file, node.token.lineno))
        elif is_own(file):
            jinja = frame.f_globals.get("__jinja_template__")
            found.append(frame_at(file, jinja.get_corresponding_lineno(line)) if jinja else frame_at(file, line, code.co_name))
        elif file in HANDLERS or code is THREAD_HANDLER:
            break
        elif passed is not None and not found:
            passed.append(code)
        if len(found) == FRAMES_KEPT:
            break
    return found


def on_stack(passed=None):
    return own_frames(traceback.walk_stack(sys._getframe(1)), passed)


def here(passed=None):
    return on_stack(passed) or list(awaiting.get())


def steps_of(error):
    """Nearest first. A traceback ends where its error was caught, so the callers of that frame follow."""
    steps = list(traceback.walk_tb(error.__traceback__))
    caller = steps[0][0].f_back if steps else None
    return [*reversed(steps), *(traceback.walk_stack(caller) if caller else ())]


def definition_of(target):
    """The `def` or `class` line of a function or class of the user's."""
    if isinstance(target, type):
        file = getattr(sys.modules.get(target.__module__), "__file__", None) or "<"
        nodes = ast.walk(tree_of(file)) if is_own(file) else ()
        lines = (node.lineno for node in nodes if isinstance(node, ast.ClassDef) and node.name == target.__name__)
        return next((frame_at(file, line, target.__name__) for line in lines), None)
    while hasattr(target, "__wrapped__"):
        target = target.__wrapped__
    code = getattr(target, "__code__", None)
    return frame_at(code.co_filename, def_line(code), code.co_name) if code and is_own(code.co_filename) else None


def def_line(code):
    """Python counts a function from its first decorator."""
    first = code.co_firstlineno
    if not linecache.getline(code.co_filename, first).lstrip().startswith("@"):
        return first
    lines = range(first, first + 100)
    return next((line for line in lines if re.match(r"\s*(async +)?def ", linecache.getline(code.co_filename, line))), first)
