"""Requests that Django or REST framework turns down: validation, permissions, CSRF, and objects that are not there."""

import sys
import traceback
from urllib.parse import urlsplit

from django.conf import settings
from django.core.exceptions import PermissionDenied, ValidationError
from django.db.models import Model
from django.forms import BaseForm
from django.http import Http404
from django.middleware.csrf import CsrfViewMiddleware
from django.shortcuts import resolve_url
from django.urls import Resolver404

from . import errors, stacks
from .hooks import quiet, when_imported, wrap
from .story import current

MOST_FIELDS = 6
WHOLE = ("__all__", "non_field_errors", "")


def _refuse(story, message, frames, **more):
    story.add({"kind": "refused", "message": message[:400], "frames": frames, **more}, at_once="thrown" in more)


def _faults(found, path=""):
    """(field, message) for the first fault of each field, however they nest."""
    if isinstance(found, dict):
        return [fault for key, one in found.items() for fault in _faults(one, f"{path}.{key}" if path else str(key))]
    if not isinstance(found, list):
        return [(path, str(found))]
    if any(isinstance(one, (dict, list)) for one in found):
        return _faults(dict(enumerate(found)), path)
    return [(path, str(one)) for one in list(found)[:1]]


def _invalid(story, found, frames):
    faults = [f"{'the data' if field in WHOLE else field} ({text})" for field, text in _faults(found)]
    more = f" and {len(faults) - MOST_FIELDS} more" if len(faults) > MOST_FIELDS else ""
    message = f"validation refused {', '.join(faults[:MOST_FIELDS])}{more}"
    if faults and story.is_first(message):
        _refuse(story, message, frames)


def _submitted(story, found, field_of=str):
    """A page that is only being read has refused nothing, unless its query holds the very field."""
    return found if story.is_write else {key: one for key, one in found.items() if story.request.GET.get(field_of(key))}


@quiet
def thrown(error):
    """Whether this exception is a way to refuse a request. If so, it is told."""
    story, kinds = current.get(), {kind.__name__ for kind in type(error).__mro__}
    is_rest = "APIException" in kinds and error.status_code < 500
    if not is_rest and not isinstance(error, (Http404, PermissionDenied)):
        return False
    story.settle(error)
    if isinstance(error, Resolver404) or not story.is_first(("refused", id(error))):
        return True
    passed = []
    frames = stacks.own_frames(stacks.steps_of(error), passed)
    if is_rest and "ValidationError" in kinds:
        _invalid(story, error.detail, frames)
    elif isinstance(error, Http404):
        if not any(code.co_name == "serve" for code in passed):
            _refuse(story, f"not found: {error}" if str(error) else "not found: Http404 was raised", frames)
    elif is_rest:
        _refuse(story, f"refused with {errors.message_of(error)}", story.seen.get("denier") or frames)
    else:
        message = errors.message_of(error)
        _refuse(story, f"authorisation refused: {message}", frames, thrown=message)
    return True


@quiet
def answered(story, response):
    if not story.is_write or response.status_code != 302:
        return
    target = urlsplit(response["Location"])
    if "next=" in target.query and target.path == urlsplit(resolve_url(settings.LOGIN_URL)).path != story.request.path:
        _refuse(story, f"authorisation refused: sent to log in at {target.path}", [])


@quiet
def _form_failed(form):
    story = current.get()
    if not story.is_first(("form", id(form))):
        return
    frames = stacks.here()

    @story.at_end
    def _():
        # A formset ignores the faults of a row that is being deleted.
        if not getattr(form, "cleaned_data", {}).get("DELETE"):
            found = _submitted(story, form._errors, form.add_prefix)
            _invalid(story, {key if key in WHOLE else form.add_prefix(key): list(one) for key, one in found.items()}, frames)


@quiet
def _model_failed(error):
    story, passed = current.get(), []
    frames = stacks.here(passed)
    # A model form tells of its model's faults itself.
    if not story.is_write or any(code.co_name == "_post_clean" for code in passed):
        return
    story.settle(error)
    story.at_end(lambda: ("reported", id(error)) in story.seen or _invalid(story, error.message_dict, frames))


@quiet
def _serializer_checked(serializer):
    story, found = current.get(), serializer._errors
    if found and (story.is_write or isinstance(found, dict)):
        _invalid(story, _submitted(story, found), stacks.here())


@quiet
def _note_denier():
    """REST framework does not say which permission class refused, but its loop is still at that one."""
    for frame, _ in traceback.walk_stack(sys._getframe()):
        if frame.f_code.co_name in ("check_permissions", "check_object_permissions"):
            method = frame.f_code.co_name.replace("check", "has")[:-1]
            place = stacks.definition_of(getattr(type(frame.f_locals["permission"]), method))
            current.get().seen["denier"] = place and [place]


def install():
    @wrap(BaseForm)
    def add_error(original, self, *args, **kwargs):
        _form_failed(self)
        return original(self, *args, **kwargs)

    @wrap(Model)
    def full_clean(original, self, *args, **kwargs):
        try:
            return original(self, *args, **kwargs)
        except ValidationError as error:
            _model_failed(error)
            raise

    @wrap(CsrfViewMiddleware)
    def _reject(original, self, request, reason):
        quiet(_refuse)(current.get(), f"CSRF check refused the request: {reason}", [])
        return original(self, request, reason)

    @when_imported("rest_framework.serializers")
    def _(serializers):
        @wrap(serializers.BaseSerializer)
        @wrap(serializers.ListSerializer)
        def is_valid(original, self, *args, **kwargs):
            try:
                return original(self, *args, **kwargs)
            finally:
                _serializer_checked(self)

    @when_imported("rest_framework.views")
    def _(views):
        @wrap(views.APIView)
        def permission_denied(original, self, *args, **kwargs):
            _note_denier()
            return original(self, *args, **kwargs)
