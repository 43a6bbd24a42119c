"""Importing this puts the probe in. A part that does not fit this app's libraries leaves the others at work."""

import atexit
import sys
import time

from . import announced, channel, logs, losses, outgoing, refusals, serving, sql, stepping, story, templates

PARTS = {
    serving: "requests",
    sql: "SQL",
    outgoing: "outgoing calls",
    refusals: "refused requests",
    losses: "values that are not saved",
    templates: "names that templates lack",
    logs: "log lines",
    announced: "jobs and mail",
    stepping: "errors that the code catches",
}


@atexit.register
def _outlive_shutdown():
    """Python empties the modules that it still lists, while finalisers go on calling the probe's hooks."""
    for name in [name for name in list(sys.modules) if name.startswith(__package__)]:
        del sys.modules[name]


for part, subject in PARTS.items():
    try:
        part.install()
    except Exception:
        story.unobserved(subject)
channel.write({"time": time.time() * 1000})
