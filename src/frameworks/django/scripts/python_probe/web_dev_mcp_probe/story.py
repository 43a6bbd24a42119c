"""What happened in one request."""

import contextvars
import itertools
import os
import time

from . import channel
from .hooks import quiet

MOST_EVENTS = {"sql": 1000, "ran": 1000, "log": 200, "outgoing": 200}
MOST_OTHERS = 50

current = contextvars.ContextVar("web_dev_mcp_story", default=None)
_run, _numbers = os.urandom(4).hex(), itertools.count(1)
_said = set()


def since(start):
    return round((time.perf_counter() - start) * 1000, 2)


def tell_once(event):
    """For what holds for the whole process."""
    key = tuple(event.values())
    if key not in _said and len(_said) < MOST_OTHERS:
        _said.add(key)
        channel.write({"time": time.time() * 1000, "events": [event]})


def unobserved(what):
    tell_once({"kind": "unobserved", "what": what})


class Story:
    def __init__(self, request, url):
        self.request, self.orders = request, channel.orders()
        self.is_write = request.method not in ("GET", "HEAD", "OPTIONS")
        # Workers that are forked share the rest of the id.
        self.id = f"{_run}-{os.getpid():x}-{next(_numbers):x}"
        self.head = {"id": self.id, "time": time.time() * 1000, "method": request.method, "url": url[:1000]}
        self.began = time.perf_counter()
        self.status = None
        self.events, self.counts, self.dropped = [], {}, 0
        # Called as the request ends, when it is known what came of something.
        self.endings = []
        # Exceptions that need no further word, by id. Holding them keeps their ids apart.
        self.settled = {}
        # What each part of the probe has to remember.
        self.seen, self.running = {}, {}

    def has_room(self, kind):
        self.counts[kind] = count = self.counts.get(kind, 0) + 1
        fits = count <= MOST_EVENTS.get(kind, MOST_OTHERS)
        self.dropped += not fits
        return fits

    def add(self, event, at_once=False):
        if self.has_room(event["kind"]):
            self.put(event, at_once)

    def put(self, event, at_once=False):
        """A streamed body, or a task that the view left behind, goes on after the story has ended."""
        if at_once or self.events is None:
            channel.write({**self.head, "time": time.time() * 1000, "events": [event]})
        else:
            self.events.append(event)

    def is_first(self, key):
        if key in self.seen:
            return False
        self.seen[key] = 1
        return True

    def at_end(self, ending):
        if self.events is not None and len(self.endings) < 4 * MOST_OTHERS:
            self.endings.append(quiet(ending))

    def settle(self, error):
        """With those that led to it."""
        while error is not None and id(error) not in self.settled and len(self.settled) < 1000:
            self.settled[id(error)] = error
            error = error.__cause__ or error.__context__

    def end(self, status, handler):
        self.status = status
        for ending in self.endings:
            ending()
        events, self.events = self.events, None
        self.endings, self.running, self.settled = [], {}, {}
        about = {"status": status, "ms": since(self.began), "handler": handler, "dropped": self.dropped}
        return channel.write({**self.head, **about, "events": events})
