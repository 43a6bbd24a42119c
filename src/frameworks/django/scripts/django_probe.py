"""What the Django probes share. They run in the project's folder, on the project's Python."""

import json
import os
import runpy
import sys

import django
from django.core import management


def own_path(path):
    """The path from the project's folder, or None for a library's."""
    real, root = os.path.realpath(path or os.sep), os.path.realpath(os.getcwd())
    if not real.startswith(root + os.sep) or "site-packages" in real[len(root) :]:
        return None
    return os.path.relpath(real, root).replace(os.sep, "/")


def answer_with(probe):
    """Boots through manage.py, which alone knows the settings, and prints what `probe(input)` returns."""
    given = json.loads(sys.argv[1])

    def run(argv=None):
        django.setup()
        print("\n@@probe@@" + json.dumps(probe(given)))

    management.execute_from_command_line = run
    sys.path.insert(0, os.getcwd())
    sys.argv = ["manage.py", "check"]
    runpy.run_path(os.path.abspath("manage.py"), run_name="__main__")
