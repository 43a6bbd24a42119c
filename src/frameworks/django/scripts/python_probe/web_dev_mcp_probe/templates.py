"""Names in the user's templates that Django takes for an empty text or an empty list."""

import difflib
import re
import sys
import traceback

from django.db.models import Model
from django.template import base
from django.template.context import BaseContext
from django.template.defaulttags import ForNode

from . import stacks
from .hooks import quiet, wrap
from .story import current

# Context processors give these to every page.
AMBIENT = ("user", "request", "messages", "perms", "debug", "view")


def _like(name, others):
    """A list view names its rows `book_list`. `meta_title` is no slip for `title`, nor `line2` for `line1`."""
    digits = re.sub(r"\D", "", name)
    near = [one for one in others if abs(len(one) - len(name)) <= 1 and re.sub(r"\D", "", one) == digits]
    listed = f"{name.removesuffix('s')}_list"
    return listed if listed in others else next(iter(difflib.get_close_matches(name, near, 1, 0.8)), None)


@quiet
def _missed(lookup):
    story, (name, holder) = current.get(), (lookup.f_locals[one] for one in ("bit", "current"))
    if not isinstance(sys.exc_info()[1], base.VariableDoesNotExist) or not isinstance(holder, (Model, BaseContext)):
        return
    node = next(frame.f_locals["self"] for frame, _ in traceback.walk_stack(lookup) if frame.f_code is stacks.RENDER_NODE)
    # An `if`, or a filter such as `default`, allows for its absence.
    expression = node.sequence if isinstance(node, ForNode) else node.filter_expression
    if expression.var is not lookup.f_locals["self"] or any(one.__name__.startswith(("default", "yesno")) for one, _ in expression.filters):
        return
    if not stacks.is_own(str(node.origin.name)) or not story.is_first(("name", id(node))):
        return
    if isinstance(holder, Model):
        like = _like(name, [field.name for field in holder._meta.fields])
        message = f"this {type(holder).__name__} has no attribute {name}"
    else:
        # A page leaves out many of the names that its layout could use.
        given = {key: value for key, value in holder.flatten().items() if type(key) is str and key not in AMBIENT}
        # By its type, since asking a lazy object for its class would load it.
        like = _like(name, [key for key, value in given.items() if not (isinstance(node, ForNode) and issubclass(type(value), Model))])
        message = like and (isinstance(node, ForNode) or like not in (f"{name}s", f"{name}_list")) and f"the context has no {name}"
    if message:
        text = f"found no value: {message}" + (f", but has {like}" if like else "")
        story.add({"kind": "refused", "message": text, "frames": stacks.here(), "expected": not like})


def install():
    # Django tells this logger of each look-up that fails, and of nothing else.
    @wrap(base.logger)
    def debug(original, *args, **kwargs):
        if current.get():
            _missed(sys._getframe(2))
        return original(*args, **{"stacklevel": 3, **kwargs})
