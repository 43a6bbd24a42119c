"""Which mock holds for an outgoing call, and what it answers: as src/protocol/mocks.ts has it for a page."""

import re
from fnmatch import fnmatchcase
from urllib.parse import urlsplit

from . import channel
from .hooks import quiet


def _fits(url, pattern):
    if "*" not in pattern:
        return pattern in url
    parts, glob = urlsplit(url), re.sub(r"[?[]", r"[\g<0>]", pattern)
    paths = (parts.path, f"{parts.path}?{parts.query}" if parts.query else parts.path)
    texts = ((f"{parts.scheme}://{parts.netloc}{path}", parts.netloc + path, path, path[1:]) for path in paths)
    return any(fnmatchcase(text, glob) for some in texts for text in some)


@quiet
def mock_for(method, url):
    mocks = reversed(channel.orders()["mocks"])
    return next((mock for mock in mocks if mock.get("method", method) == method and _fits(url, mock["urlPattern"])), None)


def reply_of(mock):
    """(status, headers, body), or None for a mock that only delays the real reply."""
    if "status" not in mock and "body" not in mock:
        return None
    body = mock.get("body", "")
    is_json = re.match(r'\s*([\[{"]|(null|true|false|-?[\d.]+)\s*$)', body)
    guessed = "application/json" if is_json else "text/html" if body.lstrip().startswith("<") else "text/plain"
    content = body.encode(errors="replace")
    headers = {"Content-Type": mock.get("contentType", f"{guessed}; charset=utf-8"), "Content-Length": str(len(content))}
    return mock.get("status", 200), headers, content
