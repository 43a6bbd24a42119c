"""Exceptions: those that escape or are logged, and those that the user's code keeps to itself."""

import ast
import asyncio
import functools
import queue
import re
import time

from django.core.paginator import InvalidPage

from . import channel, stacks, values
from .hooks import quiet
from .story import current

CONTROL_FLOW = (StopIteration, StopAsyncIteration, GeneratorExit, asyncio.CancelledError, queue.Empty)
# Catching these by name is how one asks whether a module or a page is there.
QUESTIONS = (ImportError, InvalidPage)
# No code means to cause these, so one that a broad clause takes is told however quietly it is logged.
FAULTS = (AttributeError, LookupError, NameError, TypeError, ZeroDivisionError)
BROAD = {"Exception", "BaseException"}
# What goes through `logging` is seen as it happens.
TELLING = re.compile(r"p?print(_exc(eption)?)?|capture_(exception|message)|report_exc_info|notify|warn|mail_admins")


def message_of(error):
    name, text = type(error).__name__, quiet(str)(error)
    return f"{name}: {text}"[:2000] if text else name


def described(error):
    steps = stacks.steps_of(error)
    frames = stacks.own_frames(steps)
    cause = error.__cause__ or error.__context__
    if not frames and cause is not None and cause.__traceback__:
        steps = stacks.steps_of(cause)
        frames = stacks.own_frames(steps)
    # A template that does not compile has no node yet.
    template = vars(error).get("template_debug")
    if template and stacks.is_own(template["name"]) and all(one["location"] != template["name"] for one in frames):
        frames.insert(0, stacks.frame_at(template["name"], template["line"]))
    if isinstance(error, SyntaxError) and error.filename and stacks.is_own(error.filename):
        frames.insert(0, stacks.frame_at(error.filename, error.lineno))
    place = frames and (frames[0]["location"], frames[0]["line"])
    held = (values.in_line(frame, line) for frame, line in steps if (frame.f_code.co_filename, line) == place)
    return {"message": message_of(error), "frames": frames, "values": next(held, None)}


@quiet
def report(error):
    """At once, so that it is known before the log has it."""
    story = current.get()
    if story is None:
        return channel.write({"time": time.time() * 1000, "events": [{"kind": "exception", **described(error)}]})
    story.settle(error)
    if story.is_first(("reported", id(error))) and story.has_room("exception"):
        story.put({"kind": "exception", **described(error)}, at_once=True)


def caught(story, error, place, is_narrow=False, is_passed_on=False):
    """It is swallowed unless, by the end of the request, it has been logged, thrown on, or told as a refusal."""
    if isinstance(error, CONTROL_FLOW) or (is_narrow and isinstance(error, QUESTIONS)):
        return
    event = {"kind": "swallowed", **described(error), "caughtAt": place}
    story.settle(error.__cause__ or error.__context__)
    story.seen["catcher", id(error)] = event

    @story.at_end
    def _():
        is_meant = is_narrow and story.status < 500
        is_last = story.seen["catcher", id(error)] is event
        if is_last and id(error) not in story.settled and not (is_meant and is_passed_on):
            story.add({**event, "expected": is_meant})


def _always_raises(body):
    last = body[-1] if body else None
    if isinstance(last, ast.If):
        return _always_raises(last.body) and _always_raises(last.orelse)
    return isinstance(last, ast.Raise) and not any(isinstance(node, ast.Return) for one in body for node in ast.walk(one))


def _last_name(node):
    return getattr(node, "attr", None) or getattr(node, "id", "")


class Clause:
    """An `except` clause, as its source reads."""

    def __init__(self, node):
        inside = [part for statement in node.body for part in ast.walk(statement)]
        called = [part.func for part in inside if isinstance(part, ast.Call)]
        self.line, self.is_one_line = node.lineno, node.body[0].lineno == node.lineno
        self.lines = range(node.lineno, node.end_lineno + 1)
        self.kinds = getattr(node.type, "elts", [node.type] if node.type else [])
        self.is_narrow = bool(self.kinds) and not BROAD & set(map(_last_name, self.kinds))
        self.is_passed_on = any(isinstance(part, ast.Name) and part.id == node.name for part in inside)
        writes = any(_last_name(getattr(one, "value", None)) in ("stderr", "stdout") for one in called)
        self.prints = writes or any(TELLING.fullmatch(_last_name(one)) for one in called)
        self.tells = self.prints or _always_raises(node.body)

    def has_fault(self, error):
        return not self.is_narrow and isinstance(error, FAULTS)

    def takes(self, error, frame):
        """The line of `except KeyError: pass` also runs for an error that is no KeyError."""
        if not self.is_one_line or not self.kinds:
            return True
        kinds = [values.resolve(kind, frame) for kind in self.kinds]
        return any(kind is not values.UNKNOWN and isinstance(error, kind) for kind in kinds)


@functools.lru_cache(maxsize=2000)
def clauses_in(file):
    """By the lines of their first statements."""
    nodes = (node for node in ast.walk(stacks.tree_of(file)) if isinstance(node, ast.ExceptHandler))
    clauses = ((node.body[0], Clause(node)) for node in nodes)
    last_of = lambda first: first.lineno if isinstance(first, ast.Try) else first.end_lineno
    return {line: clause for first, clause in clauses for line in range(first.lineno, last_of(first) + 1)}


def is_broadly_caught_fault(error):
    """A traceback begins at the frame that caught its error, which is still in the clause while that is handled."""
    frame = error.__traceback__ and error.__traceback__.tb_frame
    if not frame or not isinstance(error, FAULTS) or not stacks.is_own(frame.f_code.co_filename):
        return False
    around = [clause for clause in clauses_in(frame.f_code.co_filename).values() if frame.f_lineno in clause.lines]
    return bool(around) and max(around, key=lambda clause: clause.line).has_fault(error)


def entered(story, clause, error, frame):
    """One error of a kind tells enough of a clause that a loop enters again and again."""
    code = frame.f_code
    if clause.prints and clause.has_fault(error):
        report(error)
    if not clause.tells and clause.takes(error, frame) and story.is_first((clause, type(error))):
        place = stacks.frame_at(code.co_filename, clause.line, code.co_name)
        caught(story, error, place, clause.is_narrow, clause.is_passed_on)
