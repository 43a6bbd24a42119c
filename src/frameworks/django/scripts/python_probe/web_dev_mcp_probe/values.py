"""Values as short texts. None of the user's code runs for them: no property, `__getattr__`, `__repr__` or lazy query.

`isinstance` is avoided, since it asks a lazy object for its `__class__`, which evaluates it.
"""

import ast
import datetime
import decimal
import enum
import functools
import inspect
import itertools
import linecache
import pathlib
import sys
import types
import uuid

from django.db.models import Model, QuerySet
from django.http import HttpRequest, QueryDict
from django.http.response import HttpResponseBase
from django.utils.datastructures import MultiValueDict
from django.utils.functional import LazyObject, empty
from django.views import View

from .hooks import quiet
from .stacks import is_own, tree_of

LONGEST, MOST_ITEMS, MOST_NAMES = 120, 6, 10
UNKNOWN = object()
PLAIN = {type(None), bool, int, float, complex, range}
PRINTED = {decimal.Decimal, uuid.UUID, type(pathlib.Path())}
PRINTED |= {datetime.date, datetime.datetime, datetime.time, datetime.timedelta}
CODE = (type, types.ModuleType, types.FunctionType, types.BuiltinFunctionType, types.MethodType)
BRACKETS = {list: "[]", tuple: "()", set: "{}", frozenset: "{}"}
# Where a request keeps what these properties give.
BEHIND = {"POST": "_post", "FILES": "_files", "data": "_full_data", "user": "_user"}


def is_a(value, kinds):
    return issubclass(type(value), kinds)


def _is_request(value):
    return is_a(value, HttpRequest) or type(value).__module__ == "rest_framework.request"


def _is_telling(value):
    return not is_a(value, (*CODE, View)) and not _is_request(value)


def _fields(value):
    slot = inspect.getattr_static(type(value), "__dict__", None)
    try:
        return {} if is_a(slot, property) else object.__getattribute__(value, "__dict__")
    except AttributeError:
        return {}


def _evaluated(value):
    held = _fields(value).get("_wrapped", empty) if is_a(value, LazyObject) else empty
    return value if held is empty else held


def _listed(texts, size):
    return ", ".join([*itertools.islice(texts, MOST_ITEMS), *(["…"] if size > MOST_ITEMS else [])])


def _text(value, depth):
    value = _evaluated(value)
    kind = type(value)
    if kind in PLAIN:
        return repr(value)
    if kind in PRINTED:
        return f"{kind.__name__}({value})"
    if is_a(value, enum.Enum):
        return f"{kind.__name__}.{value._name_}"
    if is_a(value, str):
        return repr(str.__getitem__(value, slice(LONGEST)))
    if kind in (bytes, bytearray, memoryview):
        return f"<{len(value)} bytes>"
    if is_a(value, dict):
        last = (lambda held: held[-1] if len(held) == 1 else held) if is_a(value, MultiValueDict) else (lambda held: held)
        pairs = (f"{_text(key, 0)}: {_text(last(held), depth - 1)}" for key, held in dict.items(value))
        return "{" + (_listed(pairs, dict.__len__(value)) if depth or not dict.__len__(value) else "…") + "}"
    for base, (opening, closing) in BRACKETS.items():
        if is_a(value, base):
            items, size = (_text(item, depth - 1) for item in base.__iter__(value)), base.__len__(value)
            return opening + (_listed(items, size) if depth or not size else "…") + closing
    return _object_text(value, depth)


def _object_text(value, depth):
    kind, fields = type(value), _fields(value)
    if is_a(value, type):
        return value.__name__
    if is_a(value, BaseException):
        return f"{kind.__name__}{_text(BaseException.args.__get__(value), depth)}"
    if is_a(value, QuerySet):
        rows = fields.get("_result_cache")
        return f"<QuerySet of {fields['model'].__name__}, {'not run' if rows is None else f'{len(rows)} rows'}>"
    if is_a(value, HttpResponseBase):
        return f"<{kind.__name__} {attribute(value, 'status_code')}>"
    module = _fields(sys.modules.get(kind.__module__))
    if not depth or not (is_a(value, Model) or is_own(module.get("__file__") or "<")):
        return f"<{kind.__name__}>"
    names = [name for name in fields if not name.startswith("_")]
    return f"{kind.__name__}({_listed((f'{name}={_text(fields[name], depth - 1)}' for name in names), len(names))})"


def show(value):
    try:
        text = _text(value, 2)
    except Exception:
        text = f"<{type(value).__name__}>"
    return text if len(text) <= LONGEST else text[:LONGEST] + "…"


