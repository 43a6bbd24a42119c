"""Begins and ends each request's story, under WSGI and ASGI, and hears what its view throws."""

import functools

from asgiref.sync import SyncToAsync
from django.core.handlers import exception
from django.core.handlers.base import BaseHandler

from . import errors, refusals, stacks, stepping
from .hooks import quiet, when_imported, wrap
from .story import Story, current

EXPOSED = "Access-Control-Expose-Headers"


@quiet
@functools.lru_cache(maxsize=2000)
def _handler_of(view, method):
    kind = getattr(view, "view_class", None) or getattr(view, "cls", None)
    if not kind:
        return stacks.definition_of(view) or stacks.definition_of(type(view))
    function = getattr(kind, (getattr(view, "actions", None) or {}).get(method, method), None)
    # REST framework's @api_view keeps the user's function in a closure.
    enclosed = [cell.cell_contents for cell in getattr(function, "__closure__", None) or ()]
    functions = [function, *(one for one in enclosed if type(one) is type(_begin))]
    return next(filter(None, map(stacks.definition_of, [*functions, kind])), None)


def _append(response, name, value):
    response[name] = f"{response[name]}, {value}" if response.get(name) else value


@quiet
def _begin(request):
    current.set(None)
    story = Story(request, request.get_full_path())
    current.set(story)
    stepping.obey(story)
    return story


@quiet
def _end(story, response):
    request, match = story.request, story.request.resolver_match
    handler = match and _handler_of(match.func, request.method.lower())
    refusals.answered(story, response)
    # The thread may go on to serve other requests.
    response._resource_closers.append(lambda: current.set(None))
    if story.end(response.status_code, [handler] if handler else None):
        _append(response, "Server-Timing", f"wdm;desc={story.id}")
        if "Access-Control-Allow-Origin" in response and "server-timing" not in response.get(EXPOSED, "").lower():
            _append(response, EXPOSED, "Server-Timing")


@quiet
def _handled(error, handlers):
    """An error handler has answered in the view's place."""
    places = [place for place in map(stacks.definition_of, handlers) if place]
    # Of several, it is not known which.
    if not refusals.thrown(error) and len(places) == 1:
        errors.caught(current.get(), error, places[0], is_narrow=True, is_passed_on=True)


def install():
    @wrap(BaseHandler)
    def get_response(original, self, request):
        story = _begin(request)
        response = original(self, request)
        _end(story, response)
        return response

    @wrap(BaseHandler)
    async def get_response_async(original, self, request):
        story = _begin(request)
        response = await original(self, request)
        _end(story, response)
        return response

    @wrap(exception)
    def response_for_exception(original, request, error):
        if not refusals.thrown(error):
            errors.report(error)
        return original(request, error)

    @wrap(BaseHandler)
    def process_exception_by_middleware(original, self, error, request):
        response = original(self, error, request)
        if response is not None:
            _handled(error, self._exception_middleware)
        return response

    @wrap(SyncToAsync)
    async def __call__(original, self, /, *args, **kwargs):
        before = stacks.awaiting.get()
        stacks.awaiting.set(quiet(stacks.on_stack)() or ())
        try:
            return await original(self, *args, **kwargs)
        finally:
            stacks.awaiting.set(before)

    @when_imported("rest_framework.views")
    def _(views):
        @wrap(views.APIView)
        def handle_exception(original, self, error):
            is_refusal = refusals.thrown(error)
            response = original(self, error)
            if not is_refusal:
                _handled(error, [type(self).handle_exception, self.settings.EXCEPTION_HANDLER])
            return response
