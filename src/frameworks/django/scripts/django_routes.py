"""Lists the routes that Django's resolver holds."""

import inspect
import re

from django.urls import URLResolver, get_resolver
from django.urls.resolvers import RegexPattern
from django.utils.regex_helper import normalize
from django_probe import answer_with, own_path


def path_of(pattern):
    text = str(pattern)
    if not isinstance(pattern, RegexPattern):
        return re.sub(r"<(?:\w+:)?(\w+)>", r":\1", re.sub(r"<path:(\w+)>", r"*\1", text))
    template, names = normalize(text)[0]
    is_rest = {name: re.search(rf"<{name}>\.[*+]", text) for name in names}
    return template % {name: ("*" if is_rest[name] else ":") + name for name in names}


def methods_of(view):
    owner = getattr(view, "view_class", None) or getattr(view, "cls", None)
    if owner:
        offered = getattr(view, "actions", None) or dir(owner)
        return [name.upper() for name in owner.http_method_names if name in offered and name not in ("head", "options")]
    while inspect.isfunction(view):
        # Where require_POST and its kin keep their list.
        if "request_method_list" in view.__code__.co_freevars:
            return list(inspect.getclosurevars(view).nonlocals["request_method_list"])
        view = getattr(view, "__wrapped__", None)
    return ["ALL"]


def source_of(code):
    """The file, first line and lines of the project's own code."""
    try:
        file = own_path(inspect.getsourcefile(code))
        lines, first = inspect.getsourcelines(code) if file else ([], None)
        return file, first, lines
    except (OSError, TypeError):
        return None, None, []


def declaration(entry, urlconf):
    file, _, lines = source_of(urlconf)
    quoted = re.compile(f"[\"']{re.escape(str(entry.pattern))}[\"']")
    code = re.sub(r'"""[\s\S]*?"""', lambda docstring: "\n" * docstring[0].count("\n"), "".join(lines))
    found = quoted.search(code)
    return file, found and code.count("\n", 0, found.start()) + 1


def describe(entry, path, name, urlconf):
    view = entry.callback
    code = getattr(view, "view_class", None) or getattr(view, "cls", None) or inspect.unwrap(view)
    file, line, lines = source_of(code)
    if not file:
        file, line = declaration(entry, urlconf)
    methods = methods_of(view)
    source = "".join(lines)
    is_api = hasattr(view, "cls") or path.startswith("/api/") or ("JsonResponse(" in source and "render(" not in source)
    is_inexact = isinstance(entry.pattern, RegexPattern) and re.search(r"\||(?<!>)\.[*+]", str(entry.pattern))
    return {
        "path": path,
        "methods": methods,
        "kind": "page" if {"GET", "ALL"} & set(methods) and not is_api else "api",
        "file": file,
        "line": line,
        "name": name,
        "handler": getattr(code, "__name__", None),
        "note": f"matches {entry.pattern}" if is_inexact else None,
    }


def routes_in(resolver, prefix, namespaces, urlconf):
    if inspect.ismodule(resolver.urlconf_module) and own_path(resolver.urlconf_module.__file__):
        urlconf = resolver.urlconf_module
    for entry in resolver.url_patterns:
        path = prefix + path_of(entry.pattern)
        if not isinstance(entry, URLResolver):
            yield describe(entry, path, entry.name and ":".join([*namespaces, entry.name]), urlconf)
        elif entry.app_name == "admin":
            file, line = declaration(entry, urlconf)
            note = "Django's admin, with its pages left out; needs login"
            yield {"path": path, "methods": ["GET"], "kind": "page", "file": file, "line": line, "note": note}
        else:
            yield from routes_in(entry, path, [*namespaces, *filter(None, [entry.namespace])], urlconf)


answer_with(lambda _: list(routes_in(get_resolver(), "/", [], None)))
