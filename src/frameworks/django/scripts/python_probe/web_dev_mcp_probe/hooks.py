"""How the probe gets into other code. Every Python program loads this, so it imports nothing that is not there yet."""

import sys

_waiting = {}


def quiet(function):
    """A fault of the probe's never reaches the app."""

    def guarded(*args, **kwargs):
        try:
            return function(*args, **kwargs)
        except Exception:
            return None

    return guarded


def wrap(owner, name=None):
    """Puts the decorated function in the place of its namesake, which it gets as its first argument."""

    def replace(around):
        import functools
        import inspect

        original = getattr(owner, name or around.__name__)

        def plain(*args, **kwargs):
            return around(original, *args, **kwargs)

        async def awaited(*args, **kwargs):
            return await around(original, *args, **kwargs)

        wrapper = awaited if inspect.iscoroutinefunction(around) else plain
        setattr(owner, name or around.__name__, functools.wraps(original)(wrapper))
        return around

    return replace


def when_imported(name):
    """Gives the decorated function that module, once the app has imported it."""

    def register(patch):
        if name in sys.modules:
            return quiet(patch)(sys.modules[name])
        _waiting.setdefault(name, []).append(quiet(patch))
        if _Finder not in sys.meta_path:
            sys.meta_path.insert(0, _Finder)

    return register


class _Finder:
    asking = set()

    @classmethod
    def find_spec(cls, name, path=None, target=None):
        # An instrumenting library's finder asks the others too, and so this one again.
        if name not in _waiting or name in cls.asking:
            return None
        cls.asking.add(name)
        try:
            specs = (finder.find_spec(name, path, target) for finder in sys.meta_path if hasattr(finder, "find_spec"))
            spec = next(filter(None, specs), None)
        finally:
            cls.asking.discard(name)
        if spec and hasattr(spec.loader, "exec_module"):
            spec.loader = _Loader(spec.loader, name)
        return spec


class _Loader:
    def __init__(self, loader, name):
        self._loader, self._name = loader, name

    def __getattr__(self, name):
        return getattr(self._loader, name)

    def exec_module(self, module):
        module.__loader__ = module.__spec__.loader = self._loader
        self._loader.exec_module(module)
        for patch in _waiting.pop(self._name, []):
            patch(module)
