"""Django's probe. src/project/abilities/probe.ts has the format of what it writes."""

from .hooks import quiet, when_imported, wrap


def await_server():
    """Nothing more is loaded until a WSGI or ASGI handler is made: not in a command, a test or the reloader's parent."""

    @quiet
    def attach_to(handler):
        if any(kind.__name__ in ("WSGIHandler", "ASGIHandler") for kind in type(handler).__mro__):
            __import__("attach", globals(), level=1)

    @when_imported("django.core.handlers.base")
    def _(base):
        @wrap(base.BaseHandler)
        def load_middleware(original, self, *args, **kwargs):
            attach_to(self)
            return original(self, *args, **kwargs)
