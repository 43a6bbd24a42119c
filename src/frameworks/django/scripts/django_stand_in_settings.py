"""The project's settings, with other databases in place of those that its tests share with development."""

import importlib
import json
import os

_given = json.loads(os.environ["DJANGO_STAND_INS"])
_own = importlib.import_module(_given["settings"])
globals().update({name: getattr(_own, name) for name in dir(_own) if name.isupper()})

DATABASES = dict(_own.DATABASES)
for _alias, _name in _given["names"].items():
    _database = DATABASES[_alias]
    DATABASES[_alias] = {**_database, "NAME": _name, "TEST": {**_database.get("TEST", {}), "NAME": None}}