def attribute(owner, name):
    owner = _evaluated(owner)
    fields = _fields(owner)
    if is_a(owner, Model):
        name = type(owner)._meta.pk.attname if name == "pk" else name
        related = _fields(fields.get("_state")).get("fields_cache", {})
        if name in related or name in fields:
            return related.get(name, fields.get(name))
    if _is_request(owner) and BEHIND.get(name) in fields:
        return fields[BEHIND[name]]
    found = inspect.getattr_static(owner, name, UNKNOWN)
    if is_a(found, types.MemberDescriptorType) and not is_a(owner, type):
        return found.__get__(owner)
    return UNKNOWN if inspect.getattr_static(type(found), "__get__", None) else found


def _entry(owner, key, missing):
    if type(key) not in (str, int):
        return UNKNOWN
    if type(owner) in (MultiValueDict, QueryDict):
        return (dict.get(owner, key) or [missing])[-1]
    return owner.get(key, missing) if type(owner) is dict else UNKNOWN


def _is_look_up(node):
    return isinstance(node, ast.Call) and getattr(node.func, "attr", "") == "get" and len(node.args) == 1 and not node.keywords


def resolve(node, frame):
    """What a name, or a chain of attributes, plain subscripts and a dictionary's `get`, holds."""
    if _is_look_up(node):
        return _entry(resolve(node.func.value, frame), resolve(node.args[0], frame), None)
    if isinstance(node, ast.Constant):
        return node.value
    if isinstance(node, ast.Name):
        scopes = (frame.f_locals, frame.f_globals, frame.f_builtins)
        return next((scope[node.id] for scope in scopes if node.id in scope), UNKNOWN)
    owner = resolve(node.value, frame) if isinstance(node, (ast.Attribute, ast.Subscript)) else UNKNOWN
    if owner is UNKNOWN:
        return UNKNOWN
    if isinstance(node, ast.Attribute):
        return attribute(owner, node.attr)
    key = resolve(node.slice, frame)
    is_index = type(owner) in (list, tuple) and type(key) is int and 0 <= key < len(owner)
    return owner[key] if is_index else _entry(owner, key, UNKNOWN)


@functools.lru_cache(maxsize=2000)
def _statements_at(file, line):
    nodes = [node for node in ast.walk(tree_of(file)) if isinstance(node, ast.stmt) and node.lineno <= line <= node.end_lineno]
    return [node for node in nodes if node.lineno == nodes[-1].lineno]


@quiet
def in_line(frame, line):
    """By their spelling there, each chain as far as it can be followed."""
    file, found = frame.f_code.co_filename, {}
    source = linecache.getline(file, line).encode()

    def visit(node):
        if not getattr(node, "lineno", line) <= line <= (getattr(node, "end_lineno", None) or line):
            return
        is_read = _is_look_up(node) or (isinstance(node, (ast.Name, ast.Attribute, ast.Subscript)) and isinstance(node.ctx, ast.Load))
        value = quiet(lambda: [resolve(node, frame)])() if is_read and node.lineno == node.end_lineno else None
        if value and value[0] is not UNKNOWN:
            if _is_telling(value[0]) and len(found) < MOST_NAMES:
                found[source[node.col_offset : node.end_col_offset].decode()] = show(value[0])
            if isinstance(node, ast.Subscript):
                visit(node.slice)
            return
        for child in ast.iter_child_nodes(node):
            if isinstance(node, ast.AugAssign) and child is node.target:
                child.ctx = ast.Load()
            visit(child)

    for statement in _statements_at(file, line):
        visit(statement)
    return found


@quiet
def on_leaving(frame):
    """What the condition around its last line tested, what that line read, and what the function worked out."""
    code, line = frame.f_code, frame.f_lineno
    guard = _guard_of(code.co_filename, line)
    found = {**((guard and in_line(frame, guard)) or {}), **(in_line(frame, line) or {})}
    held = frame.f_locals
    worked_out = [name for name in code.co_varnames[code.co_argcount :] if name in held and _is_telling(held[name])]
    return {**found, **{name: show(held[name]) for name in reversed(worked_out[-MOST_ITEMS:])}}


@functools.lru_cache(maxsize=2000)
def _guard_of(file, line):
    conditions = (node for node in ast.walk(tree_of(file)) if isinstance(node, ast.If))
    return max((node.lineno for node in conditions if node.lineno <= line <= node.end_lineno), default=None)


def arguments(frame):
    code, held = frame.f_code, frame.f_locals
    starred = bool(code.co_flags & inspect.CO_VARARGS) + bool(code.co_flags & inspect.CO_VARKEYWORDS)
    names = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount + starred][:MOST_NAMES]
    return {name: show(held[name]) for name in names if name in held and _is_telling(held[name])}
