"""Plain text: blank lines divide it into sections, and each line is an item."""

import re
from html import escape

from pagequilt.engine.html.marks import KEY

_BLANK_LINES = re.compile(r"\n\s*\n")
_CONTROLS = re.compile(r"\x1b\[[\d;]*m|[\0-\x08\x0e-\x1f]")  # a log may have colours


def text_as_html(text: str) -> str:
    text = "\n".join(escape(_CONTROLS.sub("", text), quote=False).splitlines()).strip("\n")
    return "".join(
        f"<section>{_lines(passage)}</section>"
        for passage in _BLANK_LINES.split(text)
        if passage.strip()
    )


def _lines(passage: str) -> str:
    return "".join([f'<div class="pq-line" {KEY}="">{line}</div>' for line in passage.split("\n")])
