"""Log lines, and the errors that are logged."""

import logging
import sys

from . import errors, stacks
from .hooks import quiet, wrap
from .story import current

LEVELS = ((logging.ERROR, "error"), (logging.WARNING, "warn"), (logging.INFO, "info"), (0, "debug"))
# These say again what the story holds.
ECHOES = ("django.server", "django.db.backends", "django.request", "django.template", "django.utils.autoreload")


@quiet
def _hear(record):
    story = current.get()
    if not story or record.name.startswith(ECHOES):
        return
    attached = record.exc_info and record.exc_info[1]
    error = attached or (sys.exc_info()[1] if stacks.is_own(record.pathname) else None)
    if error is not None:
        story.settle(error)
        if record.levelno >= logging.ERROR or errors.is_broadly_caught_fault(error):
            errors.report(error)
    if story.has_room("log"):
        # Formatting it again would run the `__str__` of its arguments again.
        text = record.__dict__.get("message") or (record.msg if type(record.msg) is str else type(record.msg).__name__)
        event = {"kind": "log", "level": next(name for least, name in LEVELS if record.levelno >= least), "text": text[:500]}
        story.put(event)
        return event


@quiet
def _note_text(event, record):
    event["text"] = record.message[:500]


def install():
    @wrap(logging.Logger)
    def callHandlers(original, self, record):
        event = _hear(record)
        original(self, record)
        if event:
            _note_text(event, record)
