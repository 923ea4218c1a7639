"""The report's HTML file. Its data travels gzipped, and its script shows all of it as text."""

import base64
import gzip
from html import escape
from importlib.resources import files
from string import Template

from pagequilt.web.content_policy import hash_source

_FILES = files(__package__)
_SCRIPT = "\n".join(
    (_FILES / name).read_text("utf-8")
    for name in ("elements.js", "curves.js", "graph.js", "pages.js", "report.js")
)
_STYLE = (_FILES / "report.css").read_text("utf-8")
_FRAME = Template((_FILES / "report.html").read_text("utf-8"))


CONTENT_POLICY = (
    f"default-src 'none'; script-src {hash_source(_SCRIPT.encode())}; "
    f"style-src {hash_source(_STYLE.encode())}"
)


def document_of(url: str, report_json: bytes) -> bytes:
    return _FRAME.substitute(
        policy=CONTENT_POLICY,
        url=escape(url),
        style=_STYLE,
        script=_SCRIPT,
        data=base64.b64encode(gzip.compress(report_json, 5, mtime=0)).decode(),
    ).encode()
