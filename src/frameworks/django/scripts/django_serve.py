"""Runs manage.py as it is, but notes under a traceback which template line it came through: Django's log leaves that out."""

import os
import sys

sys.path[0] = os.getcwd()

from django.core.signals import got_request_exception


def note_template(sender, **_):
    error = sys.exc_info()[1]
    place = getattr(error, "template_debug", None)
    if place and hasattr(error, "add_note"):
        error.add_note('In template "{name}", line {line}'.format(**place))


got_request_exception.connect(note_template)

# Not runpy, which would make the reloader restart manage.py without this.
manage = os.path.abspath("manage.py")
with open(manage, "rb") as source:
    code = compile(source.read(), manage, "exec")
exec(code, {"__name__": "__main__", "__file__": manage})
