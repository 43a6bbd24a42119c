"""Every Python under a dev server runs this first, however old it is. It gives way to the user's own sitecustomize."""

import os
import sys


def start():
    here = os.path.dirname(os.path.abspath(__file__))
    try:
        if sys.version_info >= (3, 10) and os.environ.get("WEB_DEV_MCP_PROBE"):
            __import__("web_dev_mcp_probe").await_server()
    except Exception:
        pass
    sys.path[:] = [folder for folder in sys.path if os.path.abspath(folder) != here]
    ours = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError as error:
        if getattr(error, "name", __name__) != __name__:
            raise
    finally:
        sys.modules.setdefault(__name__, ours)


start()
