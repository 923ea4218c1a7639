"""The report's HTML file. Its data travels gzipped, and its script shows all of it as text."""

import base64
import gzip
import hashlib
from html import escape
from importlib.resources import files
from string import Template

_FILES = files(__package__)
_SCRIPT = "\n".join(
    (_FILES / name).read_text("utf-8")
    for name in ("elements.js", "curves.js", "graph.js", "pages.js", "report.js")
)
_STYLE = (_FILES / "report.css").read_text("utf-8")
_FRAME = Template((_FILES / "report.html").read_text("utf-8"))


def _hash_of(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


CONTENT_POLICY = f"default-src 'none'; script-src {_hash_of(_SCRIPT)}; style-src {_hash_of(_STYLE)}"


def document_of(url: str, report_json: bytes) -> bytes:
    return _FRAME.substitute(
        policy=CONTENT_POLICY,
        url=escape(url),
        style=_STYLE,
        script=_SCRIPT,
        data=base64.b64encode(gzip.compress(report_json, 5, mtime=0)).decode(),
    ).encode()
