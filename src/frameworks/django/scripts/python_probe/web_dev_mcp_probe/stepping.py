"""Follows the user's code as it runs: into `except` clauses always, and call by call when that is ordered.

With `sys.monitoring`, each place that is of no interest is switched off the first time it runs. Before Python 3.12
there is only `sys.settrace`, which slows all code down, so it is on only while a trace or a watch is ordered.
"""

import atexit
import dis
import inspect
import os
import sys
import threading

from . import errors, stacks, values
from .hooks import quiet
from .story import current, unobserved

MOST_CATCHES = 200
MOST_HITS = 20
monitoring = getattr(sys, "monitoring", None)
# The ids that Python does not keep for debuggers, coverage, profilers and optimisers.
FREE_TOOLS = (4, 3)

_tool = None
_is_traced = False
_watches = {}
_resting = set()


def _is_followed(code):
    return code.co_filename.endswith(".py") and stacks.is_own(code.co_filename)


def _began(frame):
    story, code = current.get(), frame.f_code
    is_function = code.co_flags & inspect.CO_OPTIMIZED and (code.co_name == "<lambda>" or code.co_name[0] != "<")
    if not (story and story.orders["trace"] and is_function) or frame in story.running or not story.has_room("ran"):
        return
    caller = frame.f_back
    while caller and caller not in story.running:
        caller = caller.f_back
    # A task or another thread has no caller of the user's on its own stack.
    awaited = (event for other, event in story.running.items() if other.f_code.co_flags & inspect.CO_COROUTINE)
    above = story.running[caller] if caller else next(awaited, None)
    place = stacks.frame_at(code.co_filename, stacks.def_line(code), code.co_name)
    event = {"kind": "ran", "depth": above["depth"] + 1 if above else 0, "frames": [place], "args": values.arguments(frame)}
    story.running[frame] = event
    story.put(event)


def _left(frame, result=None, error=None):
    story = current.get()
    event = story and story.running.pop(frame, None)
    if event:
        event["leftAt"] = stacks.frame_at(frame.f_code.co_filename, frame.f_lineno)
        event["values"] = values.on_leaving(frame)
        event.update({"result": values.show(result)} if error is None else {"threw": errors.message_of(error)[:200]})


def _evaluated(expression, frame):
    try:
        return values.show(eval(expression, {**frame.f_globals, **frame.f_locals}))
    except Exception as error:
        return f"threw {errors.message_of(error)}"[:200]


def _reached(frame, line):
    """Whether this line is still of interest."""
    story, code, error = current.get(), frame.f_code, sys.exc_info()[1]
    watches = _watches.get((os.path.realpath(code.co_filename), line), ()) if _watches else ()
    for watch in watches if story else ():
        hits = story.seen[watch["id"]] = story.seen.get(watch["id"], 0) + 1
        if hits <= MOST_HITS:
            held = {one: _evaluated(one, frame) for one in watch["expressions"]} or values.in_line(frame, line)
            story.add({"kind": "watched", "watch": watch["id"], "values": held or {}})
    clause = error is not None and errors.clauses_in(code.co_filename).get(line)
    if not clause or clause.tells:
        return bool(watches)
    if not story:
        _resting.add(code)
        return False
    catches = story.seen[clause] = story.seen.get(clause, 0) + 1
    if catches <= MOST_CATCHES:
        errors.entered(story, clause, error, frame)
        return True
    unobserved(f"what {os.path.basename(code.co_filename)}:{clause.line} catches after {MOST_CATCHES} times in one request")
    _resting.add(code)
    return False


def _listen(code):
    events = monitoring.events
    lines = events.LINE if code.co_exceptiontable or _watches else 0
    monitoring.set_local_events(_tool, code, lines | (events.PY_RETURN if _is_traced else 0))


def _on_start(code, _offset):
    try:
        if _is_followed(code):
            _listen(code)
            if _is_traced:
                return _began(sys._getframe(1))
    except Exception:
        pass
    return monitoring.DISABLE


def _on_line(_code, line):
    try:
        if _reached(sys._getframe(1), line):
            return None
    except Exception:
        pass
    return monitoring.DISABLE


def _on_return(_code, _offset, result):
    return quiet(_left)(sys._getframe(1), result) if _is_traced else monitoring.DISABLE


def _on_unwind(_code, _offset, error):
    quiet(_left)(sys._getframe(1), error=error)


@quiet
def _on_call(frame, _event, _argument):
    """The trace function for `sys.settrace`, which also calls it when a generator resumes."""
    if not _is_followed(frame.f_code):
        return None
    _began(frame)
    thrown = None

    def on_step(frame, event, argument):
        nonlocal thrown
        if event == "line":
            quiet(_reached)(frame, frame.f_lineno)
        elif event == "exception":
            thrown = argument[1]
        elif event == "return":
            now, following = (dis.opname[byte] for byte in (frame.f_code.co_code + b"\0\0")[frame.f_lasti :][:4:2])
            if now != "YIELD_VALUE" and following != "YIELD_FROM":
                quiet(_left)(frame, argument, None if now == "RETURN_VALUE" else thrown)
        return on_step

    return on_step


def _take_watches(story):
    watches = {}
    for watch in story.orders["watches"]:
        watches.setdefault((os.path.realpath(watch["file"]), watch["line"]), []).append(watch)
    if watches:
        files = (values.attribute(module, "__file__") for module in list(sys.modules.values()))
        loaded = {os.path.realpath(file) for file in files if type(file) is str and stacks.is_own(file)}
        for watch in (watch for (file, _), found in watches.items() if file in loaded for watch in found):
            story.add({"kind": "watched", "watch": watch["id"]})
    return watches


@quiet
def obey(story):
    """As a request begins."""
    global _is_traced, _watches
    wanted = (story.orders["trace"], _take_watches(story))
    has_changed = wanted != (_is_traced, _watches)
    _is_traced, _watches = wanted
    if not monitoring:
        if sys.gettrace() in (None, _on_call):
            for owner in (sys, threading):
                owner.settrace(_on_call if any(wanted) else None)
        elif any(wanted):
            unobserved("traces and watched lines, since a debugger or a coverage tool is at work")
        return
    if has_changed:
        monitoring.set_events(_tool, monitoring.events.PY_START | (monitoring.events.PY_UNWIND if _is_traced else 0))
        monitoring.restart_events()
    while _resting:
        code = _resting.pop()
        monitoring.set_local_events(_tool, code, 0)
        _listen(code)


def install():
    global _tool
    if not monitoring:
        return unobserved("errors that the code catches, unless `trace` is given: that takes Python 3.12")
    _tool = next(tool for tool in FREE_TOOLS if monitoring.get_tool(tool) is None)
    monitoring.use_tool_id(_tool, "web-dev-mcp")
    for name, callback in {"PY_START": _on_start, "LINE": _on_line, "PY_RETURN": _on_return, "PY_UNWIND": _on_unwind}.items():
        monitoring.register_callback(_tool, getattr(monitoring.events, name), callback)
    monitoring.set_events(_tool, monitoring.events.PY_START)
    atexit.register(monitoring.set_events, _tool, 0)
