"""The server's own HTTP calls, and their mocks. A client is met above the point at which it opens a connection."""

import asyncio
import contextlib
import contextvars
import io
import time

from . import errors, mocks, stacks
from .hooks import quiet, when_imported, wrap
from .story import current, since, unobserved

ABORTED = "the connection was cut by a mock"
UNKNOWN_CLIENTS = ("aiohttp", "pycurl")

# urllib3 calls itself to retry, and http.client to send.
_is_inside = contextvars.ContextVar("web_dev_mcp_calling", default=False)


def _url(scheme, host, port, target):
    if "://" in target.split("?")[0] and not target.startswith("/"):
        return target
    name = f"[{host}]" if ":" in host and not host.startswith("[") else host
    return f"{scheme}://{name}{'' if port in (None, 443 if scheme == 'https' else 80) else f':{port}'}{target or '/'}"


class Call:
    """As a context, it records the failure that passes through it."""

    def __init__(self, method, url):
        self.story, self.began = None if _is_inside.get() else current.get(), time.perf_counter()
        mock = mocks.mock_for(str(method).upper(), url) or {}
        self.delay, self.is_cut, self.reply = mock.get("delayMs", 0) / 1000, mock.get("abort"), mocks.reply_of(mock)
        self.event = {"kind": "outgoing", "method": str(method), "url": url[:1000], "mocked": bool(self.is_cut or self.reply)}
        self.event["frames"] = quiet(stacks.here)() if self.story else None

    def __enter__(self):
        return self

    def __exit__(self, _kind, error, _traceback):
        if isinstance(error, Exception):
            self._end(failure=_cause_of(error))

    def wait(self):
        if self.delay:
            time.sleep(self.delay)

    def answered(self, status, headers):
        self._end(status=status, timing=quiet(lambda: headers.get("Server-Timing"))())
        if self.reply:
            self.note_body(self.reply[2])

    @quiet
    def note_body(self, content):
        if self.event["status"] >= 400:
            self.event["body"] = content[:500].decode(errors="replace")

    @quiet
    def _end(self, **outcome):
        story, self.story = self.story, None
        self.event.update(outcome, ms=since(self.began))
        story.add(self.event)
        story.seen["call"] = self


@quiet
def _cause_of(error):
    """The innermost error's words, which each client's own error quotes."""
    for _ in range(10):
        inner = error.__cause__ or (error.__context__ if error.__suppress_context__ is False else None)
        if inner is None or not str(inner) or str(inner) not in str(error):
            break
        error = inner
    return (str(error) or errors.message_of(error))[:300]


class MockSocket:
    def __init__(self, call):
        self.call = call

    def sendall(self, _data):
        if self.call.is_cut:
            raise ConnectionResetError(ABORTED)

    def makefile(self, *_args, **_kwargs):
        status, headers, body = self.call.reply
        head = [f"HTTP/1.1 {status} Mocked", "Connection: close", *(f"{name}: {one}" for name, one in headers.items())]
        return io.BufferedReader(io.BytesIO("\r\n".join([*head, "", ""]).encode() + body))

    def close(self, *_args):
        pass

    settimeout = setsockopt = close


def _patch_http_client(client):
    @wrap(client.HTTPConnection)
    def putrequest(original, self, method, url, *args, **kwargs):
        self._probed = None
        if not _is_inside.get():
            scheme = "https" if self.default_port == 443 else "http"
            host, port = (self._tunnel_host, self._tunnel_port) if self._tunnel_host else (self.host, self.port)
            self._probed = call = Call(method, _url(scheme, host, port, url))
            call.wait()
            if call.event["mocked"]:
                self.close()
                self.sock = MockSocket(call)
            elif isinstance(self.sock, MockSocket):
                self.close()
        return original(self, method, url, *args, **kwargs)

    @wrap(client.HTTPConnection)
    def endheaders(original, self, *args, **kwargs):
        with getattr(self, "_probed", None) or contextlib.nullcontext():
            return original(self, *args, **kwargs)

    @wrap(client.HTTPConnection)
    def getresponse(original, self, *args, **kwargs):
        with getattr(self, "_probed", None) or contextlib.nullcontext() as call:
            response = original(self, *args, **kwargs)
        if call:
            call.answered(response.status, response.headers)
        return response


def _patch_urllib3(urllib3):
    @wrap(urllib3.HTTPConnectionPool)
    def urlopen(original, self, method, url, *args, **kwargs):
        with Call(method, _url(self.scheme, self.host, self.port, url)) as call:
            call.wait()
            if call.is_cut:
                raise urllib3.exceptions.ProtocolError("Connection aborted.", ConnectionResetError(ABORTED))
            if call.reply:
                status, headers, body = call.reply
                options = {name: kwargs[name] for name in ("preload_content", "decode_content") if name in kwargs}
                response = urllib3.HTTPResponse(io.BytesIO(body), headers, status, reason="Mocked", **options)
            else:
                token = _is_inside.set(True)
                try:
                    response = original(self, method, url, *args, **kwargs)
                finally:
                    _is_inside.reset(token)
        call.answered(response.status, response.headers)
        return response


def _patch_requests(requests):
    @wrap(requests.Session)
    def send(original, self, *args, **kwargs):
        response = original(self, *args, **kwargs)
        quiet(lambda: current.get().seen.pop("call").note_body(response._content))()
        return response


def _patch_httpx(httpx):
    def mocked(call, request):
        if call.is_cut:
            raise httpx.ConnectError(ABORTED, request=request)
        return call.reply and httpx.Response(call.reply[0], headers=call.reply[1], stream=httpx.ByteStream(call.reply[2]))

    def answered(call, response):
        if call.story and response.status_code >= 400:
            call.story.at_end(lambda: call.note_body(response._content))
        call.answered(response.status_code, response.headers)
        return response

    @wrap(httpx.HTTPTransport)
    def handle_request(original, self, request):
        with Call(request.method, str(request.url)) as call:
            call.wait()
            return answered(call, mocked(call, request) or original(self, request))

    @wrap(httpx.AsyncHTTPTransport)
    async def handle_async_request(original, self, request):
        with Call(request.method, str(request.url)) as call:
            if call.delay:
                await asyncio.sleep(call.delay)
            return answered(call, mocked(call, request) or await original(self, request))


def install():
    when_imported("http.client")(_patch_http_client)
    when_imported("urllib3")(_patch_urllib3)
    when_imported("requests")(_patch_requests)
    when_imported("httpx")(_patch_httpx)
    for name in UNKNOWN_CLIENTS:
        when_imported(name)(lambda module: unobserved(f"calls through {module.__name__}, which no mock stops"))
