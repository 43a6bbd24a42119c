"""Tells the resource generator which app to write in, and how the modules that it will edit are laid out."""

import ast
import importlib.util
import keyword
import os
import sys

from django.apps import apps
from django.conf import settings
from django.db.models import Model
from django.urls import URLResolver, get_resolver
from django_probe import answer_with, own_path


def list_layout(statement, lines):
    """`opens` and `closes` are the lines of its brackets, where a line can be put in next to them."""
    value, layout = statement.value, {"end": statement.end_lineno}
    if not isinstance(value, (ast.List, ast.Tuple)) or value.lineno == value.end_lineno:
        return layout
    if lines[value.lineno - 1].rstrip().endswith(("[", "(")):
        layout["opens"] = value.lineno
    last = value.elts[-1] if value.elts else None
    has_comma = not last or lines[last.end_lineno - 1].encode()[last.end_col_offset :].startswith(b",")
    if has_comma and lines[value.end_lineno - 1].strip() in ("]", ")"):
        layout["closes"] = value.end_lineno
    return layout


def import_places(body):
    """The lines after which an import of the standard library, of Django and of the app itself belongs."""
    standard = library = local = 0
    for index, statement in enumerate(body):
        is_docstring = index == 0 and isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
        if is_docstring or getattr(statement, "module", None) == "__future__":
            standard = library = statement.end_lineno
        elif not isinstance(statement, (ast.Import, ast.ImportFrom)):
            break
        elif not getattr(statement, "level", 0):
            library = statement.end_lineno
        local = statement.end_lineno
    return {"standard": standard, "library": library, "local": local}


def outline(stem):
    """A module by its path without `.py`. It need not exist."""
    file = stem + "/__init__.py" if os.path.isfile(stem + "/__init__.py") else stem + ".py"
    found = {"file": file, "imports": import_places([]), "names": [], "lists": {}}
    if not os.path.isfile(file):
        return found
    with open(file, encoding="utf-8-sig") as source:
        text = source.read()
    body = ast.parse(text, file).body
    found["imports"] = import_places(body)
    for statement in body:
        if isinstance(statement, (ast.Import, ast.ImportFrom)):
            found["names"] += [alias.asname or alias.name for alias in statement.names]
        elif isinstance(statement, (ast.ClassDef, ast.FunctionDef)):
            found["names"].append(statement.name)
        elif isinstance(statement, ast.Assign) and isinstance(statement.targets[0], ast.Name):
            found["lists"][statement.targets[0].id] = list_layout(statement, text.split("\n"))
    return found


def outline_of(module):
    file = own_path(getattr(module, "__file__", None))
    return file and outline(file[: -len(".py")])


def settings_outline():
    """Split settings keep the list in a module that the named one imports."""
    named = settings.SETTINGS_MODULE
    names = [named, *(name for name in sys.modules if name.split(".")[0] == named.split(".")[0])]
    holders = (outline_of(sys.modules[name]) for name in names if hasattr(sys.modules[name], "INSTALLED_APPS"))
    return next((holder for holder in holders if holder and "INSTALLED_APPS" in holder["lists"]), None)


def mount_of(urls, resolver, prefix):
    """The path that a URLconf is included under."""
    if getattr(resolver.urlconf_module, "__name__", None) == urls:
        return prefix
    below = (entry for entry in resolver.url_patterns if isinstance(entry, URLResolver))
    mounts = (mount_of(urls, entry, prefix + str(entry.pattern).lstrip("^")) for entry in below)
    return next((mount for mount in mounts if mount), None)


def chosen_app(given):
    own = [config for config in apps.get_app_configs() if own_path(config.path)]
    name = given.get("app") or given["defaultApp"]
    named = [config for config in own if name in (config.label, config.name, own_path(config.path))]
    for config in named or (own if len(own) == 1 and not given.get("app") else []):
        return {"name": config.name, "label": config.label, "folder": own_path(config.path), "state": "installed"}
    new = {"name": name, "label": name, "folder": name}
    if not name.isidentifier() or keyword.iskeyword(name) or name in apps.app_configs:
        return {**new, "state": "unusable"}
    if os.path.isfile(name + "/__init__.py"):
        return {**new, "state": "uninstalled"}
    return {**new, "state": "unusable" if importlib.util.find_spec(name) else "missing"}


def project(given):
    app = chosen_app(given)
    folder = "unusable" if app["state"] == "unusable" else app["folder"]
    is_taken = lambda name: keyword.iskeyword(name) or hasattr(Model, name) or "__" in name or name.endswith("_")
    return {
        "app": app,
        "modules": {name: outline(folder + "/" + name) for name in ("models", "views", "urls", "admin")},
        "rootUrls": outline_of(get_resolver().urlconf_module),
        "settings": settings_outline(),
        "mount": mount_of(app["name"] + ".urls", get_resolver(), "/"),
        "hasAdmin": apps.is_installed("django.contrib.admin"),
        "reserved": [name for name in given["names"] if is_taken(name) or name in ("objects", "models", "Meta")],
    }


answer_with(project)
