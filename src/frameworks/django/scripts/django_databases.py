"""Tells which databases the app or its tests would use. It connects to none."""

import importlib.util
import json
import os
import runpy
import sys
import unittest

given = json.loads(sys.argv[1])
found = {}


def refuse_connection(self):
    raise RuntimeError("no connection is made here")


def aliases_left_alone(settings):
    """The runner swaps only the databases that Django's own test classes ask for. A plain TestCase gets the rest."""
    import django
    from django.core.management.commands.test import Command
    from django.test import SimpleTestCase
    from django.test.runner import DiscoverRunner
    from django.test.utils import get_runner, iter_test_cases

    django.setup()
    command = Command()
    options = vars(command.create_parser("manage.py", "test").parse_known_args(sys.argv[2:])[0])
    runner_class = get_runner(settings, options["testrunner"])
    # A runner that does nothing in this step is a known way to test on the real database.
    steps = runner_class.setup_databases.__code__.co_names
    if runner_class.setup_databases is not DiscoverRunner.setup_databases and not steps:
        return set(settings.DATABASES)
    runner = runner_class(**{**options, "verbosity": 0, "parallel": 1})
    suite = runner.build_suite(options["args"])
    is_plain = lambda test: not isinstance(test, SimpleTestCase) and type(test).__module__ != unittest.loader.__name__
    if not any(is_plain(test) for test in iter_test_cases(suite)):
        return set()
    return set(settings.DATABASES) - set(runner.get_databases(suite))


def uses_real(settings):
    if given["runner"] == "pytest":
        has_plugin = importlib.util.find_spec("pytest_django") is not None
        return set(settings.DATABASES) if given["keepsReal" if has_plugin else "setsUpByHand"] else set()
    if given["runner"] != "django":
        return set(settings.DATABASES)
    is_usual = settings.TEST_RUNNER == "django.test.runner.DiscoverRunner" and not given["hasPlainTests"]
    try:
        return set() if is_usual else aliases_left_alone(settings)
    except Exception:
        return set(settings.DATABASES)


def migrations():
    import django
    from django.db.migrations.loader import MigrationLoader

    django.setup()
    nodes = sorted(MigrationLoader(None, ignore_no_migrations=True).graph.nodes.items())
    return [{"name": ".".join(key), "replaces": [".".join(old) for old in one.replaces]} for key, one in nodes]


def describe(argv=None):
    from django.conf import settings
    from django.db.backends.base.base import BaseDatabaseWrapper

    BaseDatabaseWrapper.connect = refuse_connection
    if given.get("settings"):
        os.environ["DJANGO_SETTINGS_MODULE"] = given["settings"]
    configured = dict(settings.DATABASES)
    real = uses_real(settings)
    rows = []
    for alias, own in configured.items():
        # Without a TEST NAME, the tests get test_<name>, or SQLite's memory.
        name = own.get("NAME") if alias in real else (own.get("TEST") or {}).get("NAME")
        rows.append(
            {
                "connection": alias,
                "driver": own.get("ENGINE"),
                "name": str(name or ""),
                "host": own.get("HOST"),
                "port": own.get("PORT"),
                "user": own.get("USER"),
                "password": own.get("PASSWORD"),
                "tls": (own.get("OPTIONS") or {}).get("sslmode"),
                "isDefault": alias == "default",
                "source": settings.SETTINGS_MODULE,
            }
        )
    found["databases"] = rows
    if given.get("listsMigrations"):
        found["migrations"] = migrations()


try:
    from django.core import management

    management.execute_from_command_line = describe
    sys.path.insert(0, os.getcwd())
    # Settings often look at these to tell that tests are running.
    sys.argv = given["argv"]
    if given["runner"] == "pytest" and importlib.util.find_spec("pytest"):
        import pytest  # noqa: F401
    runpy.run_path(os.path.abspath("manage.py"), run_name="__main__")
except Exception:
    pass
print("\n@@probe@@" + json.dumps(found))
