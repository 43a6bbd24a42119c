"""The folder that the probe shares with web-dev-mcp: records go out, and orders come in."""

import json
import os

from .hooks import quiet

FOLDER = os.environ.get("WEB_DEV_MCP_PROBE", "")
RECORDS, ORDERS = os.path.join(FOLDER, "records.jsonl"), os.path.join(FOLDER, "orders.json")
RECORDS_BYTES = 4_000_000
APPEND = os.O_WRONLY | os.O_APPEND | os.O_CREAT | getattr(os, "O_BINARY", 0)
NO_ORDERS = {"mocks": [], "trace": False, "watches": []}

_last_read = (None, NO_ORDERS)


@quiet
def write(record):
    """True if it was written. The file is opened each time, since another process may have rotated it."""
    line = json.dumps(record, separators=(",", ":")).encode() + b"\n"
    file = os.open(RECORDS, APPEND, 0o600)
    try:
        os.write(file, line)
        is_full = os.fstat(file).st_size > RECORDS_BYTES
    finally:
        os.close(file)
    if is_full:
        _rotate()
    return True


@quiet
def _rotate():
    if os.stat(RECORDS).st_size > RECORDS_BYTES:
        os.replace(RECORDS, RECORDS + ".1")


def orders():
    global _last_read
    try:
        stats = os.stat(ORDERS)
        version = (stats.st_ino, stats.st_mtime_ns, stats.st_size)
        if version != _last_read[0]:
            with open(ORDERS, "rb") as file:
                _last_read = (version, {**NO_ORDERS, **json.load(file)})
        return _last_read[1]
    except Exception:
        return NO_ORDERS
